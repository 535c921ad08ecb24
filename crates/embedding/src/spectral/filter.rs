//! Chebyshev-filtered subspace iteration (Zhou et al. 2006). Unlike Lanczos, it finds every copy of a
//! repeated eigenvalue, and its work is all block products.

use ndarray::{Array1, Axis, s};
use tne_context::{Result, checkpoint};
use tne_numeric::{LANES, Rows, Sparse, dense};

const MAX_DEGREE: f64 = 200.0;
/// A block of this many lanes stays in the caches through all the products of a filter.
const CACHED_LANES: usize = 1 << 17;

/// A block of vectors on its way to the leading eigenvectors of a symmetric matrix S with norm 1.
pub(super) struct Subspace<'a> {
    matrix: &'a Sparse,
    pub basis: Rows,
    /// Each column's Rayleigh quotient theta, from the largest down.
    pub values: Array1<f64>,
    /// Each column's |Sx - theta x|.
    pub residuals: Array1<f64>,
    iterations: usize,
}

impl<'a> Subspace<'a> {
    pub fn new(matrix: &'a Sparse, basis: Rows) -> Self {
        Self { matrix, basis, values: Array1::zeros(0), residuals: Array1::zeros(0), iterations: 0 }
    }

    /// Brings the first `wanted` columns nearer.
    pub fn refine(&mut self, wanted: usize) -> Result<()> {
        // Single precision bounds how far the filter may pull directions apart, the more so while
        // the columns are still mixtures.
        let contrast = [3e2, 3e3, 3e4][self.iterations.min(2)];
        let basis = std::mem::replace(&mut self.basis, Rows::zeros(0, 0));
        let filtered = filter(self.matrix, basis, self.cut(wanted), contrast)?;
        let whitening = dense::whitening(&dense::inner(&filtered, &filtered));
        let projected =
            whitening.t().dot(&dense::inner(&filtered, &self.matrix.times(&filtered))).dot(&whitening);
        self.basis = dense::transform(&filtered, whitening.dot(&dense::eigen(&projected).1).view());
        let image = self.matrix.times(&self.basis);
        let lengths = column_dots(&self.basis, &self.basis);
        self.values = column_dots(&self.basis, &image) / &lengths;
        self.residuals = (column_dots(&image, &image) / &lengths - self.values.pow2())
            .mapv(|square| square.max(0.0).sqrt());
        self.iterations += 1;
        Ok(())
    }

    /// The eigenvalue below which the filter damps.
    fn cut(&self, wanted: usize) -> f64 {
        let Some(&lowest) = self.values.last() else { return 0.0 };
        // The margin keeps the filter working when the block ends in copies of a wanted eigenvalue.
        let last_wanted = self.values[wanted - 1];
        lowest.min(last_wanted - 0.01 * (1.0 - last_wanted)).max(-0.99)
    }

    /// The Laplacian's eigenvalues and eigenvectors for the columns 1 to `count`.
    pub fn pairs(&self, count: usize) -> super::Eigenpairs {
        let values = self.values.slice(s![1..=count]).iter().map(|value| 1.0 - value).collect();
        (values, self.basis.view().slice(s![.., 1..=count]).to_owned())
    }
}

/// A Chebyshev polynomial of the matrix, small on -1..`cut`, times `x`.
fn filter(matrix: &Sparse, mut x: Rows, cut: f64, contrast: f64) -> Result<Rows> {
    let (centre, radius) = ((cut - 1.0) / 2.0, (cut + 1.0) / 2.0);
    let degree =
        (contrast.acosh() / ((1.0 - centre) / radius).max(1.0).acosh()).clamp(1.0, MAX_DEGREE) as usize;
    let shifted =
        |(row, i): (&[(u32, f32)], u32)| row.iter().copied().chain([(i, -centre as f32)]).collect::<Vec<_>>();
    let shifted = Sparse(matrix.0.iter().zip(0..).map(shifted).collect());
    let together = (CACHED_LANES / x.count()).max(2) * LANES;
    for mut columns in x.view_mut().axis_chunks_iter_mut(Axis(1), together) {
        let mut before = Rows::from_array(columns.view());
        let mut current = Rows::zeros(before.count(), before.dim());
        shifted.multiply_add(1.0 / radius as f32, &before, 0.0, &mut current);
        for _ in 1..degree {
            checkpoint()?;
            shifted.multiply_add(2.0 / radius as f32, &current, -1.0, &mut before);
            (before, current) = (current, before);
        }
        columns.assign(&current.view());
    }
    Ok(x)
}

fn column_dots(a: &Rows, b: &Rows) -> Array1<f64> {
    let mut sums = vec![0.0; a.dim()];
    for row in 0..a.count() {
        let pairs = a.values(row).iter().zip(b.values(row));
        sums.iter_mut().zip(pairs).for_each(|(sum, (&a, &b))| *sum += f64::from(a) * f64::from(b));
    }
    sums.into()
}
