//! The graph that a stage works on: a data set's, or what a link split leaves of one.

use std::fmt::{self, Debug};
use std::ops::Deref;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use tne_graph::Graph;
use tne_pipeline::{Dataset, Recipe, Size};

use super::{Job, MakeSplit, Stage, Store};

/// A data set with the hashes that stand for it in keys, however its files spell it.
#[derive(Debug)]
pub struct Data {
    dataset: Arc<Dataset>,
    /// A hash of the names and edges.
    pub graph_hash: String,
    /// A hash of which nodes have which labels, and of the user's splits of them.
    pub labels_hash: String,
    /// A hash of its test edges or times.
    pub(crate) held_out_hash: String,
}

impl Data {
    /// Hashes `dataset`.
    pub fn new(dataset: Arc<Dataset>) -> Self {
        let labels = dataset.labels.as_ref().map(|labels| (&labels.nodes, &labels.sets, &dataset.splits));
        Self {
            graph_hash: hash(&dataset.graph),
            labels_hash: hash(&labels),
            held_out_hash: hash(&dataset.held_out()),
            dataset,
        }
    }

    /// `recipe` with this data set's features.
    pub(crate) fn recipe(&self, recipe: &Recipe) -> Recipe {
        recipe.clone().with_features(self.features.clone())
    }
}

fn hash(value: &impl Serialize) -> String {
    tne_datasets::sha256(postcard::to_vec(value).expect("graphs and labels can be serialised"))
}

impl Deref for Data {
    type Target = Dataset;

    fn deref(&self) -> &Dataset {
        &self.dataset
    }
}

/// Where a stage gets its graph.
#[derive(Clone)]
pub(crate) enum GraphSource {
    Whole(Arc<Data>),
    /// The training graph of a split.
    Training(Arc<Stage<MakeSplit>>),
}

impl Debug for GraphSource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(data) => data.graph_hash.fmt(formatter),
            Self::Training(split) => split.fmt(formatter),
        }
    }
}

impl GraphSource {
    pub fn get(&self, store: &Store) -> Result<Arc<Graph>> {
        Ok(match self {
            Self::Whole(data) => data.graph.clone(),
            Self::Training(split) => Arc::new(Arc::unwrap_or_clone(store.get(split)?).graph),
        })
    }

    /// The data set at the root.
    pub fn data(&self) -> &Data {
        match self {
            Self::Whole(data) => data,
            Self::Training(split) => split.step.graph.data(),
        }
    }

    pub fn inputs(&self) -> Vec<Job> {
        match self {
            Self::Whole(_) => Vec::new(),
            Self::Training(split) => vec![split.clone()],
        }
    }

    /// The size of the whole graph, which bounds a split's.
    pub fn size(&self) -> Size {
        Size::of(&self.data().graph)
    }

    /// `what`, on this graph, with `seed`.
    pub fn subject(&self, what: &str, seed: u64) -> String {
        let part = if matches!(self, Self::Whole(_)) { "" } else { "a split of " };
        format!("{what} on {part}{}, seed {seed}", self.data().name)
    }
}
