//! Where a data set comes from, as a spec or the flags say it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tne_graph::generate::Planted;

use crate::one_or_many;
use crate::read::{Format, LabelColumns, Options};

/// Where a data set comes from and how it is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataSpec {
    /// Its name in results. By default, the graph's without its extension.
    pub name: Option<String>,
    /// A file, `-` for standard input, or a public data set.
    pub graph: Option<String>,
    /// A planted graph, in place of `graph`.
    pub generate: Option<Planted>,
    /// A file of labels.
    pub labels: Option<String>,
    /// The column or node attribute that holds the labels.
    pub label_column: Option<String>,
    /// The column that holds the nodes in the file of labels.
    pub node_column: Option<String>,
    /// A file of node features, or a public data set that has some.
    pub features: Option<String>,
    /// The columns of that file that are used. By default, all.
    pub feature_columns: Vec<String>,
    /// Whether edges have a direction, even if the file doesn't say so.
    pub directed: bool,
    /// Whether edges have no direction, even if the file says so.
    pub undirected: bool,
    /// Whether the nodes fall into two sides, if the file and the graph's shape are not to decide.
    pub bipartite: Option<bool>,
    /// Whether weights are ignored.
    pub unweighted: bool,
    /// The column or attribute that holds the weights.
    pub weight_column: Option<String>,
    /// Edges of a lower weight are dropped.
    pub min_weight: Option<f64>,
    /// The column or attribute that says when each edge appeared.
    pub time_column: Option<String>,
    /// A file of the edges that link prediction is tested on.
    pub test_edges: Option<PathBuf>,
    /// Files that split the nodes for classification. Each split is a repeat.
    #[serde(deserialize_with = "one_or_many")]
    pub split: Vec<PathBuf>,
    /// The columns of an edge's two ends.
    pub columns: Option<[String; 2]>,
    /// The node attribute that holds the names.
    pub name_attribute: Option<String>,
    /// Whether the first row names the columns, if known.
    pub header: Option<bool>,
    /// The format, if the file doesn't tell.
    pub format: Option<Format>,
    /// Whether all but the largest component is left out.
    pub largest_component: bool,
}

impl DataSpec {
    /// The file or public data set `graph`, read with the defaults.
    pub fn named(graph: &str) -> Self {
        Self { graph: Some(graph.into()), ..Self::default() }
    }

    /// The names that need no file.
    pub fn known_names() -> impl Iterator<Item = &'static str> {
        ["karate"].into_iter().chain(tne_datasets::entries().iter().map(|entry| entry.name.as_str()))
    }

    /// Its name in results.
    pub fn name(&self) -> String {
        let stem = |graph: &String| {
            Some(Path::new(graph.trim_end_matches(".gz")).file_stem()?.to_string_lossy().into_owned())
        };
        self.name.clone().or(self.graph.as_ref().and_then(stem)).unwrap_or("planted".into())
    }

    pub(super) fn label_columns(&self) -> LabelColumns {
        LabelColumns { node: self.node_column.clone(), label: self.label_column.clone() }
    }

    /// How its graph's file is read.
    pub fn options(&self) -> Options {
        Options {
            directed: (self.directed || self.undirected).then_some(self.directed),
            bipartite: self.bipartite,
            unweighted: self.unweighted,
            weight_column: self.weight_column.clone(),
            min_weight: self.min_weight,
            time_column: self.time_column.clone(),
            columns: self.columns.clone(),
            header: self.header,
            format: self.format,
            name_attribute: self.name_attribute.clone(),
            label_attribute: self.label_column.clone().filter(|_| self.labels.is_none()),
        }
    }
}
