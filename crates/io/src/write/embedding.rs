//! Embeddings as Parquet, CSV, NumPy or word2vec text, always with the nodes' names.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use tne_context::{Error, Progress, Result};
use tne_embedding::Embedding;
use tne_graph::Names;

use super::{npz, tables};
use crate::output::{self, Staged};
use crate::parquet;

/// Rows that are turned into text together.
const WAVE: usize = 8192;

/// A file format for embeddings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Parquet,
    Csv,
    Npz,
    Word2vec,
}

impl Kind {
    fn of(path: &Path) -> Result<Self> {
        Ok(match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("parquet") => Self::Parquet,
            Some("csv") => Self::Csv,
            Some("npz") => Self::Npz,
            Some("emb" | "txt" | "vec" | "w2v") => Self::Word2vec,
            _ => {
                let problem = "an embedding's file must end in .parquet, .csv, .npz or .emb";
                return Err(Error::unsuitable(format!("{}: {problem}", path.display())));
            }
        })
    }
}

/// Fails now if an embedding of these nodes couldn't be written to `path`.
pub fn check(path: &Path, names: &Names) -> Result<()> {
    let lost = |is_lost: fn(&str) -> bool| names.iter().find(|name| name.is_empty() || is_lost(name));
    let refused = match Kind::of(path)? {
        Kind::Npz => None,
        Kind::Parquet => lost(|_| false).map(|name| ("Parquet", name, "is empty", ".npz")),
        Kind::Csv => lost(|name| name.trim() != name)
            .map(|name| ("CSV", name, "is empty or has a space at an end", ".npz")),
        Kind::Word2vec => lost(|name| name.contains(char::is_whitespace))
            .map(|name| ("word2vec text", name, "has a space or is empty", ".parquet, .csv or .npz")),
    };
    if let Some((format, name, reason, others)) = refused {
        return Err(Error::unsuitable(format!(
            "{format} can't hold the name {name:?}, which {reason}; write {others}"
        )));
    }
    output::check(path, [])
}

/// Writes `embedding` in the format that the end of `path` names.
pub fn write(embedding: &Embedding, path: &Path) -> Result<()> {
    stage(embedding, path)?.commit()
}

pub(super) fn stage(embedding: &Embedding, path: &Path) -> Result<Staged> {
    check(path, embedding.names())?;
    let (kind, (rows, dim)) = (Kind::of(path)?, embedding.vectors().dim());
    Staged::new(path, |out| match kind {
        Kind::Parquet => Ok(parquet::write_embedding(embedding, out)?),
        Kind::Npz => npz::write(embedding, out),
        Kind::Word2vec => write_text(embedding, &format!("{rows} {dim}"), b' ', |name| name.into(), out),
        Kind::Csv => write_text(
            embedding,
            &format!("node,{}", (0..dim).map(column_name).join(",")),
            b',',
            |name| tables::field(name).into(),
            out,
        ),
    })
}

pub(crate) fn column_name(column: usize) -> String {
    format!("d{column}")
}

fn write_text(
    embedding: &Embedding,
    header: &str,
    delimiter: u8,
    name: impl Fn(&str) -> String + Sync,
    mut out: impl Write,
) -> io::Result<()> {
    let progress = Progress::start("writing", embedding.names().len());
    writeln!(out, "{header}")?;
    let line = |row: usize| {
        let (mut line, mut digits) = (name(&embedding.names()[row]).into_bytes(), ryu::Buffer::new());
        for &x in embedding.vectors().row(row) {
            line.push(delimiter);
            line.extend_from_slice(digits.format(x).as_bytes());
        }
        line.push(b'\n');
        line
    };
    for first in (0..embedding.names().len()).step_by(WAVE) {
        let lines: Vec<_> =
            (first..embedding.names().len().min(first + WAVE)).into_par_iter().map(line).collect();
        lines.iter().try_for_each(|line| out.write_all(line))?;
        progress.advance(lines.len())?;
    }
    Ok(())
}
