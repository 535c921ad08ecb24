//! A graph with its labels, from a file, a public data set, the generator or the caller's memory.

mod labels;
mod load;
mod open;
mod spec;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use tne_context::{Error, Message, Result};
use tne_embedding::Features;
use tne_evaluation::classify::NodeSplit;
use tne_evaluation::links::HeldOut;
use tne_graph::{Graph, JoinedLabels, Timeline};

use self::labels::refuse_names_as_classes;
pub use self::load::{Given, GivenFeatures};
pub use self::open::Opened;
pub use self::spec::DataSpec;

/// A loaded data set.
#[derive(Debug)]
pub struct Dataset {
    /// Its name in results.
    pub name: String,
    /// The graph.
    pub graph: Arc<Graph>,
    /// The labels, if it has any.
    pub labels: Option<JoinedLabels>,
    /// The nodes' features, if any were named.
    pub features: Option<Arc<Features>>,
    /// When the edges appeared, if a column of times was named.
    pub timeline: Option<Timeline>,
    /// The edges to test link prediction on, if a file of them was named.
    pub test_edges: Option<Graph>,
    /// The user's own splits of the nodes.
    pub splits: Arc<[NodeSplit]>,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
    /// A line on what was read, then anything that the user should know.
    pub notes: Vec<Message>,
    /// Why it has no labels, if it has none.
    unlabelled: Message,
}

/// A data set in numbers.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Info {
    pub nodes: usize,
    pub edges: usize,
    pub self_loops: usize,
    pub components: usize,
    pub largest_component: usize,
    pub isolated: usize,
    pub weighted: bool,
    pub directed: bool,
    pub bipartite: bool,
    pub total_weight: f64,
    pub labels: usize,
}

impl Dataset {
    /// What `tne info` shows.
    pub fn info(&self) -> Info {
        let (graph, components) = (&self.graph, self.graph.components());
        Info {
            nodes: graph.node_count(),
            edges: graph.edge_count(),
            self_loops: graph.self_loops(),
            components: components.len(),
            largest_component: components[0].len(),
            isolated: graph.isolated().len(),
            weighted: graph.is_weighted(),
            directed: graph.is_directed(),
            bipartite: graph.names().sides().is_some(),
            total_weight: graph.edges().map(|(_, _, weight)| f64::from(weight)).sum(),
            labels: self.labels.as_ref().map_or(0, |labels| labels.classes.len()),
        }
    }

    /// Which of its edges link prediction is tested on.
    pub fn held_out(&self) -> HeldOut<'_> {
        let given = self.test_edges.as_ref().map(HeldOut::Given);
        given.or(self.timeline.as_ref().map(HeldOut::Latest)).unwrap_or_default()
    }

    /// The labels, or the error that there are none.
    pub fn required_labels(&self) -> Result<&JoinedLabels> {
        let labels = self.labels.as_ref().ok_or(self.unlabelled.clone());
        labels
            .and_then(|labels| refuse_names_as_classes(labels).map(|()| labels))
            .map_err(|problem| Error::unsuitable(problem.about(&self.name)))
    }
}
