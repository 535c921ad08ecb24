//! Forward-backward. Many walks advance together, so each step is a matrix product.

use bytemuck::cast_slice;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use tne_numeric::kernel::{Coefficients, combine, dot, load, store};
use tne_numeric::{LANES, Lanes, Rows, vectorised};
use tne_samplers::Walks;

/// Probabilities are held above this, since arithmetic on subnormal numbers is very slow.
const TINY: f32 = 1e-15;

/// The weights of the first state and of each transition.
pub(super) struct Chain {
    pub start: Rows,
    pub forward: Rows,
    /// The transpose of `forward`.
    pub backward: Rows,
}

/// Expected counts under the posterior over state sequences.
pub(super) struct Expected {
    /// For each position, the chance of each state.
    pub states: Rows,
    /// The number of transitions from each state to each.
    pub transitions: Rows,
}

impl Chain {
    pub fn new(start: Rows, forward: Rows) -> Self {
        Self { start, backward: Rows::from_array(forward.view().t()), forward }
    }

    /// Forward-backward. `emissions` has a row of state weights for each position of `walks`.
    pub fn expect(&self, walks: &Walks, emissions: &Rows) -> Expected {
        let (k, width) = (self.forward.dim(), self.forward.width());
        let stride = width * LANES;
        // With the longest walks first, those still running at any step are a prefix.
        let mut spans: Vec<_> = (0..walks.len()).map(|walk| walks.span(walk)).collect();
        spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
        let running: Vec<usize> =
            (0..spans[0].len()).map(|t| spans.partition_point(|span| span.len() > t)).collect();
        let (forward, backward): (Vec<_>, Vec<_>) =
            (self.forward.iter().collect(), self.backward.iter().collect());
        let mut alphas: Vec<Rows> = running.iter().map(|&count| Rows::zeros(count, k)).collect();
        let (mut inverse_sums, mut ones) = (vec![0.0; walks.items().len()], Rows::zeros(1, k));
        ones.values_mut(0).fill(1.0);
        let (mut betas, mut ahead) = (Rows::zeros(spans.len(), k), Rows::zeros(spans.len(), k));
        betas.view_mut().fill(1.0);
        let mut expected =
            Expected { states: Rows::zeros(walks.items().len(), k), transitions: Rows::zeros(k, k) };

        vectorised!(simd => {
            for (t, &count) in running.iter().enumerate() {
                match &mut alphas[..=t] {
                    [.., before, alpha] => {
                        let by = Coefficients::rows(cast_slice(before.lanes()), count, stride);
                        combine::<_, false>(simd, by, &forward, alpha.lanes_mut(), width);
                    }
                    first => (0..count).for_each(|walk| first[0].row_mut(walk).copy_from_slice(self.start.row(0))),
                }
                for (walk, span) in spans[..count].iter().enumerate() {
                    let (alpha, emission) = (alphas[t].row_mut(walk), emissions.row(span.start + t));
                    inverse_sums[span.start + t] = 1.0 / dot(simd, alpha, emission).max(1e-35);
                    for (alpha, emission) in alpha.iter_mut().zip(emission) {
                        let scaled = load(simd, emission) * inverse_sums[span.start + t];
                        *alpha = store((load(simd, alpha) * scaled).max(TINY));
                    }
                }
            }
            for (t, &count) in running.iter().enumerate().rev() {
                for (walk, span) in spans[..count].iter().enumerate() {
                    let position = span.start + t;
                    multiply(simd, expected.states.row_mut(position), alphas[t].row(walk), betas.row(walk), 1.0);
                    multiply(simd, ahead.row_mut(walk), emissions.row(position), betas.row(walk), inverse_sums[position]);
                }
                if t > 0 {
                    let by = Coefficients::columns(cast_slice(alphas[t - 1].lanes()), k, stride);
                    let sources: Vec<_> = ahead.iter().take(count).collect();
                    combine::<_, true>(simd, by, &sources, expected.transitions.lanes_mut(), width);
                    let by = Coefficients::rows(cast_slice(ahead.lanes()), count, stride);
                    combine::<_, false>(simd, by, &backward, betas.lanes_mut(), width);
                }
            }
            for (count, weight) in expected.transitions.lanes_mut().iter_mut().zip(self.forward.lanes()) {
                *count = store(load(simd, count) * load(simd, weight));
            }
        });
        expected
    }
}

/// `out = a * b * factor`, element by element.
#[inline(always)]
pub(super) fn multiply<S: Simd>(simd: S, out: &mut [Lanes], a: &[Lanes], b: &[Lanes], factor: f32) {
    for (out, (a, b)) in out.iter_mut().zip(a.iter().zip(b)) {
        *out = store((load(simd, a) * f32x16::splat(simd, factor) * load(simd, b)).max(TINY));
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use tne_numeric::Seed;

    use super::super::viterbi::Viterbi;
    use super::*;

    const K: usize = 3;

    fn positive(rows: usize, seed: u64) -> Rows {
        let mut matrix = Rows::uniform(rows, K, 0.45, Seed::new(seed));
        matrix.view_mut().mapv_inplace(|x| x + 0.5);
        matrix
    }

    /// Every state sequence of `walk` with its weight.
    fn paths(chain: &Chain, emissions: &Rows, walk: &[u32]) -> Vec<(Vec<usize>, f32)> {
        let weigh = |path: Vec<usize>| {
            let moves: f32 = path.array_windows().map(|&[from, to]| chain.forward.values(from)[to]).product();
            let emitted: f32 =
                walk.iter().zip(&path).map(|(&v, &k)| emissions.values(v as usize)[k]).product();
            let weight = chain.start.values(0)[path[0]] * moves * emitted;
            (path, weight)
        };
        walk.iter().map(|_| 0..K).multi_cartesian_product().map(weigh).collect()
    }

    #[test]
    fn forward_backward_and_viterbi_match_enumeration() {
        // Position i holds node i, so one table serves as emissions by node and by position.
        let walks = Walks::from_lengths([2, 5, 1, 4], (0..12).collect());
        for seed in 0..10 {
            let (chain, emissions) =
                (Chain::new(positive(1, seed), positive(K, seed + 100)), positive(12, seed + 200));
            let (mut states, mut transitions, mut best) = (Rows::zeros(12, K), Rows::zeros(K, K), Vec::new());
            for walk in walks.iter() {
                let paths = paths(&chain, &emissions, walk);
                let total: f32 = paths.iter().map(|(_, weight)| weight).sum();
                for (path, weight) in &paths {
                    walk.iter()
                        .zip(path)
                        .for_each(|(&v, &k)| states.values_mut(v as usize)[k] += weight / total);
                    path.array_windows()
                        .for_each(|&[from, to]| transitions.values_mut(from)[to] += weight / total);
                }
                best.extend(
                    paths.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0.iter().map(|&k| k as u16),
                );
            }
            let expected = chain.expect(&walks, &emissions);
            assert!((&expected.states.view() - &states.view()).iter().all(|x| x.abs() < 1e-4));
            assert!((&expected.transitions.view() - &transitions.view()).iter().all(|x| x.abs() < 1e-4));
            assert_eq!(Viterbi::new(&chain).decode(&walks, &emissions), best);
        }
    }

    /// Lemma 3.1 of the paper. Under LDA with fixed theta and phi, positions are independent with
    /// odds theta_k * phi_vk, and so must they be under the HMM.
    #[test]
    fn a_chain_whose_rows_all_equal_theta_is_lda() {
        let (theta, phi) = (positive(1, 1), positive(4, 2));
        let chain = Chain::new(theta.clone(), Rows::from_array(theta.view().broadcast((K, K)).unwrap()));
        let walks = Walks::from_lengths([4], (0..4).collect());
        let lda = &phi.view() * &theta.view();
        for (path, weight) in paths(&chain, &phi, &walks[0]) {
            let independent: f32 = path.iter().enumerate().map(|(v, &k)| lda[(v, k)]).product();
            assert!((weight / independent - 1.0).abs() < 1e-5);
        }
        let states = chain.expect(&walks, &phi).states;
        for ((v, k), odds) in lda.indexed_iter() {
            assert!((states.values(v)[k] - odds / lda.row(v).sum()).abs() < 1e-5);
        }
    }
}
