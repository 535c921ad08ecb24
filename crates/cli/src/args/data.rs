//! How graphs and labels are read.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tne_context::note;
use tne_io::read::{self, Format, LabelColumns, Source};
use tne_pipeline::{DataSpec, Dataset, DisplayNames, JoinedLabels, Names};

#[derive(clap::Args)]
pub struct GraphArgs {
    /// A graph's file, `-` for standard input, or a name from `tne data`
    pub graph: String,
    #[command(flatten)]
    pub reading: Reading,
}

impl GraphArgs {
    pub fn spec(&self) -> DataSpec {
        self.reading.spec(&self.graph)
    }

    pub fn load(&self) -> Result<Arc<Dataset>> {
        load(&self.spec())
    }
}

/// A graph, of which some edges are for testing.
#[derive(clap::Args)]
pub struct TestedGraphArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// Test on this file's edges, which is read as the graph's is
    #[arg(long, value_name = "FILE", conflicts_with_all = ["time_column", "test_ratio"])]
    test_edges: Option<PathBuf>,
}

impl TestedGraphArgs {
    pub fn spec(&self) -> DataSpec {
        DataSpec { test_edges: self.test_edges.clone(), ..self.graph.spec() }
    }
}

pub fn load(spec: &DataSpec) -> Result<Arc<Dataset>> {
    let data = spec.load()?;
    data.notes.iter().cloned().for_each(note);
    Ok(data)
}

#[derive(clap::Args)]
pub struct Reading {
    /// Edges have a direction
    #[arg(long, help_heading = "Reading", conflicts_with = "undirected")]
    directed: bool,
    /// Edges have none, even if the file says so
    #[arg(long, help_heading = "Reading")]
    undirected: bool,
    /// Sources and targets are different kinds of node, such as users and items
    #[arg(long, help_heading = "Reading", conflicts_with = "no_bipartite")]
    bipartite: bool,
    /// Any two nodes may link, even if the file or the graph's shape shows two sides
    #[arg(long, help_heading = "Reading")]
    no_bipartite: bool,
    /// Ignore weights
    #[arg(long, help_heading = "Reading", conflicts_with = "weight_column")]
    unweighted: bool,
    /// The weights' column or attribute, by name or by number from 1
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    weight_column: Option<String>,
    /// Drop the edges of a lower weight, such as negative correlations
    #[arg(long, value_name = "WEIGHT", help_heading = "Reading", conflicts_with = "unweighted")]
    min_weight: Option<f64>,
    /// The column or attribute that says when each edge appeared. The latest are then the test edges
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    time_column: Option<String>,
    /// The attribute that names the nodes of a GML or GraphML file
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    name_attribute: Option<String>,
    /// The columns of an edge's two ends, by name or by number from 1
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = two_names, help_heading = "Reading")]
    columns: Option<[String; 2]>,
    /// The first row names the columns
    #[arg(long, help_heading = "Reading", conflicts_with = "no_header")]
    header: bool,
    /// The first row is an edge
    #[arg(long, help_heading = "Reading")]
    no_header: bool,
    /// edgelist, adjlist, matrix, gml, graphml, mtx, mat, npz or parquet [default: by content and name]
    #[arg(long, help_heading = "Reading")]
    format: Option<Format>,
}

fn two_names(text: &str) -> Result<[String; 2], &'static str> {
    let (source, target) = text.split_once(',').ok_or("expected two names with a comma between")?;
    Ok([source.into(), target.into()])
}

impl Reading {
    pub fn spec(&self, graph: &str) -> DataSpec {
        DataSpec {
            undirected: self.undirected,
            bipartite: (self.bipartite || self.no_bipartite).then_some(self.bipartite),
            min_weight: self.min_weight,
            time_column: self.time_column.clone(),
            name_attribute: self.name_attribute.clone(),
            directed: self.directed,
            unweighted: self.unweighted,
            weight_column: self.weight_column.clone(),
            columns: self.columns.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            format: self.format,
            ..DataSpec::named(graph)
        }
    }

    pub fn load(&self, graph: &str) -> Result<Arc<Dataset>> {
        load(&self.spec(graph))
    }
}

#[derive(clap::Args)]
pub struct LabelArgs {
    /// A file of labels, a graph's file with labelled nodes, or a name from `tne data`
    #[arg(long, value_name = "FILE")]
    pub labels: Option<String>,
    /// The labels' column or node attribute
    #[arg(long, value_name = "NAME", alias = "label-attribute")]
    label_column: Option<String>,
    /// The nodes' column in the file of labels
    #[arg(long, value_name = "NAME")]
    node_column: Option<String>,
}

impl LabelArgs {
    pub fn load(&self, names: &Names) -> Result<JoinedLabels> {
        let source = self.labels.as_ref().context("--labels is required")?;
        let columns = LabelColumns { node: self.node_column.clone(), label: self.label_column.clone() };
        Ok(DataSpec::labels_for(source, &columns, names)?)
    }

    pub fn file(&self) -> Option<PathBuf> {
        self.labels.as_ref().map(Into::into)
    }
}

#[derive(clap::Args)]
pub struct NameArgs {
    /// A table of nodes and their display names, which may repeat
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// The display names' column in that table
    #[arg(long, value_name = "NAME", requires = "names")]
    name_column: Option<String>,
}

impl NameArgs {
    pub fn load(&self, nodes: &Names) -> Result<DisplayNames> {
        let Some(path) = &self.names else { return Ok(DisplayNames::none(nodes)) };
        Ok(read::display_names(&Source::open(path)?, nodes, self.name_column.as_deref())?)
    }

    pub fn file(&self) -> Option<PathBuf> {
        self.names.clone()
    }
}
