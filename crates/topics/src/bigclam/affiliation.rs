//! Maximum likelihood for P(edge u-v) = 1 - (1 - e) * exp(-F_u . F_v), with F >= 0 and a
//! background chance e = 1/n. The terms of one node are
//!
//! ```text
//! l(F_u) = sum over neighbours v of ln P(edge u-v)  -  F_u . (sum of F_w over non-neighbours w),
//! ```
//!
//! which projected gradient ascent raises node by node. F is dense, so that a node's overlaps with its
//! neighbours, for several lengths of step at once, are one small matrix product.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_graph::Graph;
use tne_numeric::kernel::{Coefficients, combine, dot, dots, exp, ln, load, store, sum_lanes};
use tne_numeric::{LANES, Lanes, Rows, Stream, prefetch, vectorised};

const MAX_SWEEPS: usize = 300;
/// The relative gain in likelihood below which a sweep is the last.
const TOLERANCE: f64 = 1e-4;
const MAX_GRADIENT: f32 = 10.0;
const MAX_STRENGTH: f32 = 1000.0;
/// A squared gradient below this is not worth a step.
const FLAT: f32 = 1e-4;
/// The line search: a step must gain this share of what the gradient promises, or it shrinks.
const SUFFICIENT_GAIN: f32 = 0.05;
const SHRINK: f32 = 0.3;
const MAX_TRIALS: usize = 10;
const TRIALS_AT_ONCE: usize = 4;
/// Nodes move together in this many batches a sweep, few enough that neighbours rarely share one.
const BATCHES: usize = 128;
const NODES_PER_TASK: usize = 8;

pub(super) struct Affiliation<'g> {
    graph: &'g Graph,
    /// F.
    strengths: Rows,
    /// The sum of F over all nodes.
    totals: Vec<f64>,
    /// A row of zeros, which fills a list of neighbours up to whole lanes.
    nobody: Rows,
    /// e.
    background: f32,
}

/// One node's terms of the likelihood.
struct Local<'a> {
    /// The neighbours' rows, and then rows of zeros.
    neighbours: Vec<&'a [Lanes]>,
    /// For each point that is tried, its overlap with each neighbour.
    overlaps: Vec<Lanes>,
    /// The gradient, and the sum of F over non-neighbours.
    sums: Rows,
    trials: Rows,
}

impl<'g> Affiliation<'g> {
    pub fn new(graph: &'g Graph, communities: &[Vec<u32>]) -> Self {
        let mut strengths = Rows::zeros(graph.node_count(), communities.len());
        for (community, members) in communities.iter().enumerate() {
            members.iter().for_each(|&node| strengths.values_mut(node as usize)[community] = 1.0);
        }
        Self {
            graph,
            strengths,
            totals: communities.iter().map(|members| members.len() as f64).collect(),
            nobody: Rows::zeros(1, communities.len()),
            background: 1.0 / graph.node_count() as f32,
        }
    }

    /// The row of F for `node`.
    pub fn of(&self, node: u32) -> &[f32] {
        self.strengths.values(node as usize)
    }

    pub fn fit(mut self, stream: &mut Stream) -> Result<Self> {
        let progress = Progress::start("BigClam", MAX_SWEEPS * self.graph.node_count());
        let mut order: Vec<u32> = self.graph.nodes().collect();
        let mut moved = Rows::zeros(order.len().div_ceil(BATCHES), self.totals.len());
        let mut before = f64::NEG_INFINITY;
        for _ in 0..MAX_SWEEPS {
            order.shuffle(stream);
            let mut likelihood = 0.0;
            for batch in order.chunks(moved.count()) {
                progress.advance(batch.len())?;
                likelihood += self.step_all(batch, &mut moved);
                for (slot, &node) in batch.iter().enumerate() {
                    let (old, new) = (self.strengths.values_mut(node as usize), moved.values(slot));
                    let changes = new.iter().zip(&*old).map(|(&new, &old)| f64::from(new) - f64::from(old));
                    self.totals.iter_mut().zip(changes).for_each(|(total, change)| *total += change);
                    old.copy_from_slice(new);
                }
            }
            if likelihood - before < TOLERANCE * likelihood.abs() {
                break;
            }
            before = likelihood;
        }
        Ok(self)
    }

    /// Writes the rows of `batch` after one step into `moved`, and returns their terms before it.
    fn step_all(&self, batch: &[u32], moved: &mut Rows) -> f64 {
        let width = moved.width();
        let tasks =
            moved.lanes_mut().par_chunks_mut(width * NODES_PER_TASK).zip(batch.par_chunks(NODES_PER_TASK));
        let terms = tasks.map_init(
            || self.local(),
            |local, (rows, nodes)| {
                let mut sum = 0.0;
                vectorised!(simd => for (row, &node) in rows.chunks_mut(width).zip(nodes) {
                    sum += f64::from(self.step(simd, node, local, row));
                });
                sum
            },
        );
        terms.collect::<Vec<f64>>().iter().sum()
    }

    fn local(&self) -> Local<'_> {
        let rows = |count| Rows::zeros(count, self.totals.len());
        Local { neighbours: Vec::new(), overlaps: Vec::new(), sums: rows(2), trials: rows(TRIALS_AT_ONCE) }
    }

    /// P(edge) for 16 overlaps.
    #[inline(always)]
    fn chance<S: Simd>(&self, simd: S, overlaps: &Lanes) -> f32x16<S> {
        (f32x16::splat(simd, 1.0) - exp(simd, -load(simd, overlaps))) * (1.0 - self.background)
            + self.background
    }

    /// The sum of ln P(edge).
    #[inline(always)]
    fn log_chances<S: Simd>(&self, simd: S, overlaps: &[Lanes], degree: usize) -> f32 {
        let mut sum = f32x16::splat(simd, 0.0);
        let mut places = f32x16::simd_from(simd, std::array::from_fn::<f32, LANES, _>(|lane| lane as f32));
        for overlaps in overlaps {
            let is_neighbour = places.simd_lt(degree as f32);
            sum += is_neighbour.select(ln(simd, self.chance(simd, overlaps)), f32x16::splat(simd, 0.0));
            places += LANES as f32;
        }
        sum_lanes(sum)
    }

    /// l(F_u) where `node` stands, with its gradient left in `local`.
    #[inline(always)]
    fn differentiate<'a, S: Simd>(&'a self, simd: S, node: u32, local: &mut Local<'a>) -> f32 {
        let Local { neighbours, overlaps, sums, .. } = local;
        let (own, degree) = (self.strengths.row(node as usize), self.graph.degree(node));
        neighbours.clear();
        neighbours
            .extend(self.graph.neighbours(node).iter().map(|&other| self.strengths.row(other as usize)));
        neighbours.iter().copied().flatten().for_each(prefetch);
        neighbours.resize(degree.next_multiple_of(LANES), self.nobody.row(0));
        let width = neighbours.len() / LANES;
        overlaps.resize(overlaps.len().max(TRIALS_AT_ONCE * width), Lanes::default());
        dots(simd, &[own], neighbours, cast_slice_mut(overlaps));
        let of_edges = self.log_chances(simd, &overlaps[..width], degree);

        // Each neighbour's row enters the gradient by its odds against an edge, and leaves the strangers.
        for lanes in &mut overlaps[..width] {
            *lanes = store(f32x16::splat(simd, 1.0) / self.chance(simd, lanes) - 1.0);
        }
        overlaps[width..2 * width].fill(Lanes([-1.0; LANES]));
        let factors = Coefficients::rows(cast_slice(overlaps), 2, neighbours.len());
        combine::<_, false>(simd, factors, &neighbours[..degree], sums.lanes_mut(), own.len());
        let (gradient, strangers) =
            cast_slice_mut::<_, f32>(sums.lanes_mut()).split_at_mut(own.len() * LANES);
        for ((gradient, strangers), (&total, own)) in
            gradient.iter_mut().zip(strangers).zip(self.totals.iter().zip(self.of(node)))
        {
            *strangers += total as f32 - own;
            *gradient -= *strangers;
        }
        of_edges - dot(simd, own, sums.row(1))
    }

    /// Writes the row of `node` after one step to `out`, and returns l(F_u) before it.
    #[inline(always)]
    fn step<'a, S: Simd>(&'a self, simd: S, node: u32, local: &mut Local<'a>, out: &mut [Lanes]) -> f32 {
        let before = self.differentiate(simd, node, local);
        let Local { neighbours, overlaps, sums, trials } = local;
        let own = self.strengths.row(node as usize);
        out.copy_from_slice(own);
        for (gradient, &own) in sums.values_mut(0).iter_mut().zip(self.of(node)) {
            *gradient = gradient.min(MAX_GRADIENT).max(if own == 0.0 { 0.0 } else { -MAX_GRADIENT });
        }
        let (gradient, strangers) = (sums.row(0), sums.row(1));
        if dot(simd, gradient, gradient) < FLAT {
            return before;
        }
        let mut size = 1.0;
        for first in (0..MAX_TRIALS).step_by(TRIALS_AT_ONCE) {
            let count = TRIALS_AT_ONCE.min(MAX_TRIALS - first);
            let mut promised = [0.0; TRIALS_AT_ONCE];
            for (trial, promised) in promised[..count].iter_mut().enumerate() {
                let mut gain = f32x16::splat(simd, 0.0);
                for ((new, old), gradient) in trials.row_mut(trial).iter_mut().zip(own).zip(gradient) {
                    let (old, gradient) = (load(simd, old), load(simd, gradient));
                    let moved = gradient.mul_add(size, old).max(0.0).min(MAX_STRENGTH);
                    gain = (moved - old).mul_add(gradient, gain);
                    *new = store(moved);
                }
                *promised = sum_lanes(gain);
                size *= SHRINK;
            }
            let points: [&[Lanes]; TRIALS_AT_ONCE] = std::array::from_fn(|trial| trials.row(trial));
            dots(simd, &points[..count], neighbours, cast_slice_mut(overlaps));
            let overlaps = overlaps.chunks(neighbours.len() / LANES);
            for ((point, overlaps), promised) in points[..count].iter().zip(overlaps).zip(promised) {
                let terms =
                    self.log_chances(simd, overlaps, self.graph.degree(node)) - dot(simd, point, strangers);
                if terms >= before + SUFFICIENT_GAIN * promised {
                    out.copy_from_slice(point);
                    return before;
                }
            }
        }
        before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_and_gradient_match_a_sum_over_all_pairs() {
        let graph = Graph::numbered(6, [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (4, 5), (3, 5)]);
        let model = Affiliation::new(&graph, &[vec![0, 1, 2], vec![2, 3, 4], vec![3, 5]]);
        let all_pairs = |own: [f64; 3]| -> f64 {
            let term = |other: u32| {
                let overlap: f64 = model.of(other).iter().zip(own).map(|(&f, own)| f64::from(f) * own).sum();
                if graph.has_edge(2, other) { (1.0 - (-overlap).exp() * 5.0 / 6.0).ln() } else { -overlap }
            };
            [0, 1, 3, 4, 5].map(term).iter().sum()
        };
        let mut local = model.local();
        let own = [1.0, 1.0, 0.0];
        let terms = vectorised!(simd => model.differentiate(simd, 2, &mut local));
        assert!((f64::from(terms) - all_pairs(own)).abs() < 1e-5);
        for c in 0..3 {
            let mut moved = own;
            moved[c] += 1e-6;
            let slope = (all_pairs(moved) - all_pairs(own)) / 1e-6;
            assert!((f64::from(local.sums.values(0)[c]) - slope).abs() < 1e-4);
        }
    }
}
