//! The models that find topics or communities. A new one is a file here and a row of [`all`].

mod bigclam;
mod hmm;
mod lda;
mod leiden;
mod louvain;

use std::fmt::Debug;

use dyn_clone::DynClone;
use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::Seed;
use tne_samplers::Corpus;

pub use louvain::LouvainLevels;
pub use tne_topics::{BigClam, Hmm, Lda, Leiden, Louvain, Topics};

use crate::Size;
use crate::methods::Uses;
use crate::settings::Settable;

/// The registry: every topic model, with its defaults.
pub fn all() -> Vec<Box<dyn TopicModel>> {
    vec![
        Box::new(Lda::default()),
        Box::new(Hmm::default()),
        Box::new(BigClam::default()),
        Box::new(LouvainLevels::default()),
        Box::new(Leiden::default()),
    ]
}

/// Draws a recipe's walks.
pub type Walks<'a> = &'a dyn Fn() -> Result<Corpus<'a>>;

/// A way to find topics. Its `Debug` form is its cache key, so that must show all that decides them.
pub trait TopicModel: Settable + DynClone + Debug + Send + Sync {
    /// Its value of the setting `topics`.
    fn name(&self) -> &'static str;

    /// What it is, in a line.
    fn about(&self) -> &'static str;

    /// What it can use of a graph.
    fn uses(&self) -> Uses;

    /// Fits the model. Only one with [`Self::walk_topics`] may draw the `walks`.
    fn run(&self, graph: &Graph, walks: Walks, seed: Seed) -> Result<Topics>;

    /// If it reads walks, its number of topics.
    fn walk_topics(&self) -> Option<usize> {
        None
    }

    /// An estimate of the bytes that it takes besides the graph and the walks.
    fn memory(&self, size: Size) -> u64 {
        self.walk_topics().map_or(0, |k| 4 * size.table(k))
    }

    /// Whether a node can be a full member of several topics, rather than a mixture of them.
    fn overlaps(&self) -> bool {
        false
    }

    /// If it is a hierarchy, the model of each level from the coarsest. Their vectors are averaged.
    fn levels(&self) -> Option<Vec<Box<dyn TopicModel>>> {
        None
    }
}

dyn_clone::clone_trait_object!(TopicModel);
