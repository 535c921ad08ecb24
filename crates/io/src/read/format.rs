//! The formats for graphs.

use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::{Source, npz};

/// A file format for graphs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// An edge on each line, split by white space, commas, semicolons or tabs.
    #[serde(alias = "csv", alias = "tsv", alias = "edges")]
    #[strum(serialize = "edgelist", serialize = "csv", serialize = "tsv", serialize = "edges")]
    Edgelist,
    /// A node and its neighbours on each line.
    Adjlist,
    /// An adjacency matrix as a text table.
    Matrix,
    /// Graph Modelling Language.
    Gml,
    /// GraphML.
    Graphml,
    /// Matrix Market.
    Mtx,
    /// MATLAB level 5.
    Mat,
    /// A sparse matrix in a NumPy archive.
    Npz,
    /// A Parquet table of edges.
    Parquet,
}

impl Format {
    /// The format that a file's signature or, failing that, its name stands for.
    pub fn of(source: &Source) -> Self {
        const SIGNATURE_BYTES: usize = 100;
        let name = source.name().to_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
        let bytes = source.bytes();
        let (start, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(SIGNATURE_BYTES)]);
        let starts = |signature: &str| start.trim_start().starts_with(signature);
        match extension {
            _ if starts("%%MatrixMarket") || starts("%MatrixMarket") => Self::Mtx,
            _ if starts("MATLAB ") => Self::Mat,
            _ if starts("PAR1") && bytes.ends_with(b"PAR1") => Self::Parquet,
            _ if bytes.starts_with(npz::SIGNATURE) => Self::Npz,
            _ if starts("<?xml") || starts("<graphml") => Self::Graphml,
            _ if starts("graph [") || starts("Creator \"") => Self::Gml,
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
