//! How graphs and labels are read.

use std::sync::Arc;

use anyhow::{Context, Result};
use tne_context::note;
use tne_io::read::Format;
use tne_pipeline::{DataSpec, Dataset, JoinedLabels, Names};

#[derive(clap::Args)]
pub struct GraphArgs {
    /// A graph's file, `-` for standard input, or a name from `tne data`
    pub graph: String,
    /// Edges have a direction
    #[arg(long, help_heading = "Reading")]
    directed: bool,
    /// Ignore weights
    #[arg(long, help_heading = "Reading", conflicts_with = "weight_column")]
    unweighted: bool,
    /// The weights' column or attribute, by name or by number from 1
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    weight_column: Option<String>,
    /// The columns of an edge's two ends, by name or by number from 1
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = two_names, help_heading = "Reading")]
    columns: Option<[String; 2]>,
    /// The first row names the columns
    #[arg(long, help_heading = "Reading", conflicts_with = "no_header")]
    header: bool,
    /// The first row is an edge
    #[arg(long, help_heading = "Reading")]
    no_header: bool,
    /// edgelist, adjlist, gml, graphml, mtx, mat or parquet [default: by content and name]
    #[arg(long, help_heading = "Reading")]
    format: Option<Format>,
}

fn two_names(text: &str) -> Result<[String; 2], &'static str> {
    let (source, target) = text.split_once(',').ok_or("expected two names with a comma between")?;
    Ok([source.into(), target.into()])
}

impl GraphArgs {
    pub fn load(&self) -> Result<Arc<Dataset>> {
        let spec = DataSpec {
            directed: self.directed,
            unweighted: self.unweighted,
            weight_column: self.weight_column.clone(),
            columns: self.columns.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            format: self.format,
            ..DataSpec::named(&self.graph)
        };
        let data = spec.load()?;
        data.notes.iter().cloned().for_each(note);
        Ok(data)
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
}

impl LabelArgs {
    pub fn load(&self, names: &Names) -> Result<JoinedLabels> {
        let source = self.labels.as_ref().context("--labels is required")?;
        Ok(DataSpec::labels_for(source, self.label_column.as_deref(), names)?)
    }
}
