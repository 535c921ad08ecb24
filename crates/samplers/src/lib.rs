//! Samplers turn a graph into a [`Corpus`] of node sequences.
//!
//! A new sampler is a file with its parameters and a [`Walker`](walker::Walker), and a variant of [`Sampler`].

mod corpus;
mod deepwalk;
mod mixture;
mod node2vec;
mod search;
mod second_order;
mod walker;

use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Seed, check};

pub use corpus::{Corpus, Walks};
pub use deepwalk::DeepWalk;
pub use mixture::Mixture;
pub use node2vec::Node2vec;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");

/// How the next node of a sequence is chosen.
#[derive(Debug, Clone, PartialEq)]
pub enum Sampler {
    /// Uniform walks.
    DeepWalk(DeepWalk),
    /// Walks biased by the previous node.
    Node2vec(Node2vec),
    /// Walks that first choose a kind of step.
    Mixture(Mixture),
    /// Breadth-first neighbourhoods.
    Bfs,
    /// Depth-first neighbourhoods.
    Dfs,
}

/// How many sequences are drawn.
#[derive(Debug, Clone, PartialEq)]
pub struct Budget {
    /// Sequences from each node.
    pub walks: usize,
    /// Nodes in a sequence, the first included.
    pub length: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { walks: 80, length: 10 }
    }
}

impl Budget {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::within("walks", self.walks, 1..=100_000)?;
        check::within("length", self.length, 2..=100_000)
    }
}

impl Sampler {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::DeepWalk(sampler) => sampler.check(),
            Self::Node2vec(sampler) => sampler.check(),
            Self::Mixture(sampler) => sampler.check(),
            Self::Bfs | Self::Dfs => Ok(()),
        }
    }

    /// Whether it samples a node's neighbourhood rather than a path. Then only that node predicts,
    /// and weights play no part.
    pub fn is_search(&self) -> bool {
        match self {
            Self::Bfs | Self::Dfs => true,
            Self::DeepWalk(_) | Self::Node2vec(_) | Self::Mixture(_) => false,
        }
    }

    /// The corpus of `graph`.
    pub fn sample<'g>(&self, graph: &'g Graph, budget: &Budget, seed: Seed) -> Result<Corpus<'g>> {
        self.check()?;
        budget.check()?;
        let walker: Box<dyn walker::Walker> = match self {
            Self::DeepWalk(sampler) => Box::new(sampler.walker(graph)),
            Self::Node2vec(sampler) => Box::new(sampler.walker(graph)),
            Self::Mixture(sampler) => Box::new(sampler.walker(graph)),
            Self::Bfs => Box::new(search::Search { graph, depth_first: false }),
            Self::Dfs => Box::new(search::Search { graph, depth_first: true }),
        };
        Corpus::drawn(walker, self.is_search(), graph.node_count(), budget, seed)
    }
}
