//! Puts a data set together.

use std::path::PathBuf;
use std::sync::Arc;

use tne_context::{Error, Message, Result};
use tne_embedding::Features;
use tne_graph::{Graph, Labels, Merges, Names};

use super::labels::{join, lookalikes};
use super::open::{is_file, open};
use super::{DataSpec, Dataset, Opened};
use crate::folders;
use crate::read::{self, Loaded, Options, Source};

/// The parts of a data set that the caller holds in memory. They stand in for the spec's files.
#[derive(Debug, Default)]
pub struct Given {
    /// The nodes' features.
    pub features: Option<GivenFeatures>,
    /// The nodes' labels.
    pub labels: Option<Labels>,
    /// A table of splits.
    pub split: Option<Source>,
    /// The edges to test link prediction on.
    pub test_edges: Option<Graph>,
}

/// Features in memory.
#[derive(Debug)]
pub enum GivenFeatures {
    /// What a file of them would hold.
    Table(Source),
    /// The features themselves.
    Ready(Features),
}

impl DataSpec {
    /// Reads the graph and all that goes with it.
    pub fn load(&self) -> Result<Arc<Dataset>> {
        self.complete(self.open()?, Given::default())
    }

    /// Joins to a graph what this spec names, and what is `given`.
    pub fn complete(&self, opened: Opened, given: Given) -> Result<Arc<Dataset>> {
        let Opened {
            loaded: Loaded { mut graph, mut labels, timeline, merges, mut notes },
            own_labels,
            mut files,
        } = opened;
        let features = self.read_features(given.features, graph.names(), &mut files, &mut notes)?;
        // An edge list can't name a node without edges. Its side, and when it appeared, would be unknown.
        if let (Some(features), None, None) = (&features, graph.names().sides(), &timeline) {
            let grown = graph.with_nodes(features.names());
            if let added @ 1.. = grown.node_count() - graph.node_count() {
                notes.push(format!("{added} nodes have features and no edges").into());
                graph = grown;
            }
        }
        let named = self.labels.as_ref().map(|path| open(path.into(), &mut files)).transpose()?;
        let source = named.or(own_labels).filter(|_| given.labels.is_none());
        labels = given.labels.map_or(labels, Ok);
        if let Some(source) = &source {
            let (read, remarks) = read::labels(source, graph.names(), &self.label_columns())?;
            labels = Ok(read);
            notes.extend(remarks.into_iter().map(|remark| remark.about("labels")));
        }
        notes.extend(lookalikes(graph.names(), "nodes"));
        let in_file =
            |error: Error| if let Some(source) = &source { source.error(error.to_string()) } else { error };
        let mut joined = labels
            .iter()
            .map(|labels| join(labels, graph.names(), &mut notes))
            .next()
            .transpose()
            .map_err(in_file)?;
        let mut splits = Self::splits_for(&self.split, given.split, graph.names())?;
        files.extend(self.split.iter().cloned());
        if self.largest_component {
            if timeline.is_some() {
                return Err(Error::unsuitable(
                    "`largest_component` would choose nodes by later edges, so it can't go with `time_column`",
                ));
            }
            let all = graph.names().clone();
            graph = graph.largest_component();
            splits = splits.iter().map(|split| split.renumbered(&all, graph.names())).collect();
            let inside = |labels: &Labels| {
                labels
                    .pairs()
                    .iter()
                    .filter(|(node, _)| graph.names().find(node).is_some())
                    .cloned()
                    .collect::<Labels>()
            };
            joined = labels.iter().map(|labels| inside(labels).join(graph.names())).next().transpose()?;
        }
        notes.insert(0, describe(&graph, merges).about(self.name()));
        Ok(Arc::new(Dataset {
            name: self.name(),
            test_edges: self.read_test_edges(given.test_edges, &graph, &mut files)?,
            graph: Arc::new(graph),
            labels: joined.filter(|joined| !joined.nodes.is_empty()),
            features,
            timeline,
            splits,
            files,
            notes,
            unlabelled: labels.err().unwrap_or("it has no labels".into()),
        }))
    }

    fn read_features(
        &self,
        given: Option<GivenFeatures>,
        nodes: &Names,
        files: &mut Vec<PathBuf>,
        notes: &mut Vec<Message>,
    ) -> Result<Option<Arc<Features>>> {
        let source = match (given, &self.features) {
            (Some(GivenFeatures::Ready(features)), _) => return Ok(Some(features.into())),
            (Some(GivenFeatures::Table(source)), _) => source,
            (None, None) => return Ok(None),
            (None, Some(name)) => {
                let public =
                    tne_datasets::entries().iter().find(|entry| entry.name == *name && !is_file(name));
                open(public.map_or(Ok(name.into()), |entry| folders::fetch(&entry.graph))?, files)?
            }
        };
        let (features, remarks) = read::features(&source, nodes, &self.feature_columns)?;
        notes.extend(remarks.into_iter().map(|remark| remark.about("features")));
        Ok(Some(Arc::new(features)))
    }

    fn read_test_edges(
        &self,
        given: Option<Graph>,
        graph: &Graph,
        files: &mut Vec<PathBuf>,
    ) -> Result<Option<Graph>> {
        if self.time_column.is_some() && (given.is_some() || self.test_edges.is_some()) {
            return Err(Error::unsuitable(
                "`test_edges` and `time_column` both choose the test edges; give one",
            ));
        }
        let Some(path) = &self.test_edges else { return Ok(given) };
        let shares_ids = graph.names().sides().is_some_and(|sides| !sides.prefix.is_empty());
        let options = Options {
            directed: Some(graph.is_directed()),
            bipartite: Some(shares_ids),
            unweighted: self.min_weight.is_none(),
            weight_column: self.min_weight.and(self.weight_column.clone()),
            ..self.options()
        };
        Ok(Some(read::parse(&open(path.clone(), files)?, &options)?.graph))
    }
}

fn describe(graph: &Graph, Merges { merged, dropped }: Merges) -> Message {
    let line = format!(
        "{} nodes, {} edges, {}, {}, {merged} merged, {dropped} dropped, {} isolated",
        graph.node_count(),
        graph.edge_count(),
        if graph.is_weighted() { "weighted" } else { "unweighted" },
        if graph.is_directed() { "directed" } else { "undirected" },
        graph.isolated().len(),
    );
    Message::from(line).routine()
}
