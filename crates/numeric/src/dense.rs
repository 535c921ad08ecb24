//! Linear algebra on tall matrices, in parallel over fixed blocks of rows.

use bytemuck::cast_slice;
use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use crate::kernel::{Coefficients, combine};
use crate::{LANES, Lanes, Rows, vectorised};

/// Rows of the right factor that one pass of a product keeps in the nearest caches.
const DEPTH: usize = 64;
const ROWS_PER_TASK: usize = 512;

/// A matrix of zeros, cleared by all threads.
pub fn zeros(rows: usize, columns: usize) -> Array2<f32> {
    let mut cells = crate::hints::huge_vec(rows * columns);
    cells.par_extend(rayon::iter::repeat_n(0.0, rows * columns));
    Array2::from_shape_vec((rows, columns), cells).expect("the shape fits the storage")
}

/// A copy of some rows. `ndarray`'s own `select` is many times slower.
pub fn select_rows(matrix: ArrayView2<f32>, rows: impl ExactSizeIterator<Item = u32>) -> Array2<f32> {
    let mut selected = Array2::zeros((rows.len(), matrix.ncols()));
    selected
        .rows_mut()
        .into_iter()
        .zip(rows)
        .for_each(|(mut copy, row)| copy.assign(&matrix.row(row as usize)));
    selected
}

/// `a * b`.
pub fn product(a: &Rows, b: &Rows) -> Rows {
    let mut out = Rows::zeros(a.count(), b.dim());
    let sources: Vec<_> = b.iter().collect();
    let tasks =
        out.lanes_mut().par_chunks_mut(b.width() * DEPTH).zip(a.lanes().par_chunks(a.width() * DEPTH));
    tasks.for_each(|(out, rows)| add_product(rows, a.width(), &sources, out));
    out
}

/// Adds `rows`, of `width` lanes each, times the matrix of `sources` to `out`.
fn add_product(rows: &[Lanes], width: usize, sources: &[&[Lanes]], out: &mut [Lanes]) {
    for (pass, sources) in sources.chunks(2 * DEPTH).enumerate() {
        let by = Coefficients::rows(&cast_slice(rows)[pass * 2 * DEPTH..], rows.len() / width, width * LANES);
        vectorised!(simd => combine::<_, true>(simd, by, sources, out, sources[0].len()));
    }
}

/// `a = a * b` for a small, square `b` in double precision.
pub fn transform_in_place(a: &mut Rows, b: ArrayView2<f64>) {
    let b = Rows::from_array(b.mapv(|x| x as f32).view());
    let sources: Vec<_> = b.iter().collect();
    a.lanes_mut().par_chunks_mut(b.width() * DEPTH).for_each(|rows| {
        let before = rows.to_vec();
        rows.fill(Lanes::default());
        add_product(&before, b.width(), &sources, rows);
    });
}

/// `a' * b`, for matrices with the same number of rows. Blocks are summed in double precision.
pub fn inner(a: &Rows, b: &Rows) -> Array2<f64> {
    let block = |first: usize| {
        let mut sum = Rows::zeros(a.dim(), b.dim());
        for start in (first..a.count().min(first + ROWS_PER_TASK)).step_by(DEPTH) {
            let sources: Vec<&[Lanes]> = (start..a.count().min(start + DEPTH)).map(|i| b.row(i)).collect();
            let by = Coefficients::columns(
                cast_slice(&a.lanes()[start * a.width()..]),
                a.dim(),
                a.width() * LANES,
            );
            vectorised!(simd => combine::<_, true>(simd, by, &sources, sum.lanes_mut(), b.width()));
        }
        sum
    };
    let mut total = Array2::zeros((a.dim(), b.dim()));
    let starts: Vec<usize> = (0..a.count()).step_by(ROWS_PER_TASK).collect();
    for wave in starts.chunks(32) {
        for sum in wave.par_iter().map(|&first| block(first)).collect::<Vec<_>>() {
            total.zip_mut_with(&sum.view(), |total, &part| *total += f64::from(part));
        }
    }
    total
}

/// `a * b` for a small `b` in double precision.
pub fn transform(a: &Rows, b: ArrayView2<f64>) -> Rows {
    product(a, &Rows::from_array(b.mapv(|x| x as f32).view()))
}

fn to_nalgebra(matrix: &Array2<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| 0.5 * (matrix[(i, j)] + matrix[(j, i)]))
}

/// The eigenvalues of a symmetric matrix from the largest down, and its eigenvectors as columns.
pub fn eigen(matrix: &Array2<f64>) -> (Array1<f64>, Array2<f64>) {
    let solved = to_nalgebra(matrix).symmetric_eigen();
    let mut order: Vec<usize> = (0..matrix.nrows()).collect();
    order.sort_by(|&a, &b| solved.eigenvalues[b].total_cmp(&solved.eigenvalues[a]));
    let vectors = Array2::from_shape_fn(matrix.dim(), |(i, j)| solved.eigenvectors[(i, order[j])]);
    (order.iter().map(|&j| solved.eigenvalues[j]).collect(), vectors)
}

/// An upper triangular `W` with `W' * gram * W = I`, for a positive semi-definite `gram`.
/// The diagonal is raised just enough for rounding not to make the matrix indefinite.
pub fn whitening(gram: &Array2<f64>) -> Array2<f64> {
    let size = gram.nrows();
    let inverse = (0..12).find_map(|attempt| {
        let mut raised = Array2::from_shape_fn((size, size), |(i, j)| 0.5 * (gram[(i, j)] + gram[(j, i)]));
        raised.diag_mut().mapv_inplace(|entry| entry + 1e-7 * 10f64.powi(attempt) * entry + 1e-30);
        invert_cholesky_factor(raised.as_slice_mut()?, size).then_some(raised)
    });
    let inverse = inverse.expect("a finite Gram matrix with a dominant diagonal is positive definite");
    Array2::from_shape_fn((size, size), |(i, j)| if i <= j { inverse[(j, i)] } else { 0.0 })
}

/// Puts the inverse of L, where L L' is the symmetric `matrix`, into its lower triangle, unless it is indefinite.
///
/// Elimination turns the upper triangle into L', and the same steps turn the identity into the inverse.
/// They take rows at a time in vector registers, as nalgebra's don't.
fn invert_cholesky_factor(matrix: &mut [f64], size: usize) -> bool {
    vectorised!(_ => {
        for pivot in 0..size {
            let (row, below) = matrix[pivot * size..].split_at_mut(size);
            if row[pivot].is_nan() || row[pivot] <= 0.0 {
                return false;
            }
            let scale = row[pivot].sqrt().recip();
            row[pivot] = 1.0;
            row.iter_mut().for_each(|entry| *entry *= scale);
            for (other, index) in below.chunks_exact_mut(size).zip(pivot + 1..) {
                let factor = row[index];
                other[pivot] = 0.0;
                for part in [0..pivot + 1, index..size] {
                    other[part.clone()].iter_mut().zip(&row[part]).for_each(|(entry, by)| *entry -= factor * by);
                }
            }
        }
        true
    })
}

/// Makes the columns orthonormal, as far as one Cholesky pass can.
pub fn orthonormalise(a: &mut Rows) {
    transform_in_place(a, whitening(&inner(a, a)).view());
}

/// Subtracts each column's mean, and returns the means.
pub fn centre(mut matrix: ArrayViewMut2<f32>) -> Array1<f32> {
    let sum = |rows: ArrayView2<f32>| {
        let mut sums = Array1::<f64>::zeros(rows.ncols());
        rows.rows().into_iter().for_each(|row| sums.zip_mut_with(&row, |sum, &x| *sum += f64::from(x)));
        sums
    };
    let parts: Vec<_> = matrix.axis_chunks_iter(Axis(0), ROWS_PER_TASK).into_par_iter().map(sum).collect();
    let count = matrix.nrows().max(1) as f64;
    let means = parts
        .iter()
        .fold(Array1::<f64>::zeros(matrix.ncols()), |sums, part| sums + part)
        .mapv(|sum| (sum / count) as f32);
    matrix.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK).into_par_iter().for_each(|mut rows| rows -= &means);
    means
}

/// The centred rows of `a` on their first `dim` principal axes.
pub fn principal_components(a: ArrayView2<f32>, dim: usize) -> Array2<f32> {
    let mut centred = Rows::from_array(a);
    centre(centred.view_mut());
    let (_, axes) = eigen(&inner(&centred, &centred));
    transform(&centred, axes.slice(s![.., ..dim.min(a.ncols())])).into_array()
}

/// Scales every row that isn't zero to the given length.
pub fn set_row_lengths(mut matrix: ArrayViewMut2<f32>, length: f32) {
    matrix.axis_iter_mut(Axis(0)).into_par_iter().for_each(|mut row| {
        let norm = row.dot(&row).sqrt();
        if norm > 1e-15 {
            row *= length / norm;
        }
    });
}
