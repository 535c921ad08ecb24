//! Latent Dirichlet allocation with walks as documents, by collapsed Gibbs sampling (Blei, Ng and
//! Jordan 2003; Griffiths and Steyvers 2004).
//!
//! With its own count removed, a position of node v in walk d takes topic k with odds
//!
//! ```text
//! (n_dk + alpha) * phi_vk,    phi_vk = (n_vk + beta) / (n_k + V * beta).
//! ```
//!
//! Counts n_dk exist only for the few walks being sampled.
//!
//! A sweep is cut into a fixed number of batches. Within one, the walks see the node counts as
//! they were at its start (Newman et al. 2009), so any number of threads gives the same samples.

mod counts;
mod dense;
mod sparse;

use rayon::prelude::*;
use tne_context::{Progress, Result, checkpoint, note};
use tne_numeric::{Auto, Rows, Seed, below, check};
use tne_samplers::Corpus;

use self::counts::Counts;
use crate::{DEFAULT_K, Topics, check_k};

const BATCHES: usize = 8;
const MAX_SWEEPS: usize = 1000;
/// About how many sweeps automatic sampling takes, for the estimate of its time.
const USUAL_SWEEPS: usize = 80;
const SWEEPS_PER_CHECK: usize = 10;
/// Sampling stops when that many sweeps gain less log-likelihood than this for each position.
const TOLERANCE: f64 = 0.01;

/// The parameters of LDA.
#[derive(Debug, Clone, PartialEq)]
pub struct Lda {
    /// The number of topics.
    pub k: usize,
    /// The Dirichlet prior on a walk's topics.
    pub alpha: f64,
    /// The Dirichlet prior on a topic's nodes.
    pub beta: f64,
    /// The number of sweeps. Automatic sampling stops when the likelihood is flat.
    pub sweeps: Auto<usize>,
}

impl Default for Lda {
    fn default() -> Self {
        Self { k: DEFAULT_K, alpha: 0.2, beta: 0.1, sweeps: Auto::Automatic }
    }
}

impl Lda {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check_k(self.k)?;
        check::positive("alpha", self.alpha)?;
        check::positive("beta", self.beta)?;
        self.sweeps.check("sweeps", 1..=1_000_000)
    }

    /// Fits the model. A position's topic is its last sample.
    pub fn fit(&self, corpus: &Corpus, seed: Seed) -> Result<Topics> {
        self.check()?;
        let seed = seed.derive("lda");
        let mut by_node = Rows::zeros(corpus.node_count(), self.k);
        // Each sweep reads every walk, so even those of a large corpus are drawn only once.
        let draw = |block: usize| checkpoint().map(|()| corpus.block(block));
        let walks: Vec<_> = (0..corpus.block_count()).into_par_iter().map(draw).collect::<Result<_>>()?;
        let mut positions = Vec::new();
        for (block, walks) in walks.iter().enumerate() {
            let mut stream = seed.stream(block);
            let topics: Vec<u16> = walks.items().iter().map(|_| below(&mut stream, self.k) as u16).collect();
            for (&node, &topic) in walks.items().iter().zip(&topics) {
                by_node.values_mut(node as usize)[usize::from(topic)] += 1.0;
            }
            positions.push(topics);
            checkpoint()?;
        }
        let mut counts = Counts::new(by_node, self.beta as f32);
        let batch_blocks = corpus.block_count().div_ceil(BATCHES).max(1);
        let progress = Progress::start("LDA", self.sweeps.or(USUAL_SWEEPS) * corpus.block_count());
        let mut best = f64::NEG_INFINITY;
        for sweep in 1..=self.sweeps.or(MAX_SWEEPS) {
            let seed = seed.derive(&format!("sweep {sweep}"));
            for (batch, topics) in positions.chunks_mut(batch_blocks).enumerate() {
                let blocks = topics.par_iter_mut().zip(batch * batch_blocks..(batch + 1) * batch_blocks);
                let resample = |(topics, block): (&mut Vec<u16>, usize)| {
                    progress.advance(1)?;
                    let (walks, old) = (&walks[block], topics.clone());
                    let resample = if counts.is_wide() { sparse::resample } else { dense::resample };
                    resample(walks, topics, self.alpha as f32, &counts, &mut seed.stream(block));
                    Ok(counts.moves(walks.items(), &old, topics))
                };
                let moves: Vec<_> = blocks.map(resample).collect::<Result<_>>()?;
                counts.apply(&moves);
            }
            if self.sweeps == Auto::Automatic && sweep % SWEEPS_PER_CHECK == 0 {
                let likelihood = counts.log_likelihood();
                // A short corpus can wander for a while before any topic forms.
                if likelihood < best + TOLERANCE && sweep >= 5 * SWEEPS_PER_CHECK {
                    break;
                }
                best = likelihood;
                if sweep == MAX_SWEEPS {
                    note(format!(
                        "LDA's likelihood was still rising after {sweep} sweeps; `sweeps` allows more"
                    ));
                }
            }
        }
        Ok(Topics::from_counts(&counts.by_node, self.beta, positions, seed))
    }
}
