//! Products of small matrices whose rows lie anywhere in memory, held in vector registers.
//!
//! The instruction set is chosen at run time and decides only how many results are computed at
//! once. Each result is the same chain of operations on [`LANES`] lanes, so all processors with a
//! fused multiply-add give the same bits.
#![allow(clippy::needless_range_loop, reason = "fixed-size index loops are what unrolls into registers")]

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x16};

pub use fearless_simd::{Level, Simd, dispatch};

use crate::{LANES, Lanes};

/// Runs an expression compiled for this processor, with the instruction set bound to a name.
#[macro_export]
macro_rules! vectorised {
    ($simd:pat => $body:expr) => {
        $crate::kernel::dispatch!($crate::kernel::Level::new(), $simd => $body)
    };
}

/// [`dots`] takes its right-hand rows this many at a time.
pub const COLUMNS: usize = 4;

/// Whether a register holds a whole [`Lanes`], which leaves room for larger tiles.
#[inline(always)]
fn wide<S: Simd>() -> bool {
    S::f32s::LEN >= LANES
}

/// Loads lanes into registers.
#[inline(always)]
pub fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x16<S> {
    lanes.0.simd_into(simd)
}

/// Takes lanes out of registers.
#[inline(always)]
pub fn store<S: Simd>(vector: f32x16<S>) -> Lanes {
    Lanes(vector.into())
}

#[inline(always)]
fn fold_to_four<S: Simd>(vector: f32x16<S>) -> f32x4<S> {
    let (low, high) = vector.split();
    let (low, high) = (low + high).split();
    low + high
}

/// Adds the upper half of each of four vectors to its lower half, twice, and interleaves what is left of them.
#[inline(always)]
fn fold_together<S: Simd, V: SimdFloat<S>>([a, b, c, d]: [V; 4]) -> V {
    let (even, odd) = (a.zip_low(c) + a.zip_high(c), b.zip_low(d) + b.zip_high(d));
    even.zip_low(odd) + even.zip_high(odd)
}

/// The dot product of two rows.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Lanes], b: &[Lanes]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = load(simd, a).mul_add(load(simd, b), sum);
    }
    sum_lanes(sum)
}

/// The sum of a vector's lanes.
#[inline(always)]
pub fn sum_lanes<S: Simd>(vector: f32x16<S>) -> f32 {
    let [w, x, y, z]: [f32; 4] = fold_to_four(vector).into();
    (w + y) + (x + z)
}

/// `target += factor * source`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, target: &mut [Lanes], factor: f32, source: &[Lanes]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target = store(load(simd, source).mul_add(f32x16::splat(simd, factor), load(simd, target)));
    }
}

/// `out[i * stride + j] = left[i] . right[j]`, with `stride` the length of `right` rounded up to
/// [`COLUMNS`]. The padding repeats the last column.
#[inline(always)]
pub fn dots<S: Simd>(simd: S, left: &[&[Lanes]], right: &[&[Lanes]], out: &mut [f32]) {
    let stride = right.len().next_multiple_of(COLUMNS);
    for column in (0..right.len()).step_by(COLUMNS) {
        let mut columns = [right[column]; COLUMNS];
        for j in 1..COLUMNS {
            columns[j] = right[(column + j).min(right.len() - 1)];
        }
        let mut row = 0;
        while row < left.len() {
            let (rows, out) = (&left[row..], &mut out[row * stride + column..]);
            row += match rows.len() {
                4.. if wide::<S>() => dot_tile::<S, 4>(simd, rows, columns, out, stride),
                3 if wide::<S>() => dot_tile::<S, 3>(simd, rows, columns, out, stride),
                2 if wide::<S>() => dot_tile::<S, 2>(simd, rows, columns, out, stride),
                _ => dot_tile::<S, 1>(simd, rows, columns, out, stride),
            };
        }
    }
}

#[inline(always)]
fn dot_tile<S: Simd, const R: usize>(
    simd: S,
    left: &[&[Lanes]],
    mut right: [&[Lanes]; COLUMNS],
    out: &mut [f32],
    stride: usize,
) -> usize {
    // Cutting every row to one length lifts the bounds checks out of the loop.
    let width = right[0].len();
    let mut rows = [right[0]; R];
    for i in 0..R {
        rows[i] = &left[i][..width];
    }
    for j in 0..COLUMNS {
        right[j] = &right[j][..width];
    }
    let mut sums = [[f32x16::splat(simd, 0.0); COLUMNS]; R];
    for lane in 0..width {
        for i in 0..R {
            let row = load(simd, &rows[i][lane]);
            for j in 0..COLUMNS {
                sums[i][j] = row.mul_add(load(simd, &right[j][lane]), sums[i][j]);
            }
        }
    }
    if R == 1 {
        let [a, b, c, d] = sums[0];
        fold_together([fold_to_four(a), fold_to_four(b), fold_to_four(c), fold_to_four(d)])
            .store_slice(&mut out[..COLUMNS]);
        return R;
    }
    // The same order of additions, in whole registers.
    let mut columns = sums[0];
    for j in 0..COLUMNS {
        columns[j] = fold_together([sums[0][j], sums[1 % R][j], sums[2 % R][j], sums[3 % R][j]]);
    }
    let totals = store(fold_together(columns)).0;
    for i in 0..R {
        out[i * stride..][..COLUMNS].copy_from_slice(&totals[i * COLUMNS..][..COLUMNS]);
    }
    R
}

/// The coefficients of [`combine`]: entry (i, j) is `values[i * row_step + j * column_step]`.
#[derive(Clone, Copy)]
pub struct Coefficients<'a> {
    values: &'a [f32],
    rows: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> Coefficients<'a> {
    /// The first `rows` rows of a row-major table.
    #[inline(always)]
    pub fn rows(values: &'a [f32], rows: usize, stride: usize) -> Self {
        Self { values, rows, row_step: stride, column_step: 1 }
    }

    /// The first `columns` columns of a row-major table, as rows.
    #[inline(always)]
    pub fn columns(values: &'a [f32], columns: usize, stride: usize) -> Self {
        Self { values, rows: columns, row_step: 1, column_step: stride }
    }
}

/// `out[i] = sum over j of coefficients(i, j) * sources[j]`, added to `out[i]` if `ADD`.
/// Row `i` of the output starts at `i * out_step`. `sources` must not be empty.
#[inline(always)]
pub fn combine<S: Simd, const ADD: bool>(
    simd: S,
    coefficients: Coefficients,
    sources: &[&[Lanes]],
    out: &mut [Lanes],
    out_step: usize,
) {
    let mut row = 0;
    while row < coefficients.rows {
        let rest =
            Coefficients { values: &coefficients.values[row * coefficients.row_step..], ..coefficients };
        let out = &mut out[row * out_step..];
        row += match coefficients.rows - row {
            4.. if wide::<S>() => combine_rows::<S, ADD, 4>(simd, rest, sources, out, out_step),
            3 if wide::<S>() => combine_rows::<S, ADD, 3>(simd, rest, sources, out, out_step),
            2.. => combine_rows::<S, ADD, 2>(simd, rest, sources, out, out_step),
            _ => combine_rows::<S, ADD, 1>(simd, rest, sources, out, out_step),
        };
    }
}

#[inline(always)]
fn combine_rows<S: Simd, const ADD: bool, const R: usize>(
    simd: S,
    by: Coefficients,
    sources: &[&[Lanes]],
    out: &mut [Lanes],
    step: usize,
) -> usize {
    let (mut lane, width) = (0, sources[0].len());
    while lane < width {
        lane += match width - lane {
            5 if wide::<S>() => combine_tile::<S, ADD, R, 5>(simd, by, sources, lane, out, step),
            4.. if wide::<S>() || R == 1 => combine_tile::<S, ADD, R, 4>(simd, by, sources, lane, out, step),
            2.. => combine_tile::<S, ADD, R, 2>(simd, by, sources, lane, out, step),
            _ => combine_tile::<S, ADD, R, 1>(simd, by, sources, lane, out, step),
        };
    }
    R
}

#[inline(always)]
fn combine_tile<S: Simd, const ADD: bool, const R: usize, const W: usize>(
    simd: S,
    by: Coefficients,
    sources: &[&[Lanes]],
    lane: usize,
    out: &mut [Lanes],
    step: usize,
) -> usize {
    let mut sums = [[f32x16::splat(simd, 0.0); W]; R];
    if ADD {
        for i in 0..R {
            let row = &out[i * step + lane..][..W];
            for w in 0..W {
                sums[i][w] = load(simd, &row[w]);
            }
        }
    }
    let mut factors = [by.values; R];
    let reach = (sources.len() - 1) * by.column_step + 1;
    for i in 0..R {
        factors[i] = &by.values[i * by.row_step..][..reach];
    }
    for (j, source) in sources.iter().enumerate() {
        let source = &source[lane..lane + W];
        for i in 0..R {
            let factor = f32x16::splat(simd, factors[i][j * by.column_step]);
            for w in 0..W {
                sums[i][w] = load(simd, &source[w]).mul_add(factor, sums[i][w]);
            }
        }
    }
    for i in 0..R {
        let row = &mut out[i * step + lane..][..W];
        for w in 0..W {
            row[w] = store(sums[i][w]);
        }
    }
    W
}

/// e^x to single precision, with x held within ±60 so that products stay normal numbers.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-60.0).min(60.0);
    let power = (x * std::f32::consts::LOG2_E).round_ties_even();
    let rest = power.mul_add(-std::f32::consts::LN_2, x);
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    let exponent: i32x16<S> = (power.to_int::<i32x16<S>>() + 127) << 23;
    series * exponent.bitcast::<f32x16<S>>()
}

/// ln x to single precision, for a positive normal x.
#[inline(always)]
pub fn ln<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    // x = m * 2^power, with m between the roots of 1/2 and 2.
    let bits = x.bitcast::<i32x16<S>>();
    let power = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m = (bits - (power << 23)).bitcast::<f32x16<S>>();
    let s = (m - 1.0) / (m + 1.0);
    let mut series = f32x16::splat(simd, 2.0 / 7.0);
    for coefficient in [2.0 / 5.0, 2.0 / 3.0, 2.0] {
        series = series.mul_add(s * s, coefficient);
    }
    power.to_float::<f32x16<S>>().mul_add(std::f32::consts::LN_2, series * s)
}

/// The logistic function 1 / (1 + e^-x).
#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    f32x16::splat(simd, 1.0) / (exp(simd, -x) + 1.0)
}
