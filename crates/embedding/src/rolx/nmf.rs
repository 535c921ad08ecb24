//! Non-negative matrix factorisation X = W H by hierarchical alternating least squares (Cichocki
//! and Phan 2009). W starts at zero, so equal rows of X get equal rows of W.

use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use tne_numeric::{Rows, Seed};

const ITERATIONS: usize = 60;
const MAX_ROLES: usize = 8;
/// The roles are learnt from at most this many nodes.
const SAMPLE: usize = 5000;
/// What one number of a factor costs in the description length.
const BITS: f64 = 4.0;

/// W, with the given number of roles or the one that describes `x` in the fewest bits.
pub(super) fn roles(x: &Array2<f64>, count: Option<usize>, seed: Seed) -> Array2<f64> {
    let sample = x.slice(s![..;x.nrows().div_ceil(SAMPLE), ..]);
    let counts = count.map_or(2.min(x.ncols())..=MAX_ROLES.min(x.ncols()), |count| count..=count);
    let fits = counts.into_par_iter().map(|count| {
        let (w, h) = factorise(sample, count, seed);
        let variance = (&sample - &w.dot(&h.t())).pow2().sum() / sample.len() as f64;
        let bits = BITS * (w.len() + h.len()) as f64 + 0.5 * sample.len() as f64 * variance.max(1e-6).log2();
        (bits, h)
    });
    let fits: Vec<_> = fits.collect();
    let (_, mut h) =
        fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a number of roles was tried");
    // With definitions of unit length, a node's strengths in different roles can be compared.
    h /= &h.pow2().sum_axis(Axis(0)).mapv(|squared| squared.sqrt().max(1e-12));
    let mut w = Array2::zeros((x.nrows(), h.ncols()));
    improve(&mut w, x.view(), &h, ITERATIONS);
    w
}

/// W and the transpose of H.
fn factorise(x: ArrayView2<f64>, count: usize, seed: Seed) -> (Array2<f64>, Array2<f64>) {
    let mut w = Array2::zeros((x.nrows(), count));
    let mut h = Rows::uniform(x.ncols(), count, 1.0, seed.derive("nmf")).view().mapv(|x| f64::from(x * x));
    for _ in 0..ITERATIONS {
        improve(&mut w, x, &h, 2);
        improve(&mut h, x.t(), &w, 4);
    }
    (w, h)
}

/// Sweeps of coordinate descent on |x - factor * other'|^2, keeping `factor` non-negative.
fn improve(factor: &mut Array2<f64>, x: ArrayView2<f64>, other: &Array2<f64>, sweeps: usize) {
    let (targets, gram) = (x.dot(other), other.t().dot(other));
    let mut by_role = factor.t().as_standard_layout().into_owned();
    for role in (0..sweeps).flat_map(|_| 0..gram.nrows()).filter(|&role| gram[(role, role)] > 1e-12) {
        let mut rest = targets.column(role).to_owned();
        (0..gram.nrows())
            .filter(|&j| j != role)
            .for_each(|j| rest.scaled_add(-gram[(role, j)], &by_role.row(j)));
        by_role.row_mut(role).assign(&rest.mapv_into(|x| (x / gram[(role, role)]).max(0.0)));
    }
    factor.assign(&by_role.t());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_description_length_finds_the_planted_number_of_roles() {
        let x = Array2::from_shape_fn(
            (300, 24),
            |(i, j)| if i % 3 == j % 3 { 1.0 + (i % 7) as f64 } else { 0.0 },
        );
        let w = roles(&x, None, Seed::new(0));
        assert_eq!(w.ncols(), 3);
        assert!(w.rows().into_iter().all(|row| row.iter().filter(|&&x| x > 1e-3).count() == 1));
    }
}
