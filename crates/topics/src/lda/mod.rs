//! Latent Dirichlet allocation with walks as documents, by collapsed Gibbs sampling (Blei, Ng and
//! Jordan 2003; Griffiths and Steyvers 2004).
//!
//! With its own count removed, a position of node v in walk d takes topic k with odds
//!
//! ```text
//! (n_dk + alpha) * phi_vk,    phi_vk = (n_vk + beta) / (n_k + V * beta).
//! ```
//!
//! The odds of all topics are summed in vector lanes; a draw picks a lane, then a topic in it, with
//! no branch. Counts n_dk exist only for the few walks being sampled.
//!
//! A sweep is cut into a fixed number of batches. Within one, the walks see the node counts as
//! they were at its start (Newman et al. 2009), so any number of threads gives the same samples.

use std::array::from_fn;
use std::hint::select_unpredictable;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};
use rand::Rng;
use rayon::prelude::*;
use tne_context::{Progress, Result, checkpoint, note};
use tne_numeric::kernel::{load, store};
use tne_numeric::{Auto, LANES, Lanes, Rows, Seed, Stream, below, check, vectorised};
use tne_samplers::{Corpus, Walks};

use crate::{DEFAULT_K, Topics, check_k};

const BATCHES: usize = 8;
const MAX_SWEEPS: usize = 1000;
/// About how many sweeps automatic sampling takes, for the estimate of its time.
const USUAL_SWEEPS: usize = 200;
const SWEEPS_PER_CHECK: usize = 10;
/// Sampling stops when that many sweeps gain less log-likelihood than this for each position.
const TOLERANCE: f64 = 0.002;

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
        let mut counts = Counts::new(self, corpus.node_count());
        let mut positions = Vec::new();
        for (block, walks) in corpus.blocks().enumerate() {
            let mut stream = seed.stream(block);
            let topics: Vec<u16> = walks.items().iter().map(|_| below(&mut stream, self.k) as u16).collect();
            walks.items().iter().zip(&topics).for_each(|(&node, &topic)| counts.add(node, topic, 1));
            positions.push(topics);
            checkpoint()?;
        }
        let batch_blocks = corpus.block_count().div_ceil(BATCHES).max(1);
        let progress = Progress::start("LDA", self.sweeps.or(USUAL_SWEEPS) * corpus.block_count());
        let mut best = f64::NEG_INFINITY;
        for sweep in 1..=self.sweeps.or(MAX_SWEEPS) {
            let seed = seed.derive(&format!("sweep {sweep}"));
            for (batch, topics) in positions.chunks_mut(batch_blocks).enumerate() {
                counts.refresh();
                let blocks = topics.par_iter_mut().zip(batch * batch_blocks..(batch + 1) * batch_blocks);
                let resample = |(topics, block): (&mut Vec<u16>, usize)| {
                    progress.advance(1)?;
                    Ok(counts.resample(&corpus.block(block), topics, &mut seed.stream(block)))
                };
                let moves: Vec<_> = blocks.map(resample).collect::<Result<_>>()?;
                for &(node, from, to) in moves.iter().flatten() {
                    counts.add(node, from, -1);
                    counts.add(node, to, 1);
                }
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

struct Counts {
    alpha: f32,
    beta: f32,
    /// n_vk.
    by_node: Rows,
    /// n_k.
    by_topic: Vec<i64>,
    /// 1 / (n_k + V * beta).
    scales: Vec<f32>,
    /// How much a scale grows when a position leaves the topic.
    own_ratios: Vec<f32>,
}

impl Counts {
    fn new(lda: &Lda, nodes: usize) -> Self {
        Self {
            alpha: lda.alpha as f32,
            beta: lda.beta as f32,
            by_node: Rows::zeros(nodes, lda.k),
            by_topic: vec![0; lda.k],
            scales: vec![0.0; lda.k],
            own_ratios: vec![0.0; lda.k],
        }
    }

    #[inline(always)]
    fn add(&mut self, node: u32, topic: u16, change: i8) {
        self.by_node.values_mut(node as usize)[topic as usize] += f32::from(change);
        self.by_topic[topic as usize] += i64::from(change);
    }

    fn refresh(&mut self) {
        let smoothing = self.beta * self.by_node.count() as f32;
        for (k, &count) in self.by_topic.iter().enumerate() {
            self.scales[k] = 1.0 / (count as f32 + smoothing);
            self.own_ratios[k] = (count as f32 + smoothing) / ((count - 1).max(0) as f32 + smoothing);
        }
    }

    /// Draws new `topics` for a block, and returns the `(node, from, to)` of those that changed.
    fn resample(&self, walks: &Walks, topics: &mut [u16], stream: &mut Stream) -> Vec<(u32, u16, u16)> {
        let mut moves = vec![(0, 0, 0); topics.len() + 1];
        // Fixed widths for the usual numbers of topics let the loops over lanes unroll.
        let moved = vectorised!(simd => match self.by_node.width() {
            1 => self.sample(simd, 1, walks, topics, &mut moves, stream),
            5 => self.sample(simd, 5, walks, topics, &mut moves, stream),
            width => self.sample(simd, width, walks, topics, &mut moves, stream),
        });
        moves.truncate(moved);
        moves
    }

    /// Samples [`LANES`] walks in step, position by position, so that their draws share vectors.
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        simd: S,
        width: usize,
        walks: &Walks,
        topics: &mut [u16],
        moves: &mut [(u32, u16, u16)],
        stream: &mut Stream,
    ) -> usize {
        let (nodes, table, beta) = (walks.items(), self.by_node.lanes(), self.beta);
        let (scales, own_ratios) = (&self.scales[..], &self.own_ratios[..self.scales.len()]);
        let mut empty = Rows::zeros(1, scales.len());
        empty.values_mut(0).iter_mut().zip(scales).for_each(|(factor, scale)| *factor = self.alpha * scale);
        // For each walk, (n_dk + alpha) * scale_k, and the running sums of the odds down each lane.
        let (mut factors, mut running) =
            (vec![Lanes::default(); LANES * width], vec![Lanes::default(); LANES * width]);
        let (factors, running, mut moved) = (&mut factors[..LANES * width], &mut running[..LANES * width], 0);
        for first in (0..walks.len()).step_by(LANES) {
            let spans: [_; LANES] =
                from_fn(|d| if first + d < walks.len() { walks.span(first + d) } else { 0..0 });
            for (span, factors) in spans.iter().zip(factors.chunks_exact_mut(width)) {
                factors.copy_from_slice(&empty.lanes()[..width]);
                let factors: &mut [f32] = cast_slice_mut(factors);
                topics[span.clone()].iter().for_each(|&k| factors[usize::from(k)] += scales[usize::from(k)]);
            }
            for t in 0..spans.iter().map(|span| span.len()).max().unwrap_or(0) {
                let turns = || {
                    spans
                        .iter()
                        .map(|span| (span.start + t, span.end))
                        .enumerate()
                        .filter(|(_, (at, end))| at < end)
                };
                let (mut rows, mut without) = ([&table[..width]; LANES], [0.0; LANES]);
                for (d, (at, _)) in turns() {
                    let (old, factors) = (
                        usize::from(topics[at]),
                        cast_slice_mut::<_, f32>(&mut factors[d * width..][..width]),
                    );
                    rows[d] = &table[nodes[at] as usize * width..][..width];
                    let count = cast_slice::<_, f32>(rows[d])[old];
                    without[d] = factors[old] - scales[old];
                    factors[old] = without[d] * own_ratios[old] * (count - 1.0 + beta) / (count + beta);
                }
                let mut sums = [f32x16::splat(simd, 0.0); LANES];
                for d in 0..LANES {
                    for (lane, row) in rows[d][..width].iter().enumerate() {
                        sums[d] =
                            (load(simd, row) + beta).mul_add(load(simd, &factors[d * width + lane]), sums[d]);
                        running[d * width + lane] = store(sums[d]);
                    }
                }
                let (lanes, rests) = pick_lanes(simd, sums, stream);
                for (d, (at, _)) in turns() {
                    let (old, lane) = (usize::from(topics[at]), lanes[d] as usize % LANES);
                    let passed =
                        running[d * width..][..width].iter().filter(|sums| sums.0[lane] <= rests[d]).count();
                    // Rounding can leave the draw just past the last topic.
                    let new = select_unpredictable(
                        lane + passed * LANES < scales.len(),
                        lane + passed * LANES,
                        old,
                    );
                    let factors: &mut [f32] = cast_slice_mut(&mut factors[d * width..][..width]);
                    factors[old] = without[d];
                    factors[new] += scales[new];
                    (topics[at], moves[moved]) = (new as u16, (nodes[at], old as u16, new as u16));
                    moved += usize::from(new != old);
                }
            }
        }
        moved
    }

    /// The mean over positions of ln P(v|k).
    fn log_likelihood(&mut self) -> f64 {
        self.refresh();
        let of_node = |node: usize| -> f64 {
            let cells = self.by_node.values(node).iter().zip(&self.scales).filter(|&(&count, _)| count > 0.0);
            cells.map(|(&count, scale)| f64::from(count * ((count + self.beta) * scale).ln())).sum()
        };
        let terms: Vec<f64> = (0..self.by_node.count()).into_par_iter().map(of_node).collect();
        terms.iter().sum::<f64>() / self.by_topic.iter().sum::<i64>() as f64
    }
}

/// Draws a lane of each vector in proportion to its value, and returns what is left of each draw.
#[inline(always)]
fn pick_lanes<S: Simd>(
    simd: S,
    mut sums: [f32x16<S>; LANES],
    stream: &mut Stream,
) -> ([i32; LANES], [f32; LANES]) {
    // Four rounds of interleaving transpose the matrix.
    for _ in 0..4 {
        let before = sums;
        for i in 0..LANES / 2 {
            (sums[2 * i], sums[2 * i + 1]) = before[i].interleave(before[i + LANES / 2]);
        }
    }
    for lane in 1..LANES {
        sums[lane] += sums[lane - 1];
    }
    let mut bits = [0u32; LANES];
    stream.fill(&mut bits);
    let draws =
        (u32x16::simd_from(simd, bits) >> 8).to_float::<f32x16<S>>() * (sums[LANES - 1] / (1 << 24) as f32);
    let (mut lanes, mut rests) = (i32x16::splat(simd, 0), draws);
    for (next, &sum) in (1..LANES as i32).zip(&sums) {
        let past = sum.simd_le(draws);
        (lanes, rests) = (past.select(i32x16::splat(simd, next), lanes), past.select(draws - sum, rests));
    }
    (lanes.into(), rests.into())
}
