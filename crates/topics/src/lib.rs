//! Topic models give every position of a walk a topic k, and every topic a distribution P(v|k).

mod bigclam;
mod hmm;
mod lda;
mod modular;
mod modularity;
mod topics;

use tne_context::Result;
use tne_numeric::check;

pub use bigclam::BigClam;
pub use hmm::Hmm;
pub use lda::Lda;
pub use modular::{Leiden, Louvain};
pub use modularity::{community_strength, modularity};
pub use topics::Topics;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");

/// The paper's number of topics.
const DEFAULT_K: usize = 80;

fn check_k(k: usize) -> Result<()> {
    check::within("k", k, 1..=4096)
}
