//! Scores an embedding: node classification, link prediction and clustering.

mod boosting;
pub mod classify;
pub mod cluster;
pub mod links;
pub mod logistic;
mod metric;
pub mod probabilities;
pub mod stats;

pub use metric::{Measure, Metric};

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
