//! The likeliest states of walks. A state so far behind the leader that none of its transitions can win is
//! passed over, which leaves the result exact.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use tne_numeric::kernel::{dot, load, store};
use tne_numeric::{LANES, Lanes, Rows, vectorised};
use tne_samplers::Walks;

use super::chain::{Chain, multiply};

/// Keeps rounding from ruling out a state that ties with the leader.
const MARGIN: f32 = 0.999;

pub(super) struct Viterbi<'a> {
    chain: &'a Chain,
    /// For each leader, the share of its weight that each state needs for one of its transitions to win.
    needed: Rows,
}

impl<'a> Viterbi<'a> {
    pub fn new(chain: &'a Chain) -> Self {
        let k = chain.forward.dim();
        let mut needed = Rows::zeros(k, k);
        needed.par_rows_mut().enumerate().for_each(|(leader, needed)| {
            needed.fill(Lanes([f32::INFINITY; LANES]));
            vectorised!(simd => for (&own, others) in chain.forward.values(leader).iter().zip(chain.backward.iter()) {
                for (needed, others) in needed.iter_mut().zip(others) {
                    *needed = store(load(simd, needed).min(f32x16::splat(simd, MARGIN * own) / load(simd, others)));
                }
            });
        });
        Self { chain, needed }
    }

    /// The state of each position. `emissions` has a row of state probabilities for each node.
    pub fn decode(&self, walks: &Walks, emissions: &Rows) -> Vec<u16> {
        let k = self.needed.dim();
        let mut states = vec![0; walks.items().len()];
        let mut best = Rows::zeros(walks.iter().map(<[_]>::len).max().unwrap_or(0), k);
        let (mut reach, mut ones) = (Rows::zeros(1, k), Rows::zeros(1, k));
        ones.values_mut(0).fill(1.0);
        vectorised!(simd => for (index, walk) in walks.iter().enumerate() {
            for (t, &node) in walk.iter().enumerate() {
                match t {
                    0 => reach.lanes_mut().copy_from_slice(self.chain.start.row(0)),
                    _ => self.step(simd, best.row(t - 1), ones.row(0), reach.lanes_mut()),
                }
                let scale = 1.0 / dot(simd, reach.row(0), emissions.row(node as usize)).max(1e-35);
                multiply(simd, best.row_mut(t), reach.row(0), emissions.row(node as usize), scale);
            }
            // Finding each predecessor again costs less than storing all of them.
            let mut onward = ones.row(0);
            for (t, state) in states[walks.span(index)].iter_mut().enumerate().rev() {
                *state = largest_product(simd, best.row(t), onward).0 as u16;
                onward = self.chain.backward.row(*state as usize);
            }
        });
        states
    }

    /// Sets `reach` to the weight of the best way into each state, from states with the weights `best`.
    #[inline(always)]
    fn step<S: Simd>(&self, simd: S, best: &[Lanes], ones: &[Lanes], reach: &mut [Lanes]) {
        let (leader, lead) = largest_product(simd, best, ones);
        reach.fill(Lanes::default());
        for (part, (best, needed)) in best.iter().zip(self.needed.row(leader)).enumerate() {
            let mut contenders = load(simd, best).simd_ge(load(simd, needed) * lead).to_bitmask();
            while contenders != 0 {
                let lane = contenders.trailing_zeros() as usize % LANES;
                contenders &= contenders - 1;
                for (reach, weight) in reach.iter_mut().zip(self.chain.forward.row(part * LANES + lane)) {
                    *reach = store(load(simd, reach).max(load(simd, weight) * best.0[lane]));
                }
            }
        }
    }
}

/// The first place where `a * b` is largest, and that product.
#[inline(always)]
fn largest_product<S: Simd>(simd: S, a: &[Lanes], b: &[Lanes]) -> (usize, f32) {
    let mut tops = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        tops = tops.max(load(simd, a) * load(simd, b));
    }
    // The products aren't negative, so their bits have their order, and whole numbers compare in vectors.
    let top = f32::from_bits(store(tops).0.map(f32::to_bits).into_iter().fold(0, u32::max));
    let mut place = 0;
    for (part, (a, b)) in a.iter().zip(b).enumerate().rev() {
        let ties = (load(simd, a) * load(simd, b)).simd_eq(top).to_bitmask();
        place =
            std::hint::select_unpredictable(ties != 0, part * LANES + ties.trailing_zeros() as usize, place);
    }
    (place, top)
}

#[cfg(test)]
mod tests {
    use tne_numeric::Seed;

    use super::*;

    /// Weights over several orders of magnitude, so that most states are passed over.
    fn peaked(rows: usize, k: usize, seed: u64) -> Rows {
        let mut matrix = Rows::uniform(rows, k, 1.0, Seed::new(seed));
        matrix.view_mut().mapv_inplace(|x| x.powi(16) + 1e-3);
        matrix
    }

    #[test]
    fn no_sequence_is_likelier_than_the_decoded_one() {
        let walks = Walks::from_lengths([12], (0..12).collect());
        for (k, seed) in (1..60).step_by(3).zip((0..).step_by(3)) {
            let (chain, emissions) =
                (Chain::new(peaked(1, k, seed), peaked(k, k, seed + 1)), peaked(12, k, seed + 2));
            let weight = |t: usize, from: usize, to: usize| {
                let step = if t == 0 { chain.start.values(0) } else { chain.forward.values(from) };
                f64::from(step[to]) * f64::from(emissions.values(t)[to])
            };
            let best = (0..12).fold(vec![1.0; k], |best, t| {
                let into = |to| (0..k).map(|from| best[from] * weight(t, from, to)).fold(0.0, f64::max);
                (0..k).map(into).collect()
            });
            let states = Viterbi::new(&chain).decode(&walks, &emissions);
            let found: f64 =
                (0..12).map(|t| weight(t, states[t.max(1) - 1].into(), states[t].into())).product();
            assert!(found > 0.9999 * best.into_iter().fold(0.0, f64::max), "{k} states");
        }
    }
}
