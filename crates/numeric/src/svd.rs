//! The leading singular vectors of a matrix, by randomised subspace iteration (Halko, Martinsson and
//! Tropp 2011).

use ndarray::{Array1, Array2, s};
use tne_context::{Result, checkpoint};

use crate::{LANES, Rows, Seed, Sparse, dense};

/// A matrix that can multiply a block of vectors from either side.
pub trait Operator {
    /// The number of columns.
    fn columns(&self) -> usize;
    /// `self * x`.
    fn times(&self, x: &Rows) -> Rows;
    /// `self' * y`.
    fn transposed_times(&self, y: &Rows) -> Rows;
}

impl Operator for Rows {
    fn columns(&self) -> usize {
        self.dim()
    }

    fn times(&self, x: &Rows) -> Rows {
        dense::product(self, x)
    }

    fn transposed_times(&self, y: &Rows) -> Rows {
        Rows::from_array(dense::inner(self, y).mapv(|x| x as f32).view())
    }
}

/// A sparse matrix and its transpose.
impl Operator for [&Sparse; 2] {
    fn columns(&self) -> usize {
        self[1].size()
    }

    fn times(&self, x: &Rows) -> Rows {
        self[0].times(x)
    }

    fn transposed_times(&self, y: &Rows) -> Rows {
        self[1].times(y)
    }
}

/// What takes a row of a matrix M to its row of U S^power, where U S V' is M with centred columns.
pub struct Axes {
    /// V S^(power - 1).
    directions: Rows,
    /// The mean row times the directions.
    offsets: Array1<f32>,
    /// The root mean square of the coordinates, or 1 if they are all zero.
    pub spread: f32,
}

impl Axes {
    /// The first `dim` axes of `matrix`. Those past its rank are zero.
    pub fn of(matrix: &impl Operator, dim: usize, power: f64, iterations: usize, seed: Seed) -> Result<Self> {
        let block = (dim + 8).next_multiple_of(LANES).min(matrix.columns()).max(1);
        let mut basis = Rows::uniform(matrix.columns(), block, 1.0, seed);
        let centred = |basis: &Rows| {
            let mut image = matrix.times(basis);
            (dense::centre(image.view_mut()), image)
        };
        for _ in 0..iterations {
            checkpoint()?;
            basis = matrix.transposed_times(&centred(&basis).1);
            // Two products square the spread of the singular values, which takes two passes to undo.
            (0..2).for_each(|_| dense::orthonormalise(&mut basis));
        }
        let (means, image) = centred(&basis);
        let (scaled, squares) = principal_turn(&image, dim, power);
        let offsets = means.mapv(f64::from).dot(&scaled).mapv(|offset| offset as f32);
        let spread = (squares / (dim * image.count()) as f64).sqrt() as f32;
        Ok(Self {
            directions: dense::transform(&basis, scaled.view()),
            offsets,
            spread: if spread > 0.0 { spread } else { 1.0 },
        })
    }

    /// The coordinates of some `rows` of the matrix.
    pub fn project(&self, rows: &impl Operator) -> Rows {
        let mut image = rows.times(&self.directions);
        let mut coordinates = image.view_mut();
        coordinates -= &self.offsets;
        image
    }
}

/// What turns `image` = U S V' into the first `dim` columns of U S^power, and their sum of squares.
pub fn principal_turn(image: &Rows, dim: usize, power: f64) -> (Array2<f64>, f64) {
    let (squares, turn) = dense::eigen(&dense::inner(image, image));
    let rank = squares.iter().take(dim).take_while(|&&square| square > 1e-8 * squares[0].max(1e-12)).count();
    let kept = squares.slice(s![..rank]);
    let mut scaled = Array2::zeros((image.dim(), dim));
    scaled.slice_mut(s![.., ..rank]).assign(&(&turn.slice(s![.., ..rank]) * &kept.powf((power - 1.0) / 2.0)));
    (scaled, kept.powf(power).sum())
}
