//! Gradient-boosted trees for a yes-or-no question (Friedman 2001).
//!
//! All nodes of a level ask the same question (Prokhorenkova et al. 2018, *CatBoost*). A leaf's number
//! is then the bits of a few comparisons, which vector instructions make for many rows at once.

use itertools::Itertools;
use ndarray::ArrayView2;
use rayon::prelude::*;
use tne_context::{Result, checkpoint};
use tne_numeric::vectorised;

const DEPTH: usize = 5;
const LEAVES: usize = 1 << DEPTH;
const BINS: usize = 64;
const RATE: f32 = 0.2;
/// The penalty on a leaf's squared value.
const PENALTY: f32 = 10.0;
const MAX_STEP: f32 = 3.0;

#[derive(Debug, Clone)]
struct Tree {
    /// A measure and the threshold that it may exceed, for each level.
    questions: [(usize, f32); DEPTH],
    leaves: [f32; LEAVES],
}

/// A model of the log-odds of yes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Boosted {
    base: f32,
    trees: Vec<Tree>,
}

/// A measure's thresholds, and for each row how many of them it exceeds.
struct Binned {
    thresholds: Vec<f32>,
    bins: Vec<u8>,
}

impl Binned {
    fn new(values: &[f32]) -> Self {
        let sorted =
            values.iter().copied().step_by(values.len() / 20_000 + 1).sorted_by(f32::total_cmp).collect_vec();
        // The bins narrow towards the top, where the best candidates are told apart.
        let quantile = |bin: usize| {
            sorted[((1.0 - (1.0 - bin as f32 / BINS as f32).powi(2)) * (sorted.len() - 1) as f32) as usize]
        };
        let thresholds = (0..BINS - 1).map(quantile).dedup().collect_vec();
        let bins = values
            .iter()
            .map(|value| thresholds.partition_point(|threshold| threshold < value) as u8)
            .collect();
        Self { thresholds, bins }
    }

    /// The gain of its best threshold, and that threshold's number, for rows in these `leaves`.
    fn best_split(&self, leaves: &[u8], level: usize, slopes: &[[f32; 2]]) -> (f32, usize) {
        let mut sums = vec![[[0.0f32; 2]; BINS]; 1 << level];
        for ((&leaf, &bin), slope) in leaves.iter().zip(&self.bins).zip(slopes) {
            let sum = &mut sums[leaf as usize][bin as usize % BINS];
            *sum = [sum[0] + slope[0], sum[1] + slope[1]];
        }
        let mut gains = vec![0.0; self.thresholds.len()];
        let worth = |[gradient, curvature]: [f32; 2]| gradient * gradient / (curvature.max(0.0) + PENALTY);
        for bins in &sums {
            let total = bins.iter().fold([0.0; 2], |sum, bin| [sum[0] + bin[0], sum[1] + bin[1]]);
            let mut below = [0.0; 2];
            for (gain, bin) in gains.iter_mut().zip(bins) {
                below = [below[0] + bin[0], below[1] + bin[1]];
                *gain += worth(below) + worth([total[0] - below[0], total[1] - below[1]]);
            }
        }
        gains.into_iter().zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }
}

impl Boosted {
    /// Fits this many `trees` to `measures`, which has a column for each of the weighted answers.
    pub fn fit(measures: ArrayView2<f32>, answers: &[(bool, f32)], trees: usize) -> Result<Self> {
        let weight_of = |answer: bool| {
            answers.iter().filter(|own| own.0 == answer).map(|own| f64::from(own.1)).sum::<f64>() + 0.5
        };
        let mut model = Self { base: (weight_of(true) / weight_of(false)).ln() as f32, trees: Vec::new() };
        if answers.is_empty() {
            return Ok(model);
        }
        let binned: Vec<Binned> = (0..measures.nrows())
            .into_par_iter()
            .map(|row| Binned::new(&measures.row(row).to_vec()))
            .collect();
        let mut odds = vec![model.base; answers.len()];
        for _ in 0..trees {
            checkpoint()?;
            let slope = |(odds, &(answer, weight)): (&f32, &(bool, f32))| {
                let chance = 1.0 / (1.0 + (-odds).exp());
                [weight * (f32::from(answer) - chance), weight * chance * (1.0 - chance)]
            };
            let (tree, leaves) = Tree::fit(&binned, &odds.iter().zip(answers).map(slope).collect_vec());
            odds.iter_mut().zip(leaves).for_each(|(odds, leaf)| *odds += tree.leaves[leaf as usize]);
            model.trees.push(tree);
        }
        Ok(model)
    }

    /// The mean of the `models`' log-odds.
    pub fn mean(models: &[Self]) -> Self {
        let share = 1.0 / models.len() as f32;
        let scaled = |tree: &Tree| Tree { leaves: tree.leaves.map(|leaf| share * leaf), ..*tree };
        Self {
            base: models.iter().map(|model| share * model.base).sum(),
            trees: models.iter().flat_map(|model| &model.trees).map(scaled).collect(),
        }
    }

    /// The log-odds of each column of `measures`, whose rows must be contiguous.
    pub fn odds(&self, measures: ArrayView2<f32>) -> Vec<f32> {
        let rows = measures
            .rows()
            .into_iter()
            .map(|row| row.to_slice().expect("a measure is contiguous"))
            .collect_vec();
        let mut odds = vec![self.base; measures.ncols()];
        let mut leaves = vec![0u32; measures.ncols()];
        vectorised!(_ => for tree in &self.trees {
            leaves.fill(0);
            for &(measure, threshold) in &tree.questions {
                leaves.iter_mut().zip(rows[measure]).for_each(|(leaf, &value)| *leaf = 2 * *leaf + u32::from(value > threshold));
            }
            odds.iter_mut().zip(&leaves).for_each(|(odds, &leaf)| *odds += tree.leaves[leaf as usize % LEAVES]);
        });
        odds
    }
}

impl Tree {
    /// One Newton step, from each row's gradient and curvature. Also returns the rows' leaves.
    fn fit(measures: &[Binned], slopes: &[[f32; 2]]) -> (Self, Vec<u8>) {
        let mut leaves = vec![0u8; slopes.len()];
        let questions = std::array::from_fn(|level| {
            let splits: Vec<_> =
                measures.par_iter().map(|measure| measure.best_split(&leaves, level, slopes)).collect();
            let best = splits.iter().position_max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(0);
            let threshold = splits[best].1;
            leaves
                .iter_mut()
                .zip(&measures[best].bins)
                .for_each(|(leaf, &bin)| *leaf = 2 * *leaf + u8::from(bin > threshold as u8));
            (best, measures[best].thresholds[threshold])
        });
        let mut sums = [[0.0; 2]; LEAVES];
        for (&leaf, slope) in leaves.iter().zip(slopes) {
            let sum = &mut sums[leaf as usize];
            *sum = [sum[0] + slope[0], sum[1] + slope[1]];
        }
        let values = sums.map(|[gradient, curvature]| {
            RATE * (gradient / (curvature + PENALTY)).clamp(-MAX_STEP, MAX_STEP)
        });
        (Self { questions, leaves: values }, leaves)
    }
}

#[cfg(test)]
mod tests {
    use tne_numeric::{Rows, Seed};

    use super::*;

    #[test]
    fn it_learns_the_chances_of_an_interaction() {
        let draws = Rows::uniform(3, 20_000, 1.0, Seed::new(0)).into_array();
        let chance = |row: usize| if draws[(0, row)] > 0.0 && draws[(1, row)] < 0.5 { 0.8 } else { 0.1 };
        let answers = (0..20_000).map(|row| ((draws[(2, row)] + 1.0) / 2.0 < chance(row), 1.0)).collect_vec();
        let measures = draws.slice(ndarray::s![..2, ..]);
        let odds = Boosted::fit(measures, &answers, 40).unwrap().odds(measures);
        let error: f32 = odds
            .iter()
            .enumerate()
            .map(|(row, odds)| (1.0 / (1.0 + (-odds).exp()) - chance(row)).abs())
            .sum();
        assert!(error / 20_000.0 < 0.03, "{error}");
    }
}
