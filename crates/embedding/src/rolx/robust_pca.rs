//! Robust PCA (Candès et al. 2011): X = L + S with the least |L|_nuclear + |S|_1 / sqrt(max(rows,
//! columns)), by the inexact augmented Lagrangian method (Lin, Chen and Ma 2010).

use ndarray::Array2;
use tne_context::{Result, checkpoint};
use tne_numeric::dense;

const MAX_ITERATIONS: usize = 100;
const TOLERANCE: f64 = 1e-5;
const GROWTH: f64 = 1.5;

/// L.
pub(super) fn low_rank(x: &Array2<f64>) -> Result<Array2<f64>> {
    let sparsity = 1.0 / (x.nrows().max(x.ncols()) as f64).sqrt();
    let mut weight = 1.25 / dense::eigen(&x.t().dot(x)).0[0].sqrt().max(1e-9);
    let (mut low, mut multiplier) = (Array2::zeros(x.dim()), Array2::<f64>::zeros(x.dim()));
    for _ in 0..MAX_ITERATIONS {
        checkpoint()?;
        let target = x + &multiplier / weight;
        let outliers =
            (&target - &low).mapv_into(|x: f64| x.signum() * (x.abs() - sparsity / weight).max(0.0));
        low = shrink_singular_values(&(target - &outliers), 1.0 / weight);
        let gap = x - &low - outliers;
        if gap.pow2().sum() <= TOLERANCE * TOLERANCE * x.pow2().sum() {
            break;
        }
        multiplier.scaled_add(weight, &gap);
        weight *= GROWTH;
    }
    Ok(low)
}

fn shrink_singular_values(x: &Array2<f64>, by: f64) -> Array2<f64> {
    let (squares, axes) = dense::eigen(&x.t().dot(x));
    let kept = squares.mapv(|square| (1.0 - by / square.max(1e-30).sqrt()).max(0.0));
    x.dot(&(&axes * &kept).dot(&axes.t()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sparse_outliers_are_removed_from_a_low_rank_matrix() {
        let clean = Array2::from_shape_fn((80, 40), |(i, j)| (i as f64).sin() * (j as f64 * 0.7).cos());
        let outliers =
            Array2::from_shape_fn(
                (80, 40),
                |(i, j)| if (i * i + 3 * j * j + j) % 41 == 0 { 9.0 } else { 0.0 },
            );
        assert!((low_rank(&(&clean + &outliers)).unwrap() - clean).iter().all(|error| error.abs() < 0.01));
    }
}
