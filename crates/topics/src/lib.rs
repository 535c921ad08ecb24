//! Topic models give every position of a walk a topic k, and every topic a distribution P(v|k).
//!
//! A new model is a file that returns [`Topics`], and a variant of [`TopicModel`].

mod bigclam;
mod hmm;
mod lda;
mod louvain;
mod modularity;
mod topics;

use serde::{Deserialize, Serialize};
use tne_graph::Graph;
use tne_numeric::{Error, Result, Seed, check};
use tne_samplers::Corpus;

pub use bigclam::BigClam;
pub use hmm::Hmm;
pub use lda::Lda;
pub use louvain::Louvain;
pub use modularity::{community_strength, modularity};
pub use topics::Topics;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");

/// The paper's number of topics.
const DEFAULT_K: usize = 80;

fn check_k(k: usize) -> Result<()> {
    check::within("k", k, 1..=4096)
}

/// A topic model with its parameters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "topics", rename_all = "lowercase")]
pub enum TopicModel {
    /// Latent Dirichlet allocation on the walks.
    Lda(Lda),
    /// A hidden Markov model of the walks.
    Hmm(Hmm),
    /// Overlapping communities of the graph.
    BigClam(BigClam),
    /// Disjoint communities of the graph.
    Louvain(Louvain),
}

impl TopicModel {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Lda(model) => model.check(),
            Self::Hmm(model) => model.check(),
            Self::BigClam(model) => model.check(),
            Self::Louvain(model) => model.check(),
        }
    }

    /// The columns of the table of nodes by topics that fitting holds in memory, if it needs walks.
    pub fn walk_topics(&self) -> Option<usize> {
        match self {
            Self::Lda(Lda { k, .. }) | Self::Hmm(Hmm { k, .. }) => Some(*k),
            Self::BigClam(_) | Self::Louvain(_) => None,
        }
    }

    /// Whether a node can be a full member of several topics, rather than a mixture of them.
    pub fn overlaps(&self) -> bool {
        match self {
            Self::BigClam(_) => true,
            Self::Lda(_) | Self::Hmm(_) | Self::Louvain(_) => false,
        }
    }

    /// Fits the model. Those with [`Self::walk_topics`] need a `corpus`.
    pub fn fit(&self, graph: &Graph, corpus: Option<&Corpus>, seed: Seed) -> Result<Topics> {
        let corpus = corpus.ok_or_else(|| Error::Unsuitable("this topic model needs walks".into()));
        match self {
            Self::Lda(model) => model.fit(corpus?, seed),
            Self::Hmm(model) => model.fit(corpus?, seed),
            Self::BigClam(model) => model.fit(graph, seed),
            Self::Louvain(model) => model.fit(graph, seed),
        }
    }
}
