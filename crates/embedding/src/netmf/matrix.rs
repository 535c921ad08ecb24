//! The entries of M, at 16 bits each.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_numeric::{LANES, Lanes, Rows, vectorised};

use crate::arranged::Arranged;

/// An entry is stored as a whole number of these.
const UNIT: f32 = 1.0 / 1024.0;
/// Up to this many nodes, blocks of columns are computed side by side, each near one core's cache.
const MAX_SIDE_BY_SIDE: usize = 200_000;
/// Above this many, the tables of a block are narrow, to save memory.
const MAX_WIDE: usize = 3_000_000;
const CELLS_PER_TASK: usize = 1 << 16;

/// M, with a row for each place that is in a group, and a column for each group.
pub(super) struct Matrix {
    /// The rows of `width` columns each.
    blocks: Vec<Vec<u16>>,
    width: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Matrix {
    pub fn new(graph: &Arranged, groups: &[Range<usize>], window: usize, shift: f64) -> Result<Self> {
        let volume =
            |places: Range<usize>| graph.strengths[places].iter().map(|&own| f64::from(own)).sum::<f64>();
        let scale = volume(0..graph.len()) / (shift * window as f64);
        let marks: Vec<f32> =
            groups.iter().map(|group| (scale / volume(group.clone())).min(1e25) as f32).collect();
        let rows = groups.last().map_or(0, |last| last.end);
        let width = if graph.len() > MAX_WIDE { LANES } else { 2 * LANES };
        let progress = Progress::start("NetMF", groups.len() * window);
        let tables = || [(); 2].map(|()| Rows::zeros(graph.len(), width));
        let block = |[sum, next]: &mut [Rows; 2], first: usize| {
            let columns = first..groups.len().min(first + width);
            sum.lanes_mut().par_chunks_mut(CELLS_PER_TASK).for_each(|lanes| lanes.fill(Lanes::default()));
            // Horner's rule: P(x + P(x + ...)), where x marks the groups.
            for _ in 0..window {
                for column in columns.clone() {
                    groups[column]
                        .clone()
                        .for_each(|place| sum.values_mut(place)[column - first] += marks[column]);
                }
                graph.step.multiply_add(1.0, sum, 0.0, next);
                std::mem::swap(sum, next);
                progress.advance(columns.len())?;
            }
            Ok(logarithms(&cast_slice(sum.lanes())[..rows * width]))
        };
        let firsts = (0..groups.len()).into_par_iter().step_by(width);
        let sharing = if graph.len() > MAX_SIDE_BY_SIDE { 1 } else { 4 * rayon::current_num_threads() };
        let per_task = (firsts.len() / sharing).max(1);
        let blocks = firsts.with_min_len(per_task).map_init(tables, block).collect::<Result<_>>()?;
        Ok(Self { blocks, width, rows, columns: groups.len() })
    }

    pub fn is_zero(&self) -> bool {
        self.blocks.iter().flatten().all(|&entry| entry == 0)
    }

    /// Some `rows`, as numbers.
    pub fn unpack(&self, rows: &[usize]) -> Rows {
        let mut unpacked = Rows::zeros(rows.len(), self.columns);
        unpacked.par_rows_mut().zip(rows).with_min_len(64).for_each(|(row, place)| {
            let start = place * self.width;
            for (numbers, block) in cast_slice_mut::<_, f32>(row).chunks_mut(self.width).zip(&self.blocks) {
                numbers
                    .iter_mut()
                    .zip(&block[start..])
                    .for_each(|(number, &entry)| *number = f32::from(entry) * UNIT);
            }
        });
        unpacked
    }
}

/// ln max(1, ratio) of each ratio, in [`UNIT`]s.
fn logarithms(ratios: &[f32]) -> Vec<u16> {
    let mut entries = vec![0; ratios.len()];
    entries.par_chunks_mut(CELLS_PER_TASK).zip(ratios.par_chunks(CELLS_PER_TASK)).for_each(|(entries, ratios)| {
        vectorised!(_ => for (entry, ratio) in entries.iter_mut().zip(ratios) {
            // The ratio is 2^power * m, and ln m = 2 atanh((m - 1) / (m + 1)), whose series is short.
            let bits = ratio.max(1.0).to_bits();
            let power = (bits >> 23) as i32 - 127;
            let mantissa = f32::from_bits(bits & 0x7f_ffff | 1f32.to_bits());
            let z = (mantissa - 1.0) / (mantissa + 1.0);
            let ln = power as f32 * std::f32::consts::LN_2 + z * (2.0 + z * z * (2.0 / 3.0 + z * z * 0.4));
            // Adding 2^23 rounds to a whole number, which then is the lowest bits.
            *entry = (ln / UNIT + 8_388_608.0).to_bits() as u16;
        });
    });
    entries
}
