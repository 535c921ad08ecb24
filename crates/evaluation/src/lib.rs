//! Scores an embedding: node classification, link prediction and clustering.

pub mod classify;
pub mod cluster;
pub mod links;
pub mod logistic;
pub mod stats;

use ndarray::{Array2, ArrayView2};

/// Every metric's name, and its spelling for people. Each must be finite, and better when higher.
pub const METRICS: [(&str, &str); 6] = [
    ("micro_f1", "micro-F1"),
    ("macro_f1", "macro-F1"),
    ("auc", "AUC"),
    ("nmi", "NMI"),
    ("ari", "ARI"),
    ("modularity", "modularity"),
];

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
