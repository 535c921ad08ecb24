//! Graphs with named nodes, their labels, and the files and generators they come from.

mod build;
mod components;
pub mod generate;
mod graph;
mod labels;
mod names;
pub mod read;
mod triangles;

pub use build::{EdgeList, Merges};
pub use components::{Components, UnionFind};
pub use graph::Graph;
pub use labels::{JoinedLabels, Labels};
pub use names::Names;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
