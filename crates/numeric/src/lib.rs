//! What the algorithm crates share: seeded streams, vector kernels, linear algebra and checks.
//!
//! Every sum here has a fixed order, so no result depends on the number of threads.

mod alias;
mod auto;
pub mod check;
pub mod dense;
mod hints;
pub mod kernel;
mod ragged;
mod rows;
mod seed;
mod sparse;
pub mod svd;

pub use alias::{Alias, Stratified};
pub use auto::Auto;
pub use hints::prefetch;
pub use ragged::Ragged;
pub use rows::{LANES, Lanes, Rows};
pub use seed::{Seed, Stream, below, unit};
pub use sparse::Sparse;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
