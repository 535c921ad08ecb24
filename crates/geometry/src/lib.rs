//! What lies near what, among vectors: the nearest neighbours, clusters, and a map of the plane.

pub mod kmeans;
pub mod nearest;
pub mod tsne;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
