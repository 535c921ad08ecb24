//! All labels at once, by preconditioned conjugate gradients.
//!
//! The labels share the features, so one iteration of all of them is two matrix products. They
//! also share the preconditioner: features are centred and multiplied by a matrix T with
//! T' (h X'X + I/C) T = I, where h is a typical curvature of the loss. Scores are linear in the
//! step, so each label's line search is exact and needs no further product.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::cast_slice;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;
use tne_context::{Result, checkpoint};
use tne_numeric::kernel::{COLUMNS, Coefficients, add_scaled, combine, dot, dots, load, sigmoid, store};
use tne_numeric::{LANES, Lanes, Rows, dense, vectorised};

use super::Classifier;

const MAX_ITERATIONS: usize = 1000;
/// A label is done when an iteration lowers its objective by less than this for each positive row.
const TOLERANCE: f32 = 2e-5;
/// Rows that stay in the nearest cache while all labels pass over them.
const BLOCK: usize = 32;
/// Fewer labels than this would wait for the features to come from memory.
const FEWEST_TOGETHER: usize = 8;
/// The rows that the preconditioner is estimated from, for each feature.
const SAMPLE_PER_FEATURE: usize = 4;

/// Rows laid out for fits to any of their subsets.
pub(crate) struct Problem {
    /// Centred, with a last column for the intercept.
    features: Rows,
    means: Array1<f32>,
    /// The mean of x x' over a sample of the rows.
    gram: Array2<f64>,
    /// T T' for each curvature so far. It steers the search, and has no say in where the minimum is.
    preconditioners: Mutex<HashMap<u64, Arc<Rows>>>,
    pub c: f64,
}

/// One label's state. Vectors over the training rows are padded with zeros.
struct Label {
    /// 1 where a row has the label, -1 where it hasn't.
    signs: Rows,
    scores: Rows,
    weights: Rows,
    direction: Rows,
    gradient: Rows,
    /// The last gradient's squared length under the preconditioner.
    slope: f32,
    least_gain: f32,
    done: bool,
}

impl Problem {
    pub fn new(x: ArrayView2<f32>, c: f64) -> Self {
        let (rows, dim) = x.dim();
        let means = x.mean_axis(Axis(0)).unwrap_or_else(|| Array1::zeros(dim));
        let mut features = Rows::zeros(rows, dim + 1);
        for (row, values) in x.rows().into_iter().enumerate() {
            let (centred, one) = features.values_mut(row).split_at_mut(dim);
            ndarray::Zip::from(centred)
                .and(values)
                .and(&means)
                .for_each(|centred, value, mean| *centred = value - mean);
            one[0] = 1.0;
        }
        let step = (rows / (SAMPLE_PER_FEATURE * features.dim())).max(1);
        let sample = Rows::from_array(features.view().slice(s![..;step, ..]));
        let gram = dense::inner(&sample, &sample) / sample.count() as f64;
        Self { features, means, gram, preconditioners: Mutex::default(), c }
    }

    /// T T' for a fit to the labels `y`.
    fn preconditioner(&self, y: ArrayView2<bool>) -> Arc<Rows> {
        let rarer = y.columns().into_iter().map(|has| class_sizes(has).into_iter().min().unwrap_or(0));
        let curvature = 0.25 * rarer.sum::<usize>() as f64 / y.ncols() as f64;
        // The nearest power of two will do, and is the same for fits that are alike.
        let rounded = (curvature * SQRT_2).to_bits() & f64::INFINITY.to_bits();
        let known = || self.preconditioners.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(preconditioner) = known().get(&rounded) {
            return preconditioner.clone();
        }
        let mut hessian = &self.gram * f64::from_bits(rounded);
        hessian.diag_mut().slice_mut(s![..-1]).mapv_inplace(|entry| entry + 1.0 / self.c);
        let whitening = Rows::from_array(dense::whitening(&hessian).t().mapv(|x| x as f32).view());
        let product = Rows::from_array(dense::inner(&whitening, &whitening).mapv(|x| x as f32).view());
        known().entry(rounded).or_insert(Arc::new(product)).clone()
    }

    /// The number of features.
    pub fn dim(&self) -> usize {
        self.means.len()
    }

    /// The classifier for some `rows` with the labels `y`, and whether every label converged.
    pub fn fit(&self, rows: &[usize], y: ArrayView2<bool>) -> Result<(Classifier, bool)> {
        let (dim, features, preconditioner) = (self.dim(), self.rows(rows), self.preconditioner(y));
        let mut labels: Vec<Label> = y.columns().into_iter().map(|has| Label::new(has, dim)).collect();
        // No label's arithmetic depends on which others it is grouped with.
        let per_thread = labels.len().div_ceil(rayon::current_num_threads()).clamp(FEWEST_TOGETHER, 64);
        labels.par_chunks_mut(per_thread).for_each(|labels| self.solve(&features, &preconditioner, labels));
        checkpoint()?;

        let mut fitted =
            Classifier { weights: Array2::zeros((dim, y.ncols())), intercepts: Array1::zeros(y.ncols()) };
        for (index, label) in labels.iter().enumerate() {
            let weights = ndarray::aview1(&label.weights.values(0)[..dim]);
            fitted.weights.column_mut(index).assign(&weights);
            fitted.intercepts[index] = label.weights.values(0)[dim] - weights.dot(&self.means);
        }
        Ok((fitted, labels.iter().all(|label| label.done)))
    }

    /// The log-odds of each label for some `rows`.
    pub fn odds(&self, fitted: &Classifier, rows: &[usize]) -> Array2<f32> {
        let labels = fitted.intercepts.len();
        let mut weights = Rows::zeros(labels, self.dim() + 1);
        weights.view_mut().slice_mut(s![.., ..-1]).assign(&fitted.weights.t());
        weights
            .view_mut()
            .column_mut(self.dim())
            .assign(&(self.means.dot(&fitted.weights) + &fitted.intercepts));
        let (weights, stride) = (weights.iter().collect::<Vec<_>>(), labels.next_multiple_of(COLUMNS));
        let mut odds = vec![0.0; rows.len() * stride];
        odds.par_chunks_mut(BLOCK * stride).zip(rows.par_chunks(BLOCK)).for_each(|(odds, rows)| {
            vectorised!(simd => dots(simd, &self.rows(rows), &weights, odds));
        });
        let odds = Array2::from_shape_vec((rows.len(), stride), odds).expect("the shape fits the storage");
        odds.slice_move(s![.., ..labels])
    }

    fn rows(&self, rows: &[usize]) -> Vec<&[Lanes]> {
        rows.iter().map(|&row| self.features.row(row)).collect()
    }

    fn solve(&self, features: &[&[Lanes]], preconditioner: &Rows, labels: &mut [Label]) {
        let (rows, dim, width) = (features.len(), self.features.dim(), self.features.width());
        let (preconditioner, penalty) = (preconditioner.iter().collect::<Vec<_>>(), 1.0 / self.c as f32);
        // Residuals and then the directions' scores, a row for each running label.
        let mut by_row = Rows::zeros(labels.len(), rows);
        let (mut gradients, mut steepest) = (Rows::zeros(labels.len(), dim), Rows::zeros(labels.len(), dim));
        let (stride, mut tile) = (by_row.width() * LANES, vec![0.0; labels.len() * BLOCK]);
        let mut running: Vec<&mut Label> = labels.iter_mut().collect();
        vectorised!(simd => for _ in 0..MAX_ITERATIONS {
            running.retain(|label| !label.done);
            if running.is_empty() || checkpoint().is_err() {
                break;
            }
            for (slot, label) in running.iter().enumerate() {
                for ((residual, sign), score) in by_row.row_mut(slot).iter_mut().zip(label.signs.row(0)).zip(label.scores.row(0)) {
                    let sign = load(simd, sign);
                    *residual = store(-sign * sigmoid(simd, -sign * load(simd, score)));
                }
                gradients.row_mut(slot).fill(Lanes::default());
                add_scaled(simd, gradients.row_mut(slot), penalty, label.weights.row(0));
                gradients.values_mut(slot)[dim - 1] = 0.0;
            }
            for (block, sources) in features.chunks(BLOCK).enumerate() {
                let by = Coefficients::rows(&cast_slice(by_row.lanes())[block * BLOCK..], running.len(), stride);
                combine::<_, true>(simd, by, sources, gradients.lanes_mut(), width);
            }
            let by = Coefficients::rows(cast_slice(gradients.lanes()), running.len(), width * LANES);
            combine::<_, false>(simd, by, &preconditioner, steepest.lanes_mut(), width);
            for (slot, label) in running.iter_mut().enumerate() {
                label.turn(simd, gradients.row(slot), steepest.row(slot));
            }
            let directions: Vec<_> = running.iter().map(|label| label.direction.row(0)).collect();
            for (block, sources) in features.chunks(BLOCK).enumerate() {
                dots(simd, &directions, sources, &mut tile);
                for (slot, scores) in tile.chunks(sources.len().next_multiple_of(COLUMNS)).take(directions.len()).enumerate() {
                    by_row.values_mut(slot)[block * BLOCK..][..sources.len()].copy_from_slice(&scores[..sources.len()]);
                }
            }
            for (slot, label) in running.iter_mut().enumerate() {
                label.advance(simd, by_row.row(slot), penalty);
            }
        });
    }
}

/// How many rows have a label, and how many haven't.
fn class_sizes(has: ArrayView1<bool>) -> [usize; 2] {
    let count = has.iter().filter(|&&has| has).count();
    [count, has.len() - count]
}

impl Label {
    /// Starts from the best intercept alone.
    fn new(has: ArrayView1<bool>, dim: usize) -> Self {
        let [with, without] = class_sizes(has).map(|size| size as f32);
        let [mut signs, mut scores] = [(); 2].map(|()| Rows::zeros(1, has.len()));
        let [mut weights, direction, gradient] = [(); 3].map(|()| Rows::zeros(1, dim + 1));
        signs.values_mut(0).iter_mut().zip(has).for_each(|(sign, &has)| *sign = if has { 1.0 } else { -1.0 });
        weights.values_mut(0)[dim] = (with / without).ln();
        scores.values_mut(0).fill(weights.values(0)[dim]);
        let least_gain = TOLERANCE * with.min(without);
        Self { signs, scores, weights, direction, gradient, slope: 0.0, least_gain, done: false }
    }

    /// Sets the next direction, by Polak and Ribière's rule.
    #[inline(always)]
    fn turn<S: Simd>(&mut self, simd: S, gradient: &[Lanes], steepest: &[Lanes]) {
        let slope = dot(simd, gradient, steepest);
        let keep = if self.slope > 0.0 {
            ((slope - dot(simd, self.gradient.row(0), steepest)) / self.slope).max(0.0)
        } else {
            0.0
        };
        for (direction, steepest) in self.direction.row_mut(0).iter_mut().zip(steepest) {
            *direction = store(load(simd, direction) * keep - load(simd, steepest));
        }
        self.gradient.row_mut(0).copy_from_slice(gradient);
        self.slope = slope;
    }

    /// Moves to the minimum along the direction, whose scores are `change`, by safeguarded Newton steps.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, change: &[Lanes], penalty: f32) {
        let (direction, last) = (self.direction.row(0), self.direction.dim() - 1);
        let intercept = self.direction.values(0)[last];
        let along =
            penalty * (dot(simd, self.weights.row(0), direction) - self.weights.values(0)[last] * intercept);
        let bend = penalty * (dot(simd, direction, direction) - intercept * intercept).max(0.0);
        let first_slope = dot(simd, self.gradient.row(0), direction);
        let (mut step, mut low, mut high) = (0.0, 0.0, f32::INFINITY);
        for _ in 0..if first_slope < 0.0 { 30 } else { 0 } {
            let (mut slope, mut curvature) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
            for ((sign, score), change) in self.signs.row(0).iter().zip(self.scores.row(0)).zip(change) {
                let (sign, change) = (load(simd, sign), load(simd, change));
                let (wrong, push) =
                    (sigmoid(simd, -sign * change.mul_add(step, load(simd, score))), sign * change);
                slope -= wrong * push;
                curvature += (wrong - wrong * wrong) * push * push;
            }
            let slope = store(slope).0.iter().sum::<f32>() + along + step * bend;
            if slope.abs() < -0.02 * first_slope {
                break;
            }
            if slope < 0.0 {
                low = step
            } else {
                high = step
            }
            let newton = step - slope / (store(curvature).0.iter().sum::<f32>() + bend).max(1e-20);
            step = if low < newton && newton < high { newton } else { 0.5 * (low + high.min(1e10)) };
        }
        add_scaled(simd, self.weights.row_mut(0), step, direction);
        add_scaled(simd, self.scores.row_mut(0), step, change);
        let gain = -0.5 * first_slope * step;
        self.done = gain.is_nan() || gain < self.least_gain;
    }
}
