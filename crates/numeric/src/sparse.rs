//! A sparse matrix that multiplies blocks of vectors.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::kernel::{load, store};
use crate::{Lanes, Ragged, Rows, prefetch, vectorised};

const ROWS_PER_TASK: usize = 128;
/// How many lanes of the dense factor are requested from memory before they are read. With 32, a product
/// on a large graph takes twice as long.
const LOOKAHEAD: usize = 256;
/// A dense factor of fewer lanes than this stays in the caches unasked.
const CACHED_LANES: usize = 1 << 15;

/// A matrix as a list of `(column, value)` entries for each row.
#[derive(Debug, Clone, PartialEq)]
pub struct Sparse(pub Ragged<(u32, f32)>);

impl Sparse {
    /// The number of rows.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The transpose of this matrix, which has `columns` columns.
    pub fn transposed(&self, columns: usize) -> Self {
        let rows = self.0.iter().zip(0..);
        let entries = rows.flat_map(|(entries, i)| entries.iter().map(move |&(j, value)| (j, (i, value))));
        Self(Ragged::grouped(columns, entries))
    }

    /// `self * x`.
    pub fn times(&self, x: &Rows) -> Rows {
        let mut out = Rows::zeros(self.size(), x.dim());
        self.multiply_add(1.0, x, 0.0, &mut out);
        out
    }

    /// `out = factor * self * x + keep * out`.
    pub fn multiply_add(&self, factor: f32, x: &Rows, keep: f32, out: &mut Rows) {
        self.multiply(factor, x, keep, false, out);
    }

    /// `x = share * self * x + (1 - share) * x`, for a square matrix. `room` has the shape of `x`.
    pub fn mix(&self, share: f32, x: &mut Rows, room: &mut Rows) {
        self.multiply(share, x, 1.0 - share, true, room);
        std::mem::swap(x, room);
    }

    fn multiply(&self, factor: f32, x: &Rows, keep: f32, keeps_x: bool, out: &mut Rows) {
        let width = x.width();
        out.lanes_mut().par_chunks_mut(width * ROWS_PER_TASK).enumerate().for_each(|(task, rows)| {
            vectorised!(simd => {
                for (row, out) in (task * ROWS_PER_TASK..).zip(rows.chunks_exact_mut(width)) {
                    if keeps_x {
                        out.copy_from_slice(x.row(row));
                    }
                    let mut lane = 0;
                    while lane < width {
                        let part = Part { matrix: self, row, lane, factor, keep };
                        lane += match width - lane {
                            4.. => part.sum::<_, 4>(simd, x, out),
                            2.. => part.sum::<_, 2>(simd, x, out),
                            _ => part.sum::<_, 1>(simd, x, out),
                        };
                    }
                }
            });
        });
    }
}

/// The lanes of one output row that fit in registers together.
struct Part<'a> {
    matrix: &'a Sparse,
    row: usize,
    lane: usize,
    factor: f32,
    keep: f32,
}

impl Part<'_> {
    #[inline(always)]
    fn sum<S: Simd, const W: usize>(&self, simd: S, x: &Rows, out: &mut [Lanes]) -> usize {
        let (entries, span) = (self.matrix.0.items(), self.matrix.0.span(self.row));
        let (lanes, width) = (&x.lanes()[self.lane..], x.width());
        let ahead = match x.lanes().len() > CACHED_LANES {
            true => entries.get(span.start + LOOKAHEAD / W..).unwrap_or_default(),
            false => &[],
        };
        let mut sums = [f32x16::splat(simd, 0.0); W];
        for (index, &(column, value)) in entries[span].iter().enumerate() {
            if let Some(&(column, _)) = ahead.get(index) {
                lanes[column as usize * width..][..W].iter().for_each(prefetch);
            }
            let source = &lanes[column as usize * width..][..W];
            for (sum, source) in sums.iter_mut().zip(source) {
                *sum = load(simd, source).mul_add(value, *sum);
            }
        }
        for (out, sum) in out[self.lane..][..W].iter_mut().zip(sums) {
            *out = store(sum.mul_add(self.factor, load(simd, out) * self.keep));
        }
        W
    }
}
