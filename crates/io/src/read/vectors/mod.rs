//! Embeddings: word2vec's formats, NumPy archives, and tables.

mod table;
mod word2vec;

use std::path::Path;

use ndarray::Array2;
use tne_context::{Message, Result, note};
use tne_embedding::Embedding;

pub(super) use self::table::look_like_vectors;
use super::npz::{self, Archive};
use super::{Format, Source};
use crate::sides;

pub(super) const NOT_A_GRAPH: &str = "this holds vectors, not a graph";

/// Named rows, in the file's order.
pub(super) struct Rows {
    pub names: Vec<String>,
    pub vectors: Array2<f32>,
    /// The sides as tne stores them, if the file has any.
    pub sides: Option<String>,
    pub notes: Vec<Message>,
}

/// Reads an embedding, whose format its content tells.
pub fn embedding(path: &Path) -> Result<Embedding> {
    embedding_of(&Source::open(path)?)
}

/// Reads the embedding in `source`.
pub fn embedding_of(source: &Source) -> Result<Embedding> {
    let (embedding, notes) = with_notes(source)?;
    notes.into_iter().for_each(note);
    Ok(embedding)
}

/// The embedding in `source`, and notes on how it was read.
pub(super) fn with_notes(source: &Source) -> Result<(Embedding, Vec<Message>)> {
    let rows = if Format::of(source) == Format::Parquet {
        source.parse_parquet(table::parse)?
    } else if source.bytes().starts_with(npz::SIGNATURE) {
        Archive::open(source.bytes())
            .and_then(|mut archive| archive.vectors())
            .map_err(|error| source.error(error.to_string()))?
    } else if let Some(shape) = word2vec::shape(source.bytes()) {
        word2vec::parse(source, shape)?
    } else {
        source.parse_text(|text| table::parse(table::with_header(text)?))?
    };
    let sides = sides::decode(rows.sides.as_deref(), &rows.names);
    let embedding = Embedding::from_rows(rows.names, rows.vectors, sides);
    Ok((embedding.map_err(|error| source.error(error.to_string()))?, rows.notes))
}

/// Whether `source` holds vectors rather than a graph.
pub fn holds_vectors(source: &Source) -> bool {
    let is_vectors = |table: super::table::Table| Ok(look_like_vectors(&table));
    match Format::of(source) {
        Format::Parquet => source.parse_parquet(is_vectors).unwrap_or(false),
        Format::Npz => Archive::open(source.bytes()).is_ok_and(|archive| archive.has("vectors")),
        Format::Edgelist if is_word2vec(source) => true,
        Format::Edgelist => source.parse_text(|text| is_vectors(table::with_header(text)?)).unwrap_or(false),
        _ => false,
    }
}

/// Whether `source` starts with a count and a size that its rows bear out, and holds fractions.
pub(super) fn is_word2vec(source: &Source) -> bool {
    let rows = word2vec::shape(source.bytes()).and_then(|shape| word2vec::parse(source, shape).ok());
    rows.is_some_and(|rows| rows.vectors.column(0).iter().any(|number| number.fract() != 0.0))
}
