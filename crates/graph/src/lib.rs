//! Graphs with named nodes, and their labels.
//!
//! Build one from names with [`EdgeList`], from numbers with [`Graph::from_arrays`] or
//! [`Graph::from_csr`], or at random with [`generate::Planted`].

mod arrays;
mod build;
mod components;
mod display_names;
pub mod generate;
mod graph;
mod labels;
mod names;
mod timeline;
mod triangles;
mod weight;

pub use build::{Details, EdgeList, Merges, NodeKey, Rules, SideRule};
pub use components::{Components, UnionFind};
pub use display_names::DisplayNames;
pub use graph::Graph;
pub use labels::{JoinedLabels, Labels};
pub use names::{Names, Sides, is_plain_number};
pub use timeline::Timeline;
pub use weight::Weight;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
