//! The graph that a stage works on: a data set's, or what a link split leaves of one.

use std::sync::Arc;

use anyhow::Result;
use serde::{Serialize, Serializer};
use tne_evaluation::links::Split;
use tne_graph::Graph;
use tne_numeric::Seed;

use super::{Job, Stage, Step, Store};
use crate::Dataset;
use crate::task::Links;

/// The share of the training edges that validation holds out.
const VALIDATION_RATIO: f64 = 0.1;

/// Where a stage gets its graph.
#[derive(Clone)]
pub enum GraphSource {
    /// A data set.
    Whole(Arc<Dataset>),
    /// The training graph of a split.
    Training(Arc<Stage<MakeSplit>>),
}

impl From<Arc<Dataset>> for GraphSource {
    fn from(data: Arc<Dataset>) -> Self {
        Self::Whole(data)
    }
}

impl Serialize for GraphSource {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        match self {
            Self::Whole(data) => data.graph_hash().serialize(serializer),
            Self::Training(split) => split.serialize(serializer),
        }
    }
}

impl GraphSource {
    /// The graph.
    pub fn get(&self, store: &Store) -> Result<Arc<Graph>> {
        Ok(match self {
            Self::Whole(data) => data.graph.clone(),
            Self::Training(split) => Arc::new(store.get(split)?.graph.clone()),
        })
    }

    /// The data set at the root.
    pub fn dataset(&self) -> &Dataset {
        match self {
            Self::Whole(data) => data,
            Self::Training(split) => split.step.graph.dataset(),
        }
    }

    pub(super) fn inputs(&self) -> Vec<Job> {
        match self {
            Self::Whole(_) => Vec::new(),
            Self::Training(split) => vec![split.clone()],
        }
    }

    /// The bytes of a table with this many numbers for each node.
    pub(super) fn table_bytes(&self, columns: usize) -> u64 {
        4 * self.dataset().graph.node_count() as u64 * columns.next_multiple_of(tne_numeric::LANES) as u64
    }

    /// The bytes of the graph and of a method's working copies of it.
    pub(super) fn bytes(&self) -> u64 {
        24 * self.dataset().graph.arc_count() as u64 + self.table_bytes(32)
    }

    /// `what`, on this graph, with `seed`.
    pub(super) fn subject(&self, what: &str, seed: u64) -> String {
        let part = if matches!(self, Self::Whole(_)) { "" } else { "a split of " };
        format!("{what} on {part}{}, seed {seed}", self.dataset().name)
    }
}

/// Holds out edges.
#[derive(Serialize)]
pub struct MakeSplit {
    graph: GraphSource,
    /// The share of a connected split; an inner split has none.
    test_ratio: Option<f64>,
    seed: u64,
}

impl MakeSplit {
    /// The split that `links` scores on.
    pub fn of(graph: GraphSource, links: &Links, seed: u64) -> Arc<Stage<Self>> {
        let test = Stage::new(Self { graph, test_ratio: Some(links.test_ratio), seed });
        match links.validation {
            true => Stage::new(Self {
                graph: GraphSource::Training(test),
                test_ratio: Some(VALIDATION_RATIO),
                seed,
            }),
            false => test,
        }
    }

    /// The split that the combined classifier learns on.
    pub fn inner(graph: GraphSource, seed: u64) -> Arc<Stage<Self>> {
        Stage::new(Self { graph, test_ratio: None, seed })
    }
}

impl Step for MakeSplit {
    type Output = Split;
    const KIND: &'static str = "split";
    const CRATES: usize = 7;

    fn inputs(&self) -> Vec<Job> {
        self.graph.inputs()
    }

    fn memory(&self) -> u64 {
        3 * self.graph.bytes()
    }

    fn subject(&self) -> String {
        self.graph.subject(
            &self.test_ratio.map_or("inner".into(), |ratio| format!("test_ratio {ratio}")),
            self.seed,
        )
    }

    fn compute(&self, store: &Store) -> Result<Split> {
        let (graph, seed) = (self.graph.get(store)?, Seed::new(self.seed));
        Ok(match (self.test_ratio, &self.graph) {
            (Some(ratio), GraphSource::Whole(_)) => Split::connected(&graph, ratio, seed)?,
            (Some(ratio), GraphSource::Training(_)) => {
                Split::connected(&graph, ratio, seed.derive("validation"))?
            }
            (None, _) => Split::inner(&graph, seed)?,
        })
    }
}
