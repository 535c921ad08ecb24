//! The rows of a matrix that a group of walks reads, and its gradients for them.

use std::hint::select_unpredictable;
use std::ops::Range;

use tne_numeric::{Lanes, Rows, prefetch};

const HASH_BITS: u32 = 9;
/// How many rows are requested from memory before they are read.
const LOOKAHEAD: usize = 16;

/// Gradients for some rows of a matrix. A row may occur more than once.
pub(super) struct Changes {
    pub rows: Vec<u32>,
    pub lanes: Vec<Lanes>,
    /// Where each row last stood in a tile, by its hash. A collision only lists a row twice.
    places: [u32; 1 << HASH_BITS],
}

impl Default for Changes {
    fn default() -> Self {
        Self { rows: Vec::new(), lanes: Vec::new(), places: [0; _] }
    }
}

impl Changes {
    /// Adds the `rows` of a tile, and sets `slots` to their positions in it. Repeated rows share one.
    #[inline(always)]
    pub fn add_tile(&mut self, rows: impl Iterator<Item = u32>, slots: &mut [usize]) {
        let (from, mut count) = (self.rows.len(), 0);
        self.rows.resize(from + slots.len(), 0);
        let tile = &mut self.rows[from..];
        for (slot, row) in slots.iter_mut().zip(rows) {
            let place = &mut self.places[(row.wrapping_mul(0x9e37_79b9) >> (32 - HASH_BITS)) as usize];
            // Written without a branch, which would be mispredicted.
            tile[count] = row;
            let earlier = (*place as usize).min(count);
            *slot = select_unpredictable(tile[earlier] == row, earlier, count);
            *place = *slot as u32;
            count += usize::from(*slot == count);
        }
        self.rows.truncate(from + count);
    }

    /// Makes room for the gradients, and returns the rows of `matrix` that they belong to.
    pub fn gather<'m>(&mut self, matrix: &'m Rows) -> Gathered<'m> {
        self.lanes.resize(self.lanes.len().max(self.rows.len() * matrix.width()), Lanes::default());
        Gathered { rows: self.rows.iter().map(|&row| matrix.row(row as usize)).collect(), fetched: 0 }
    }
}

/// Rows that are read in order.
pub(super) struct Gathered<'m> {
    pub rows: Vec<&'m [Lanes]>,
    fetched: usize,
}

impl<'m> Gathered<'m> {
    /// Some rows. The next come from memory while these are worked on.
    #[inline(always)]
    pub fn take(&mut self, span: Range<usize>) -> &[&'m [Lanes]] {
        let end = (span.end + LOOKAHEAD).clamp(self.fetched, self.rows.len());
        self.rows[self.fetched..end].iter().for_each(|row| row.iter().for_each(prefetch));
        self.fetched = end;
        &self.rows[span]
    }
}
