//! A hidden Markov model of the walks with Dirichlet priors, by stochastic variational inference
//! (Hoffman et al. 2013; Johnson and Willsky 2014).
//!
//! Each batch runs forward-backward under the weights exp(E[ln p]) of the current posterior, scales
//! its expected counts up to the corpus, and moves the posterior's counts towards them by
//! (t + 1)^-0.5. Positions get their topics from Viterbi under the posterior mean.

mod chain;
mod viterbi;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use tne_context::{Progress, Result, checkpoint};
use tne_numeric::kernel::{add_scaled, exp, load, store};
use tne_numeric::{Auto, Lanes, Rows, Seed, check, vectorised};
use tne_samplers::{Corpus, Walks};

use self::chain::{Chain, Expected};
use self::viterbi::Viterbi;
use crate::{DEFAULT_K, Topics, check_k};

/// Walks that go through forward-backward together, as the rows of matrix products.
const WALKS_PER_TASK: usize = 52;

/// The parameters of the HMM.
#[derive(Debug, Clone, PartialEq)]
pub struct Hmm {
    /// The number of hidden states.
    pub k: usize,
    /// The Dirichlet prior on the first state.
    pub start_prior: f64,
    /// The Dirichlet prior on each state's successor.
    pub transition_prior: f64,
    /// The Dirichlet prior on each state's nodes.
    pub emission_prior: f64,
    /// The number of updates. Automatically, enough to see every walk, and at least 2,000.
    pub batches: Auto<usize>,
    /// The walks in an update. Automatically, one for every 32 nodes, and at least 100.
    pub batch_size: Auto<usize>,
}

impl Default for Hmm {
    fn default() -> Self {
        Self {
            k: DEFAULT_K,
            start_prior: 0.3,
            transition_prior: 0.2,
            emission_prior: 0.1,
            batches: Auto::Automatic,
            batch_size: Auto::Automatic,
        }
    }
}

impl Hmm {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check_k(self.k)?;
        check::within("start_prior", self.start_prior, 0.05..=1e6)?;
        check::within("transition_prior", self.transition_prior, 0.05..=1e6)?;
        check::within("emission_prior", self.emission_prior, 0.05..=1e6)?;
        self.batches.check("batches", 1..=100_000_000)?;
        self.batch_size.check("batch_size", 1..=1_000_000)
    }

    /// Fits the model.
    pub fn fit(&self, corpus: &Corpus, seed: Seed) -> Result<Topics> {
        self.check()?;
        let size = self.batch_size.or((corpus.node_count() / 32).max(100));
        let batches = self.batches.or(corpus.walk_count().div_ceil(size).max(2000));
        let mut posterior = Posterior::new(self, corpus.counts()?, seed.derive("hmm"));
        let progress = Progress::start("HMM", batches);
        let (mut blocks, mut block, mut next) = ((0..corpus.block_count()).cycle(), Default::default(), 0);
        let mut take = |count: usize| {
            let mut walks = Walks::default();
            while walks.len() < count {
                if next == Walks::len(&block) {
                    (block, next) = (corpus.block(blocks.next().unwrap_or(0)).into_owned(), 0);
                }
                walks.push(block[next].iter().copied());
                next += 1;
            }
            walks
        };
        for batch in 1..=batches {
            let tasks: Vec<Walks> =
                (0..size).step_by(WALKS_PER_TASK).map(|at| take(WALKS_PER_TASK.min(size - at))).collect();
            let step = 1.0 / (batch as f32 + 1.0).sqrt();
            posterior.update(&tasks, step, corpus.walk_count() as f32 / size as f32);
            progress.advance(1)?;
        }
        posterior.settle();
        let positions = posterior.decode(corpus)?;
        Ok(Topics::from_counts(&posterior.emissions, self.emission_prior, positions, seed))
    }
}

/// The counts that the posterior adds to the priors.
struct Posterior<'a> {
    hmm: &'a Hmm,
    starts: Rows,
    transitions: Rows,
    /// Nodes by states, to be multiplied by `decay`: an update then touches only its own nodes.
    emissions: Rows,
    emission_totals: Rows,
    decay: f32,
}

impl<'a> Posterior<'a> {
    fn new(hmm: &'a Hmm, counts: &[u64], seed: Seed) -> Self {
        // Random emissions break the symmetry between states.
        let mut emissions = Rows::uniform(counts.len(), hmm.k, 1.0, seed);
        let mut emission_totals = Rows::zeros(1, hmm.k);
        for (node, &count) in counts.iter().enumerate() {
            for (cell, total) in emissions.values_mut(node).iter_mut().zip(emission_totals.values_mut(0)) {
                *cell = (1.0 + *cell) * count as f32 / hmm.k as f32;
                *total += *cell;
            }
        }
        Self {
            hmm,
            starts: Rows::zeros(1, hmm.k),
            transitions: Rows::zeros(hmm.k, hmm.k),
            emissions,
            emission_totals,
            decay: 1.0,
        }
    }

    fn update(&mut self, tasks: &[Walks], step: f32, to_corpus: f32) {
        let (prior, decay) = (self.hmm.emission_prior as f32, self.decay);
        let chain = Chain::new(
            expected_weights(&self.starts, self.hmm.start_prior),
            expected_weights(&self.transitions, self.hmm.transition_prior),
        );
        let mut scales = self.emission_totals.clone();
        let smoothing = prior * self.emissions.count() as f32;
        scales
            .values_mut(0)
            .iter_mut()
            .for_each(|total| *total = 1.0 / exp_digamma_of(*total * decay + smoothing));
        let expect = |walks: &Walks| {
            let mut weights = Rows::zeros(walks.items().len(), self.hmm.k);
            vectorised!(simd => {
                for (position, &node) in walks.items().iter().enumerate() {
                    let cells = self.emissions.row(node as usize).iter().zip(scales.row(0));
                    for (weight, (counts, scale)) in weights.row_mut(position).iter_mut().zip(cells) {
                        *weight = store(exp_digamma(simd, load(simd, counts).mul_add(decay, prior)) * load(simd, scale));
                    }
                }
            });
            chain.expect(walks, &weights)
        };
        let expected: Vec<Expected> = tasks.par_iter().map(expect).collect();

        self.decay *= 1.0 - step;
        let (gain, undecayed) = (step * to_corpus, step * to_corpus / self.decay);
        scale(&mut self.starts, 1.0 - step);
        scale(&mut self.transitions, 1.0 - step);
        vectorised!(simd => {
            for (walks, expected) in tasks.iter().zip(&expected) {
                add_scaled(simd, self.transitions.lanes_mut(), gain, expected.transitions.lanes());
                for walk in 0..walks.len() {
                    add_scaled(simd, self.starts.row_mut(0), gain, expected.states.row(walks.span(walk).start));
                }
                for (&node, states) in walks.items().iter().zip(expected.states.iter()) {
                    add_scaled(simd, self.emissions.row_mut(node as usize), undecayed, states);
                    add_scaled(simd, self.emission_totals.row_mut(0), undecayed, states);
                }
            }
        });
        if self.decay < 1e-10 {
            self.settle();
        }
    }

    /// Applies the decay to the stored emissions.
    fn settle(&mut self) {
        scale(&mut self.emissions, self.decay);
        scale(&mut self.emission_totals, self.decay);
        self.decay = 1.0;
    }

    fn decode(&self, corpus: &Corpus) -> Result<Vec<Vec<u16>>> {
        let mean = |counts: &Rows, prior: f64| row_weights(counts, prior, |count| count);
        let chain = Chain::new(
            mean(&self.starts, self.hmm.start_prior),
            mean(&self.transitions, self.hmm.transition_prior),
        );
        let prior = self.hmm.emission_prior as f32;
        let totals = self.emission_totals.view().mapv(|total| total + prior * self.emissions.count() as f32);
        let mut emissions = self.emissions.clone();
        emissions.view_mut().zip_mut_with(&totals, |count, total| *count = (*count + prior) / total);
        let viterbi = Viterbi::new(&chain);
        (0..corpus.block_count())
            .into_par_iter()
            .map(|block| checkpoint().map(|()| viterbi.decode(&corpus.block(block), &emissions)))
            .collect()
    }
}

/// Multiplies counts by `factor`, and clears those that would soon be slow subnormal numbers.
fn scale(counts: &mut Rows, factor: f32) {
    let cells = bytemuck::cast_slice_mut::<Lanes, f32>(counts.lanes_mut());
    cells.iter_mut().for_each(|count| *count = if *count * factor < 1e-15 { 0.0 } else { *count * factor });
}

/// `link(count + prior) / link(row total)` for each cell.
fn row_weights(counts: &Rows, prior: f64, link: impl Fn(f32) -> f32) -> Rows {
    let mut weights = counts.clone();
    for row in 0..counts.count() {
        let total = link(counts.values(row).iter().map(|count| count + prior as f32).sum());
        weights.values_mut(row).iter_mut().for_each(|count| *count = link(*count + prior as f32) / total);
    }
    weights
}

/// exp(E[ln p]) for rows that are Dirichlet with these counts.
fn expected_weights(counts: &Rows, prior: f64) -> Rows {
    let (mut weights, prior, dim) = (counts.clone(), prior as f32, counts.dim());
    vectorised!(simd => {
        for row in 0..counts.count() {
            let sum = counts.row(row).iter().fold(f32x16::splat(simd, 0.0), |sum, lanes| sum + load(simd, lanes));
            let total = exp_digamma(simd, f32x16::splat(simd, store(sum).0.iter().sum::<f32>() + prior * dim as f32));
            for lanes in weights.row_mut(row) {
                *lanes = store(exp_digamma(simd, load(simd, lanes) + prior) / total);
            }
            bytemuck::cast_slice_mut::<Lanes, f32>(weights.row_mut(row))[dim..].fill(0.0);
        }
    });
    weights
}

/// exp(digamma(x)) within 0.03%: two steps of digamma(x) = digamma(x + 1) - 1/x, then the
/// asymptotic exp(digamma(y + 1/2)) = y + 1/(24y).
#[inline(always)]
fn exp_digamma<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let (y, both) = (x + 1.5, x * (x + 1.0));
    let inverse = f32x16::splat(simd, 1.0) / (both * y);
    (inverse * both).mul_add(1.0 / 24.0, y) * exp(simd, x.mul_add(-2.0, -1.0) * (inverse * y))
}

fn exp_digamma_of(x: f32) -> f32 {
    vectorised!(simd => store(exp_digamma(simd, f32x16::splat(simd, x))).0[0])
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_digamma_matches_statrs() {
        for x in [0.05, 0.1, 0.5, 1.0, 3.0, 100.0, 1e9] {
            let exact = statrs::function::gamma::digamma(x).exp();
            assert!((f64::from(super::exp_digamma_of(x as f32)) / exact - 1.0).abs() < 1e-3, "{x}");
        }
    }
}
