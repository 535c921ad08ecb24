//! The fast trainer. A batch of walks reads frozen matrices, group by group in parallel; then each
//! row receives its changes in the groups' order. Batches depend on the graph alone, so any number
//! of threads gives the same bytes.
//!
//! A row that one batch hits many times, such as a hub or a topic, would overshoot. Its learning
//! rate is therefore capped by how often it is *expected* to be hit. Being fixed, the cap favours
//! neither positive nor negative pairs, and leaves the optimum where it was.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_numeric::kernel::{add_scaled, load, store, sum_lanes};
use tne_numeric::{Lanes, Ragged, Rows, prefetch, vectorised};

use super::changes::Changes;
use super::group::{CENTRES, Group, WALKS};
use super::pace::Pace;
use super::text::Token;
use super::{Model, Text};

/// A batch has a walk for this many nodes, so that a typical row is hit less than once.
const NODES_PER_WALK: usize = 24;
const MAX_GROUPS: usize = 16;
/// Blocks that are drawn and thinned together.
const WAVE: usize = 16;
/// Blocks that are timed together.
const TIMED_BLOCKS: usize = 4;
/// The most that learning rate times pairs may come to for a row in an average batch.
const MAX_PULL: f64 = 0.5;
/// The longest change that one tile may make to a row. Only extreme settings reach it.
const MAX_CHANGE: f32 = 1.0;
/// How many changes ahead their rows are requested from memory.
const LOOKAHEAD: usize = 16;

struct Batches<'a> {
    text: &'a Text<'a>,
    groups: Vec<Group>,
    /// The highest learning rate of each input row and each context row.
    caps: [Vec<f32>; 2],
}

pub(super) fn train(text: &Text, model: &mut Model) -> Result<()> {
    let progress = Progress::start("skip-gram", text.steps());
    let count = 1 << (text.corpus.node_count() / (NODES_PER_WALK * WALKS)).clamp(1, MAX_GROUPS).ilog2();
    let groups = (0..count).map(|group| Group::new(text.seed.derive("noise").stream(group))).collect();
    let mut batches = Batches { text, groups, caps: rate_caps(text, count * WALKS, model.inputs.count()) };
    let mut pace = Pace::default();
    // Inside the pool, handing a batch to the other threads costs far less.
    rayon::scope(|_| {
        for wave in (0..text.steps()).step_by(WAVE) {
            let steps = (wave..text.steps().min(wave + WAVE)).into_par_iter();
            let blocks: Vec<_> = steps.map(|step| (step, text.sentences(step))).collect();
            for blocks in blocks.chunks(TIMED_BLOCKS) {
                let tokens = blocks.iter().map(|(_, block)| block.items().len() + 1).sum();
                pace.run(tokens, |alone| {
                    blocks.iter().for_each(|(step, block)| batches.learn(model, *step, block, alone))
                });
                progress.advance(blocks.len())?;
            }
        }
        Ok(())
    })
}

impl Batches<'_> {
    /// Trains on one block, on the calling thread if `alone`.
    fn learn(&mut self, model: &mut Model, step: usize, block: &Ragged<Token>, alone: bool) {
        let (text, size, sentences) =
            (self.text, self.groups.len() * WALKS, block.iter().collect::<Vec<_>>());
        for (index, batch) in sentences.chunks(size).enumerate() {
            let rate = text.rate(step, (index * size) as f64 / sentences.len() as f64);
            let groups = &mut self.groups[..batch.len().div_ceil(WALKS)];
            let threads = if alone { 1 } else { rayon::current_num_threads().min(groups.len()) };
            let longest = batch.iter().map(|sentence| sentence.len()).max().unwrap_or(0);
            let centres = if text.corpus.holds_neighbourhoods() { 1 } else { longest };
            for first in (0..centres).step_by(CENTRES) {
                let work = groups.par_iter_mut().zip(batch.par_chunks(WALKS)).with_min_len(if alone {
                    MAX_GROUPS
                } else {
                    1
                });
                work.for_each(|(group, sentences)| group.differentiate(text, model, sentences, first));
                apply(model, groups, rate, &self.caps, threads);
            }
        }
    }
}

/// Adds the groups' changes to the model. Each thread owns a range of rows of both matrices.
fn apply(model: &mut Model, groups: &[Group], rate: f32, caps: &[Vec<f32>; 2], threads: usize) {
    let width = model.inputs.width();
    let owners: Vec<_> =
        ranges(&mut model.inputs, threads).zip(ranges(&mut model.contexts, threads)).collect();
    owners.into_par_iter().for_each(|(inputs, contexts)| {
        let mut own = Vec::new();
        for (side, (rows, first)) in [inputs, contexts].into_iter().enumerate() {
            for group in groups {
                let Changes { rows: targets, lanes, .. } =
                    if side == 0 { &group.inputs } else { &group.contexts };
                own.resize(targets.len() + 1, (0, 0));
                let mut count = 0;
                for (slot, &target) in targets.iter().enumerate() {
                    own[count] = (slot, (target as usize).wrapping_sub(first));
                    count += usize::from(own[count].1 < rows.len() / width);
                }
                vectorised!(simd => {
                    for (index, &(slot, row)) in own[..count].iter().enumerate() {
                        if index + LOOKAHEAD < count {
                            rows[own[index + LOOKAHEAD].1 * width..][..width].iter().for_each(prefetch);
                        }
                        let rate = rate.min(caps[side][first + row]);
                        step(simd, &mut rows[row * width..][..width], rate, &lanes[slot * width..][..width]);
                    }
                });
            }
        }
    });
}

/// `row += rate * change`, but by at most [`MAX_CHANGE`]. Taking back a rare excess spares a pass.
#[inline(always)]
fn step<S: Simd>(simd: S, row: &mut [Lanes], rate: f32, change: &[Lanes]) {
    let mut squares = f32x16::splat(simd, 0.0);
    for (row, change) in row.iter_mut().zip(change) {
        let change = load(simd, change);
        *row = store(change.mul_add(rate, load(simd, row)));
        squares = change.mul_add(change, squares);
    }
    let squared = rate * rate * sum_lanes(squares);
    if squared > MAX_CHANGE * MAX_CHANGE {
        std::hint::cold_path();
        add_scaled(simd, row, rate * (MAX_CHANGE / squared.sqrt() - 1.0), change);
    }
}

/// `matrix` in exactly `parts` parts, each with the number of its first row.
fn ranges(matrix: &mut Rows, parts: usize) -> impl Iterator<Item = (&mut [Lanes], usize)> {
    let (rows, width) = (matrix.count().div_ceil(parts), matrix.width());
    let ranges = matrix.lanes_mut().chunks_mut(rows * width).zip((0..).step_by(rows));
    ranges.chain(std::iter::repeat_with(Default::default)).take(parts)
}

fn rate_caps(text: &Text, batch_walks: usize, inputs: usize) -> [Vec<f32>; 2] {
    let corpus = text.corpus;
    let kept: Vec<f64> =
        text.counts.iter().zip(&text.kept).map(|(&n, &kept)| n as f64 * f64::from(kept)).collect();
    let total: f64 = kept.iter().sum();
    let (length, window) = (total / corpus.walk_count() as f64, text.params.window as f64);
    let pairs_per_walk = match corpus.holds_neighbourhoods() {
        true => length,
        false => length.min(CENTRES as f64) * length.min(window + 1.0),
    };
    let cap = |share: f64| (MAX_PULL / (share * pairs_per_walk * batch_walks as f64)) as f32;
    let mut input_shares = vec![0.0; inputs];
    for (node, count) in kept.iter().enumerate() {
        match text.topics {
            Some(topics) => topics
                .memberships(node)
                .iter()
                .for_each(|&(k, p)| input_shares[k as usize] += f64::from(p) * count / total),
            None => input_shares[node] = count / total,
        }
    }
    // Most negative pairs score far below zero and hardly pull, so the draws count as one.
    let context_shares =
        kept.iter().zip(&text.noise_chances).map(|(count, noise)| (count / total).max(*noise));
    [input_shares.into_iter().map(cap).collect(), context_shares.map(cap).collect()]
}
