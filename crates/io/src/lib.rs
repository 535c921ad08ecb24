//! Every reader and writer. `docs/files.md` states the rules and the limits.

mod dataset;
pub mod folders;
pub mod formula;
mod lists;
pub mod output;
mod parquet;
pub mod read;
mod sides;
pub mod version;
pub mod write;

pub use dataset::{DataSpec, Dataset, Given, GivenFeatures, Info, Opened};
pub use lists::one_or_many;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
