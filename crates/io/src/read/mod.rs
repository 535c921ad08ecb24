//! Reads graphs and labels from files. `docs/files.md` states the rules and the limits.

mod adjacency;
mod columns;
mod edge_list;
mod embedding_text;
mod gml;
mod graphml;
mod label_file;
mod marked_up;
mod mat;
mod matrix_market;
mod parquet_table;
mod source;
pub mod table;
mod walks;

use std::path::Path;

use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};
use tne_context::Result;
use tne_embedding::Embedding;

pub use columns::{EdgeColumns, weight};
pub use label_file::labels;
pub use source::{Fault, Source, limits};
pub use walks::walks;

use tne_graph::{EdgeList, Graph, Labels, Merges};

/// A file format for graphs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// An edge on each line, split by white space, commas, semicolons or tabs.
    #[serde(alias = "csv", alias = "tsv", alias = "edges")]
    #[strum(to_string = "edgelist", serialize = "csv", serialize = "tsv", serialize = "edges")]
    Edgelist,
    /// A node and its neighbours on each line.
    Adjlist,
    /// Graph Modelling Language.
    Gml,
    /// GraphML.
    Graphml,
    /// Matrix Market.
    Mtx,
    /// MATLAB level 5.
    Mat,
    /// A Parquet table of edges.
    Parquet,
}

impl Format {
    /// The format that a file's signature or, failing that, its name stands for.
    pub fn of(source: &Source) -> Self {
        let name = source.name().to_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
        let starts = |signature: &str| source.bytes().starts_with(signature.as_bytes());
        match extension {
            _ if starts("%%MatrixMarket") => Self::Mtx,
            _ if starts("MATLAB ") => Self::Mat,
            _ if starts("PAR1") && source.bytes().ends_with(b"PAR1") => Self::Parquet,
            _ if starts("<?xml") || starts("<graphml") => Self::Graphml,
            _ if starts("graph [") => Self::Gml,
            "adjlist" | "adj" => Self::Adjlist,
            "gml" => Self::Gml,
            "graphml" => Self::Graphml,
            "mtx" => Self::Mtx,
            "mat" => Self::Mat,
            "parquet" => Self::Parquet,
            _ => Self::Edgelist,
        }
    }
}

/// How to read a graph. The defaults suit most files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// Edges have a direction. GML and GraphML files may also say so themselves.
    pub directed: bool,
    /// Ignore weights.
    pub unweighted: bool,
    /// The weights' column or attribute, by name or by number from 1.
    pub weight_column: Option<String>,
    /// The columns of an edge's two ends, by name or by number from 1.
    pub columns: Option<[String; 2]>,
    /// Whether the first row names the columns, if known.
    pub header: Option<bool>,
    /// The format, if the file doesn't tell.
    pub format: Option<Format>,
    /// The node attribute that holds the labels.
    pub label_attribute: Option<String>,
}

/// What a reader found in a file.
#[derive(Debug, Default)]
pub struct Parsed {
    /// The nodes and edges.
    pub edges: EdgeList,
    /// Whether the file says that its edges have a direction.
    pub directed: bool,
    /// Whether a comment or a column suggests so.
    pub mentions_direction: bool,
    /// Labels stored with the nodes.
    pub labels: Labels,
    /// What the reader passed over.
    pub notes: Vec<String>,
}

/// A graph with what else its file held.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The graph.
    pub graph: Graph,
    /// Labels stored with the nodes; empty if none.
    pub labels: Labels,
    /// Listed edges that were merged or dropped.
    pub merges: Merges,
    /// What the reader passed over.
    pub notes: Vec<String>,
}

/// Reads the graph at `path`, or on standard input if that is `-`.
pub fn graph(path: &Path, options: &Options) -> Result<Loaded> {
    parse(&Source::open(path)?, options)
}

/// Reads the graph in `source`.
pub fn parse(source: &Source, options: &Options) -> Result<Loaded> {
    let parsed = match options.format.unwrap_or_else(|| Format::of(source)) {
        Format::Edgelist => source.parse_text(|text| edge_list::parse(text, options)),
        Format::Adjlist => source.parse_text(adjacency::parse),
        Format::Gml => source.parse_text(|text| gml::parse(text)?.resolve(options)),
        Format::Graphml => source.parse_text(|text| graphml::parse(text)?.resolve(options)),
        Format::Mtx => source.parse_text(|text| matrix_market::parse(text, options)),
        Format::Mat => mat::parse(source.bytes(), options).map_err(|problem| source.error(problem)),
        Format::Parquet => {
            let table = parquet_table::as_csv(source).map_err(|problem| source.error(problem))?;
            table
                .parse_text(|text| edge_list::parse(text, &Options { header: Some(true), ..options.clone() }))
        }
    };
    parsed?.build(source, options)
}

/// Reads an embedding, whose format its content tells.
pub fn embedding(path: &Path) -> Result<Embedding> {
    let source = Source::open(path)?;
    let (names, vectors) = if Format::of(&source) == Format::Parquet {
        parquet_table::embedding(&source).map_err(|problem| source.error(problem))?
    } else if source.bytes().starts_with(b"PK\x03\x04") {
        crate::npz::read(source.bytes()).map_err(|problem| source.error(problem))?
    } else {
        source.parse_text(embedding_text::parse)?
    };
    Embedding::from_rows(names, vectors).map_err(|problem| source.error(problem))
}

impl Parsed {
    /// Builds the graph, which must have an edge.
    pub fn build(mut self, source: &Source, options: &Options) -> Result<Loaded> {
        let (graph, merges) = self.edges.build(self.directed || options.directed);
        if graph.arc_count() == 0 {
            return Err(source.error("the file has no edges"));
        }
        // A file that lists its edges both ways loses nothing.
        if self.mentions_direction
            && !graph.is_directed()
            && merges.merged + graph.self_loops() < graph.edge_count()
        {
            self.notes.push("the file calls its edges directed; --directed reads them so".into());
        }
        let missing = label_file::MISSING.iter().filter(|name| graph.names().find(name).is_some());
        self.notes.extend(missing.map(|name| {
            format!("{name:?} is read as a node; if it stands for a missing value, remove those rows")
        }));
        Ok(Loaded { graph, labels: self.labels, merges, notes: self.notes })
    }
}
