//! The gradient of a group of walks, as small dense matrix products.
//!
//! A walk gives a tile of its distinct inputs by its distinct context nodes. A pair weighs the
//! chance that a random window covers it, summed over its occurrences. For the negative term,
//! inputs from *different* walks form a tile and share one set of draws, weighted to keep the
//! expected gradient. Inputs of one walk are alike, and would all push a shared draw the same way.

use bytemuck::{cast_slice, cast_slice_mut};
use tne_numeric::kernel::{COLUMNS, Coefficients, Simd, combine, dots, load, sigmoid, store};
use tne_numeric::{LANES, Lanes, Stream, vectorised};

use super::changes::{Changes, Gathered};
use super::text::Token;
use super::{Model, Text};

/// The walks in a group.
pub(super) const WALKS: usize = 16;
/// The positions of each walk that predict in one batch.
pub(super) const CENTRES: usize = 16;
/// The draws that a negative tile shares. With 8, F1 falls by up to 0.01.
const DRAWS: usize = 16;
/// The positions that a negative tile stands for, at most. With 80, F1 falls by up to 0.005.
const POSITIONS_PER_TILE: usize = 40;

/// The end of one walk's tile in the group's inputs, contexts and weights.
#[derive(Clone, Copy, Default)]
struct TileEnd {
    inputs: usize,
    contexts: usize,
    weights: usize,
}

pub(super) struct Group {
    pub inputs: Changes,
    pub contexts: Changes,
    tiles: Vec<TileEnd>,
    weights: Vec<Lanes>,
    /// The total weight of each input's pairs.
    masses: Vec<f32>,
    scores: Vec<Lanes>,
    columns: Vec<usize>,
    /// The weight of a pair by the context's place, around a centre in the middle.
    profile: Vec<f32>,
    stream: Stream,
}

impl Group {
    pub fn new(stream: Stream) -> Self {
        let (inputs, contexts, tiles, weights, masses, scores, columns, profile) = Default::default();
        Self { inputs, contexts, tiles, weights, masses, scores, columns, profile, stream }
    }

    /// Computes the changes for the positions from `first` on in each of `sentences`.
    pub fn differentiate(&mut self, text: &Text, model: &Model, sentences: &[&[Token]], first: usize) {
        self.inputs.rows.clear();
        self.contexts.rows.clear();
        self.tiles.clear();
        self.weights.clear();
        self.masses.clear();
        let usable = sentences.iter().filter(|sentence| sentence.len() > first.max(1));
        let positions: usize = usable.map(|sentence| self.lay_out(text, sentence, first)).sum();
        let negative_tiles = positions.div_ceil(POSITIONS_PER_TILE).min(self.inputs.rows.len());
        for _ in 0..negative_tiles {
            let draws = text.noise.draw(DRAWS, &mut self.stream);
            self.contexts.rows.extend(draws.map(|node| node as u32));
        }

        let mut inputs = self.inputs.gather(&model.inputs);
        let mut contexts = self.contexts.gather(&model.contexts);
        vectorised!(simd => {
            self.positives(simd, &mut inputs, &mut contexts);
            let weight = text.params.negative as f32 / DRAWS as f32;
            self.negatives(simd, &inputs.rows, &mut contexts, negative_tiles, weight);
        });
    }

    /// Adds a walk's tile, and returns the number of positions that predict in it.
    fn lay_out(&mut self, text: &Text, sentence: &[Token], first: usize) -> usize {
        let (centres, reach, fade) = match text.corpus.holds_neighbourhoods() {
            true => (0..1, sentence.len(), 0.0),
            false => (
                first..sentence.len().min(first + CENTRES),
                text.params.window,
                1.0 / text.params.window as f32,
            ),
        };
        let seen = first.saturating_sub(reach)..sentence.len().min(centres.end + reach);
        let start = self.tiles.last().copied().unwrap_or_default();
        let mut slots = [0; CENTRES];
        self.columns.resize(seen.len(), 0);
        self.contexts.add_tile(sentence[seen.clone()].iter().map(|token| token.node), &mut self.columns);
        self.inputs
            .add_tile(sentence[centres.clone()].iter().map(|token| token.input), &mut slots[..centres.len()]);
        let stride = (self.contexts.rows.len() - start.contexts).next_multiple_of(COLUMNS);
        let cells = (self.inputs.rows.len() - start.inputs) * stride;
        self.weights.resize(start.weights + cells.div_ceil(LANES), Lanes::default());
        self.masses.resize(self.inputs.rows.len(), 0.0);
        let weights: &mut [f32] = cast_slice_mut(&mut self.weights[start.weights..]);
        if self.profile.len() <= 2 * seen.len() {
            let weight = |place: usize| match place.abs_diff(seen.len()) {
                0 => 0.0,
                distance => (1.0 + fade - fade * distance as f32).max(0.0),
            };
            self.profile = (0..=2 * seen.len()).map(weight).collect();
        }
        for (centre, row) in centres.clone().zip(slots) {
            let (weights, mut mass) = (&mut weights[row * stride..][..stride], 0.0);
            let at = centre - seen.start;
            let near = at.saturating_sub(reach)..seen.len().min(at + reach + 1);
            let profile = &self.profile[self.profile.len() / 2 + near.start - at..];
            for (&column, weight) in self.columns[near].iter().zip(profile) {
                weights[column] += weight;
                mass += weight;
            }
            self.masses[start.inputs + row] += mass;
        }
        self.tiles.push(TileEnd {
            inputs: self.inputs.rows.len(),
            contexts: self.contexts.rows.len(),
            weights: self.weights.len(),
        });
        centres.len()
    }

    #[inline(always)]
    fn positives<S: Simd>(&mut self, simd: S, inputs: &mut Gathered, contexts: &mut Gathered) {
        let mut start = TileEnd::default();
        for &end in &self.tiles {
            let (inputs, contexts) =
                (inputs.take(start.inputs..end.inputs), contexts.take(start.contexts..end.contexts));
            let (weights, width) = (&self.weights[start.weights..end.weights], inputs[0].len());
            self.scores.resize(self.scores.len().max(weights.len()), Lanes::default());
            dots(simd, inputs, contexts, cast_slice_mut(&mut self.scores));
            for (score, weight) in self.scores.iter_mut().zip(weights) {
                *score = store(sigmoid(simd, -load(simd, score)) * load(simd, weight));
            }
            let (factors, stride) = (cast_slice(&self.scores), contexts.len().next_multiple_of(COLUMNS));
            let out = &mut self.inputs.lanes[start.inputs * width..];
            combine::<_, false>(
                simd,
                Coefficients::rows(factors, inputs.len(), stride),
                contexts,
                out,
                width,
            );
            let out = &mut self.contexts.lanes[start.contexts * width..];
            combine::<_, false>(
                simd,
                Coefficients::columns(factors, contexts.len(), stride),
                inputs,
                out,
                width,
            );
            start = end;
        }
    }

    #[inline(always)]
    fn negatives<S: Simd>(
        &mut self,
        simd: S,
        inputs: &[&[Lanes]],
        contexts: &mut Gathered,
        tiles: usize,
        weight: f32,
    ) {
        let first_draw = self.contexts.rows.len() - tiles * DRAWS;
        let mut members = Vec::with_capacity(POSITIONS_PER_TILE);
        self.scores.resize(self.scores.len().max(POSITIONS_PER_TILE), Lanes::default());
        for tile in 0..tiles {
            let draws = contexts.take(first_draw + tile * DRAWS..first_draw + (tile + 1) * DRAWS);
            // Inputs lie walk by walk, so a stride mixes the walks.
            members.clear();
            members.extend(inputs[tile..].iter().step_by(tiles));
            let width = draws[0].len();
            dots(simd, &members, draws, cast_slice_mut(&mut self.scores));
            for (score, mass) in self.scores.iter_mut().zip(self.masses[tile..].iter().step_by(tiles)) {
                *score = store(sigmoid(simd, load(simd, score)) * (-weight * mass));
            }
            let factors = cast_slice(&self.scores);
            let out = &mut self.inputs.lanes[tile * width..];
            combine::<_, true>(
                simd,
                Coefficients::rows(factors, members.len(), DRAWS),
                draws,
                out,
                tiles * width,
            );
            let out = &mut self.contexts.lanes[(first_draw + tile * DRAWS) * width..];
            combine::<_, false>(simd, Coefficients::columns(factors, DRAWS, DRAWS), &members, out, width);
        }
    }
}
