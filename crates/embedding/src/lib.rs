//! Node embeddings. Every method returns a matrix with a row for each node of the graph.

mod anchor;
mod arranged;
mod blend;
mod features;
mod finish;
mod fusion;
mod latent_space;
mod netmf;
mod propagate;
pub mod rolx;
pub mod skipgram;
mod spectral;
mod vectors;

pub use anchor::{Anchor, Anchored};
pub use blend::Blend;
pub use features::{Column, Features};
pub use finish::Finish;
pub use fusion::{Fusion, centroids};
pub use latent_space::{LatentFit, LatentSpace};
pub use netmf::NetMf;
pub use propagate::Propagation;
pub use rolx::Rolx;
pub use skipgram::SkipGram;
pub use spectral::{Spectral, laplacian_eigenpairs};
pub use vectors::Embedding;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
