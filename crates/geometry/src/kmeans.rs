//! k-means by Lloyd's algorithm, from greedy k-means++ starts (Arthur and Vassilvitskii 2007).
//!
//! Even the best start tends to leave one centre for two clusters, and two for another. So the least needed centre
//! then moves to the loosest cluster, while that helps.
//!
//! Distances are |x|^2 - 2 x.c + |c|^2, so nearly all the work is one matrix product.

use itertools::Itertools;
use ndarray::ArrayView2;
use rayon::prelude::*;
use tne_context::{Progress, Result, checkpoint};
use tne_numeric::kernel::{COLUMNS, add_scaled, dot, dots};
use tne_numeric::{Lanes, Rows, Seed, Stream, below, dense, unit, vectorised};

const MAX_ITERATIONS: usize = 300;
/// The centres have settled when their squared moves add up to this share of a coordinate's variance.
const TOLERANCE: f32 = 1e-4;
/// The search ends when this many moves of a centre have not helped.
const MAX_FAILURES: usize = 3;
const POINTS_PER_TASK: usize = 32;

/// The cluster of each row, in the tightest of `restarts` results.
pub fn partition(vectors: ArrayView2<f32>, count: usize, restarts: usize, seed: Seed) -> Result<Vec<u32>> {
    let points = Points::new(vectors);
    let progress = Progress::start("k-means", restarts);
    let attempt = |restart: usize| {
        let settled = points.settle(points.start(count, &mut seed.stream(restart))?, MAX_ITERATIONS)?;
        progress.advance(1).map(|()| settled)
    };
    let attempts: Vec<Clusters> = (0..restarts).into_par_iter().map(attempt).collect::<Result<_>>()?;
    let Some(mut best) = attempts.into_iter().min_by(|a, b| a.spread().total_cmp(&b.spread())) else {
        return Ok(Vec::new());
    };
    let mut failures = 0;
    for _ in 1..count {
        let moved = points.settle(points.relocated(&best, failures), MAX_ITERATIONS)?;
        if moved.spread() < best.spread() * (1.0 - f64::from(TOLERANCE)) {
            best = moved;
        } else if failures + 1 < MAX_FAILURES {
            failures += 1;
        } else {
            break;
        }
    }
    Ok(best.nearest.into_iter().map(|(cluster, _)| cluster).collect())
}

/// The centres of `count` rough clusters, from evenly spaced rows.
pub(crate) fn rough_centres(vectors: ArrayView2<f32>, count: usize) -> Result<Rows> {
    const ITERATIONS: usize = 5;
    let points = Points::new(vectors);
    let spaced = (0..count).map(|centre| (centre * vectors.nrows() / count) as u32);
    let start = Rows::from_array(dense::select_rows(points.rows.view(), spaced).view());
    let nearest = points.settle(start.clone(), ITERATIONS)?.nearest;
    Ok(Points { rows: Rows::from_array(vectors), ..points }.means(&nearest, &start))
}

struct Clusters {
    centres: Rows,
    /// Each point's cluster and squared distance.
    nearest: Vec<(u32, f32)>,
}

impl Clusters {
    fn spread(&self) -> f64 {
        self.nearest.iter().map(|&(_, distance)| f64::from(distance)).sum()
    }
}

/// Centred rows, with their squared lengths.
struct Points {
    rows: Rows,
    squares: Vec<f32>,
}

fn squared_lengths<'a>(rows: impl Iterator<Item = &'a [Lanes]>) -> Vec<f32> {
    rows.map(|row| vectorised!(simd => dot(simd, row, row))).collect()
}

impl Points {
    fn new(vectors: ArrayView2<f32>) -> Self {
        let mut rows = Rows::from_array(vectors);
        dense::centre(rows.view_mut());
        Self { squares: squared_lengths(rows.iter()), rows }
    }

    /// Shows each point's part of `out`, `width` items, and its squared distances to `centres` to `take`.
    fn measure<T: Send>(
        &self,
        centres: &[&[Lanes]],
        out: &mut [T],
        width: usize,
        take: impl Fn(&mut [T], &[f32]) + Sync,
    ) {
        let squares = squared_lengths(centres.iter().copied());
        let stride = centres.len().next_multiple_of(COLUMNS);
        let tasks = out.par_chunks_mut(width * POINTS_PER_TASK).enumerate().with_min_len(16);
        tasks.for_each_init(|| vec![0.0; stride * POINTS_PER_TASK], |tile, (task, out)| {
            let span = task * POINTS_PER_TASK..task * POINTS_PER_TASK + out.len() / width;
            let points = span.clone().map(|point| self.rows.row(point)).collect_vec();
            vectorised!(simd => {
                dots(simd, &points, centres, tile);
                for ((products, out), own) in tile.chunks_mut(stride).zip(out.chunks_mut(width)).zip(&self.squares[span]) {
                    products.iter_mut().zip(&squares).for_each(|(x, square)| *x = (own + square - 2.0 * *x).max(0.0));
                    take(out, &products[..centres.len()]);
                }
            });
        });
    }

    /// Each further centre is the best of a few points, drawn by their squared distance to the others.
    fn start(&self, count: usize, stream: &mut Stream) -> Result<Rows> {
        let trials = (2 + (count as f32).ln() as usize).next_multiple_of(COLUMNS);
        let mut centres = Rows::zeros(count, self.rows.dim());
        let mut nearest = vec![f32::INFINITY; self.rows.count()];
        let mut distances = vec![0.0; nearest.len() * trials];
        let mut drawn = vec![below(stream, nearest.len()); trials];
        for centre in 0..count {
            checkpoint()?;
            let candidates = drawn.iter().map(|&point| self.rows.row(point)).collect_vec();
            self.measure(&candidates, &mut distances, trials, <[f32]>::copy_from_slice);
            let mut spreads = vec![0.0; trials];
            for (own, &nearest) in distances.chunks(trials).zip(&nearest) {
                spreads.iter_mut().zip(own).for_each(|(spread, own)| *spread += f64::from(own.min(nearest)));
            }
            let best = spreads.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or(0);
            centres.row_mut(centre).copy_from_slice(candidates[best]);
            nearest
                .iter_mut()
                .zip(distances.chunks(trials))
                .for_each(|(nearest, own)| *nearest = nearest.min(own[best]));
            let running = nearest
                .iter()
                .scan(0.0, |sum, &own| Some(*sum + f64::from(own)).inspect(|next| *sum = *next))
                .collect_vec();
            drawn.fill_with(|| {
                let mark = f64::from(unit(stream)) * spreads[best];
                running.partition_point(|&sum| sum <= mark).min(running.len() - 1)
            });
        }
        Ok(centres)
    }

    /// The centres, with the least needed one moved to split the loosest cluster after `skipped` others.
    fn relocated(&self, Clusters { centres, nearest }: &Clusters, skipped: usize) -> Rows {
        const NUDGE: f32 = 0.01;
        let mut seconds = vec![0.0; nearest.len()];
        self.measure(&centres.iter().collect_vec(), &mut seconds, 1, |second, distances| {
            second[0] = distances.iter().copied().k_smallest_by(2, f32::total_cmp).last().unwrap_or(0.0);
        });
        let (mut needs, mut spreads) = (vec![0.0; centres.count()], vec![0.0; centres.count()]);
        for (&(cluster, distance), second) in nearest.iter().zip(seconds) {
            needs[cluster as usize] += second - distance;
            spreads[cluster as usize] += distance;
        }
        let spare = needs.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or(0);
        let others = (0..centres.count()).filter(|&cluster| cluster != spare);
        let loose =
            others.sorted_by(|&a, &b| spreads[b].total_cmp(&spreads[a])).nth(skipped).unwrap_or(spare);
        let mut moved = centres.clone();
        if let Some(member) = nearest.iter().position(|&(cluster, _)| cluster as usize == loose) {
            let towards = centres.values(loose).iter().zip(self.rows.values(member));
            moved
                .values_mut(spare)
                .iter_mut()
                .zip(towards)
                .for_each(|(x, (from, to))| *x = from + NUDGE * (to - from));
        }
        moved
    }

    /// Moves the centres until they stop.
    fn settle(&self, mut centres: Rows, iterations: usize) -> Result<Clusters> {
        let variance =
            self.squares.iter().map(|&square| f64::from(square)).sum::<f64>() / self.rows.view().len() as f64;
        let mut nearest = vec![(0, 0.0); self.rows.count()];
        let mut moved = f32::INFINITY;
        for _ in 0..iterations {
            checkpoint()?;
            self.measure(&centres.iter().collect_vec(), &mut nearest, 1, |nearest, distances| {
                // Distances aren't negative, so their bits have their order, and whole numbers compare in vectors.
                let least = distances.iter().map(|distance| distance.to_bits()).min().unwrap_or(0);
                let cluster = distances.iter().position(|distance| distance.to_bits() == least).unwrap_or(0);
                nearest[0] = (cluster as u32, distances[cluster]);
            });
            if moved <= TOLERANCE * variance as f32 {
                break;
            }
            let means = self.means(&nearest, &centres);
            moved = (&means.view() - &centres.view()).pow2().sum();
            centres = means;
        }
        Ok(Clusters { centres, nearest })
    }

    /// An empty cluster keeps its centre.
    fn means(&self, nearest: &[(u32, f32)], centres: &Rows) -> Rows {
        let mut sizes = vec![0.0f32; centres.count()];
        nearest.iter().for_each(|&(cluster, _)| sizes[cluster as usize] += 1.0);
        let mut means = Rows::zeros(centres.count(), centres.dim());
        vectorised!(simd => for (point, &(cluster, _)) in self.rows.iter().zip(nearest) {
            add_scaled(simd, means.row_mut(cluster as usize), sizes[cluster as usize].recip(), point);
        });
        sizes
            .iter()
            .positions(|&size| size == 0.0)
            .for_each(|empty| means.row_mut(empty).copy_from_slice(centres.row(empty)));
        means
    }
}
