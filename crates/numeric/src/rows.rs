//! A matrix laid out for the vector kernels.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};
use rayon::prelude::*;

use crate::{Seed, unit};

/// How many numbers a kernel handles at once, on every instruction set.
pub const LANES: usize = 16;

/// From this size on, a matrix is cleared by all threads.
const PARALLEL_LANES: usize = 1 << 16;

/// One cache line of numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

/// A row-major matrix whose rows are padded with zeros to whole [`Lanes`].
#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    lanes: Vec<Lanes>,
    width: usize,
    dim: usize,
}

impl Rows {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, dim: usize) -> Self {
        let width = dim.div_ceil(LANES).max(1);
        let mut lanes = crate::hints::huge_vec(rows * width);
        match rows * width {
            count @ ..PARALLEL_LANES => lanes.resize(count, Lanes::default()),
            count => lanes.par_extend(rayon::iter::repeat_n(Lanes::default(), count)),
        }
        Self { lanes, width, dim }
    }

    /// A matrix drawn uniformly from `-bound..bound`.
    pub fn uniform(rows: usize, dim: usize, bound: f32, seed: Seed) -> Self {
        let mut matrix = Self::zeros(rows, dim);
        matrix.par_rows_mut().enumerate().for_each(|(index, row)| {
            let mut stream = seed.stream(index);
            cast_slice_mut::<_, f32>(row)[..dim].fill_with(|| (2.0 * unit(&mut stream) - 1.0) * bound);
        });
        matrix
    }

    /// A copy of `array`.
    pub fn from_array(array: ArrayView2<f32>) -> Self {
        let mut matrix = Self::zeros(array.nrows(), array.ncols());
        // Row by row, each is one copy of memory.
        matrix
            .view_mut()
            .rows_mut()
            .into_iter()
            .zip(array.rows())
            .for_each(|(mut copy, row)| copy.assign(&row));
        matrix
    }

    /// The same numbers without padding.
    pub fn into_array(self) -> Array2<f32> {
        crate::dense::select_rows(self.view(), 0..self.count() as u32)
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.lanes.len() / self.width
    }

    /// The number of columns.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The number of [`Lanes`] in a row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    /// A padded row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Lanes] {
        &self.lanes[row * self.width..][..self.width]
    }

    /// A padded row, to write.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Lanes] {
        &mut self.lanes[row * self.width..][..self.width]
    }

    /// A row's numbers.
    #[inline(always)]
    pub fn values(&self, row: usize) -> &[f32] {
        &cast_slice(self.row(row))[..self.dim]
    }

    /// A row's numbers, to write.
    #[inline(always)]
    pub fn values_mut(&mut self, row: usize) -> &mut [f32] {
        let dim = self.dim;
        &mut cast_slice_mut(self.row_mut(row))[..dim]
    }

    /// The padded rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Lanes]> {
        self.lanes.chunks_exact(self.width)
    }

    /// All rows, end to end.
    pub fn lanes(&self) -> &[Lanes] {
        &self.lanes
    }

    /// All rows, end to end, to write.
    pub fn lanes_mut(&mut self) -> &mut [Lanes] {
        &mut self.lanes
    }

    /// The padded rows, to write in parallel.
    pub fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [Lanes]> {
        self.lanes.par_chunks_exact_mut(self.width)
    }

    /// The matrix as `ndarray` sees it.
    pub fn view(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape(self.shape(), cast_slice(&self.lanes)).expect("the shape fits the storage")
    }

    /// The matrix as `ndarray` sees it, to write.
    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, f32> {
        ArrayViewMut2::from_shape(self.shape(), cast_slice_mut(&mut self.lanes))
            .expect("the shape fits the storage")
    }

    fn shape(&self) -> ndarray::StrideShape<ndarray::Ix2> {
        // ndarray wants no step to leave the storage, even if there is no row to take it in.
        let is_filled = usize::from(!self.lanes.is_empty());
        (self.count(), self.dim).strides((is_filled * self.width * LANES, is_filled))
    }
}
