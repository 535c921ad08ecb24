//! Scores an embedding: node classification, link prediction and clustering.

mod boosting;
pub mod classify;
pub mod cluster;
pub mod links;
pub mod logistic;
mod metric;
mod nearest;
pub mod probabilities;
pub mod stats;

use ndarray::{Array2, ArrayView2};

pub use metric::{Measure, Metric};

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");

/// A copy of some rows. `ndarray`'s own `select` is many times slower.
fn select_rows(matrix: ArrayView2<f32>, rows: impl ExactSizeIterator<Item = u32>) -> Array2<f32> {
    let mut selected = Array2::zeros((rows.len(), matrix.ncols()));
    selected
        .rows_mut()
        .into_iter()
        .zip(rows)
        .for_each(|(mut copy, row)| copy.assign(&matrix.row(row as usize)));
    selected
}
