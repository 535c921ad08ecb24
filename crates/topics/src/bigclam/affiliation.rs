//! Maximum likelihood for P(edge u-v) = 1 - (1 - e) * exp(-F_u . F_v), with F >= 0 and a
//! background chance e = 1/n. The terms of one node are
//!
//! ```text
//! l(F_u) = sum over neighbours v of ln P(edge u-v)  -  F_u . (sum of F_w over non-neighbours w),
//! ```
//!
//! which projected gradient ascent raises node by node. Only communities that u or a neighbour is
//! in can have a positive gradient, so F stays sparse.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_graph::Graph;
use tne_numeric::Stream;

const MAX_SWEEPS: usize = 300;
/// The relative gain in likelihood below which a sweep is the last.
const TOLERANCE: f64 = 1e-4;
const MAX_GRADIENT: f32 = 10.0;
const MAX_STRENGTH: f32 = 1000.0;
/// The line search: a step must gain this share of what the gradient promises, or it shrinks.
const SUFFICIENT_GAIN: f32 = 0.05;
const SHRINK: f32 = 0.3;
const MAX_TRIALS: i32 = 10;
/// Nodes move together in this many batches a sweep, few enough that neighbours rarely share one.
const BATCHES: usize = 128;

type Row = Vec<(u32, f32)>;

pub(super) struct Affiliation<'g> {
    graph: &'g Graph,
    rows: Vec<Row>,
    /// The sum of F over all nodes.
    totals: Vec<f64>,
    /// -ln(1 - e).
    background: f32,
}

/// One node's terms of the likelihood, over the communities in reach.
#[derive(Default)]
struct Local {
    /// For each community, its position in `communities`, or `u32::MAX`.
    slots: Vec<u32>,
    communities: Vec<u32>,
    own: Vec<f32>,
    /// The sum of F over non-neighbours.
    strangers: Vec<f32>,
    gradient: Vec<f32>,
    trial: Vec<f32>,
}

impl<'g> Affiliation<'g> {
    pub fn new(graph: &'g Graph, communities: &[Vec<u32>]) -> Self {
        let mut rows = vec![Row::new(); graph.node_count()];
        for (members, community) in communities.iter().zip(0..) {
            members.iter().for_each(|&node| rows[node as usize].push((community, 1.0)));
        }
        let totals = communities.iter().map(|members| members.len() as f64).collect();
        Self { graph, rows, totals, background: -(-1.0 / graph.node_count() as f32).ln_1p() }
    }

    /// The non-zero entries of F for `node`, in ascending order of community.
    pub fn of(&self, node: u32) -> &[(u32, f32)] {
        &self.rows[node as usize]
    }

    pub fn fit(mut self, stream: &mut Stream) -> Result<Self> {
        let progress = Progress::start("BigClam", MAX_SWEEPS * self.graph.node_count());
        let (mut order, mut before): (Vec<u32>, _) = (self.graph.nodes().collect(), f64::NEG_INFINITY);
        for _ in 0..MAX_SWEEPS {
            order.shuffle(stream);
            let mut likelihood = 0.0;
            for batch in order.chunks(order.len().div_ceil(BATCHES)) {
                progress.advance(batch.len())?;
                let local = || Local { slots: vec![u32::MAX; self.totals.len()], ..Local::default() };
                let steps: Vec<_> = batch
                    .par_iter()
                    .with_min_len(8)
                    .map_init(local, |local, &node| self.step(node, local))
                    .collect();
                for (&node, (row, terms)) in batch.iter().zip(steps) {
                    likelihood += f64::from(terms);
                    row.iter().for_each(|&(c, f)| self.totals[c as usize] += f64::from(f));
                    let old = std::mem::replace(&mut self.rows[node as usize], row);
                    old.iter().for_each(|&(c, f)| self.totals[c as usize] -= f64::from(f));
                }
            }
            if likelihood - before < TOLERANCE * likelihood.abs() {
                break;
            }
            before = likelihood;
        }
        Ok(self)
    }

    /// Fills `local` for `node`, all but the gradient.
    fn gather(&self, node: u32, local: &mut Local) {
        local.communities.drain(..).for_each(|c| local.slots[c as usize] = u32::MAX);
        local.strangers.clear();
        for &other in [node].iter().chain(self.graph.neighbours(node)) {
            for &(c, f) in self.of(other) {
                let slot = &mut local.slots[c as usize];
                if *slot == u32::MAX {
                    *slot = local.communities.len() as u32;
                    local.communities.push(c);
                    local.strangers.push(self.totals[c as usize] as f32);
                }
                local.strangers[*slot as usize] -= f;
            }
        }
        local.own.clear();
        local.own.extend(self.of(node).iter().map(|&(_, f)| f));
        local.own.resize(local.communities.len(), 0.0);
    }

    /// l(F_u) at the strengths `at`. `each` is given every neighbour's row and P(edge).
    fn terms(&self, node: u32, local: &Local, at: &[f32], mut each: impl FnMut(&Row, f32)) -> f32 {
        let mut sum = -at.iter().zip(&local.strangers).map(|(f, strangers)| f * strangers).sum::<f32>();
        // One logarithm serves many factors.
        let (mut product, floor) = (1.0f64, -(-self.background).exp_m1());
        for row in self.graph.neighbours(node).iter().map(|&other| &self.rows[other as usize]) {
            let overlap: f32 = row.iter().map(|&(c, f)| f * at[local.slots[c as usize] as usize]).sum();
            let chance =
                if overlap == 0.0 { floor } else { floor + (1.0 - floor) * (1.0 - (-overlap).exp()) };
            each(row, chance);
            product *= f64::from(chance);
            if product < 1e-250 {
                (sum, product) = (sum + product.ln() as f32, 1.0);
            }
        }
        sum + product.ln() as f32
    }

    /// l(F_u) where `node` stands, with its gradient left in `local`.
    fn differentiate(&self, node: u32, local: &mut Local) -> f32 {
        self.gather(node, local);
        let mut gradient = std::mem::take(&mut local.gradient);
        gradient.clear();
        gradient.extend(local.strangers.iter().map(|strangers| -strangers));
        let terms = self.terms(node, local, &local.own, |row, chance| {
            let odds = (1.0 - chance) / chance;
            row.iter().for_each(|&(c, f)| gradient[local.slots[c as usize] as usize] += f * odds);
        });
        local.gradient = gradient;
        terms
    }

    /// The row of `node` after one step, and l(F_u) before it.
    fn step(&self, node: u32, local: &mut Local) -> (Row, f32) {
        let before = self.differentiate(node, local);
        for (gradient, &own) in local.gradient.iter_mut().zip(&local.own) {
            *gradient = gradient.clamp(if own == 0.0 { 0.0 } else { -MAX_GRADIENT }, MAX_GRADIENT);
        }
        let promise: f32 = local.gradient.iter().map(|g| g * g).sum();
        let trials = if promise < 1e-4 { 0 } else { MAX_TRIALS };
        for size in (0..trials).map(|trial| SHRINK.powi(trial)) {
            local.trial.clear();
            local.trial.extend(
                local.own.iter().zip(&local.gradient).map(|(f, g)| (f + size * g).clamp(0.0, MAX_STRENGTH)),
            );
            let promised = local
                .trial
                .iter()
                .zip(&local.own)
                .zip(&local.gradient)
                .map(|((new, old), g)| (new - old) * g);
            if self.terms(node, local, &local.trial, |_, _| ())
                >= before + SUFFICIENT_GAIN * promised.sum::<f32>()
            {
                let mut row: Row = local
                    .communities
                    .iter()
                    .copied()
                    .zip(local.trial.iter().copied())
                    .filter(|&(_, f)| f > 0.0)
                    .collect();
                row.sort_unstable_by_key(|&(c, _)| c);
                return (row, before);
            }
        }
        (self.of(node).to_vec(), before)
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
                let overlap: f64 = model.of(other).iter().map(|&(c, f)| f64::from(f) * own[c as usize]).sum();
                if graph.has_edge(2, other) { (1.0 - (-overlap).exp() * 5.0 / 6.0).ln() } else { -overlap }
            };
            [0, 1, 3, 4, 5].map(term).iter().sum()
        };
        let mut local = Local { slots: vec![u32::MAX; 3], ..Local::default() };
        let own = [1.0, 1.0, 0.0];
        assert!((f64::from(model.differentiate(2, &mut local)) - all_pairs(own)).abs() < 1e-5);
        for c in 0..3 {
            let mut moved = own;
            moved[c] += 1e-6;
            let slope = (all_pairs(moved) - all_pairs(own)) / 1e-6;
            assert!((f64::from(local.gradient[local.slots[c] as usize]) - slope).abs() < 1e-4);
        }
    }
}
