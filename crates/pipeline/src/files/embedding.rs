//! Embeddings as Parquet, CSV, NumPy or word2vec text, always with the nodes' names.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rayon::prelude::*;
use tne_embedding::Embedding;
use tne_graph::Names;
use tne_graph::read::table::guard_formula;
use tne_graph::read::{Format, Source};

use super::{check_writable, embedding_text, npz, parquet, write_atomically};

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
            _ => bail!("{}: an embedding's file must end in .parquet, .csv, .npz or .emb", path.display()),
        })
    }
}

/// Fails now if an embedding of these nodes couldn't be written to `path`.
pub fn check(path: &Path, names: &Names) -> Result<()> {
    let spaced = names.iter().find(|name| name.contains(char::is_whitespace));
    if let (Kind::Word2vec, Some(name)) = (Kind::of(path)?, spaced) {
        bail!("word2vec text can't hold the name {name:?}, which has a space; write .parquet, .csv or .npz");
    }
    check_writable(path)
}

/// Writes `embedding` in the format that the end of `path` names.
pub fn write(embedding: &Embedding, path: &Path) -> Result<()> {
    check(path, embedding.names())?;
    let (kind, (rows, dim)) = (Kind::of(path)?, embedding.vectors().dim());
    write_atomically(path, |out| match kind {
        Kind::Parquet => parquet::write_embedding(embedding, out),
        Kind::Npz => npz::write(embedding, out),
        Kind::Word2vec => write_text(embedding, &format!("{rows} {dim}"), b' ', |name| name.into(), out),
        Kind::Csv => {
            let quoted = |name: &str| match guard_formula(name) {
                name if name.contains([',', '"', '\n', '\r', ';', '\t', '#', '%']) => {
                    format!("\"{}\"", name.replace('"', "\"\""))
                }
                name => name.into(),
            };
            write_text(embedding, &format!("node,{}", (0..dim).map(column_name).join(",")), b',', quoted, out)
        }
    })
}

pub(super) fn column_name(column: usize) -> String {
    format!("d{column}")
}

fn write_text(
    embedding: &Embedding,
    header: &str,
    delimiter: u8,
    name: impl Fn(&str) -> String + Sync,
    mut out: impl Write,
) -> Result<()> {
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
    }
    Ok(())
}

/// Reads an embedding, whose format its content tells.
pub fn read(path: &Path) -> Result<Embedding> {
    let source = Source::open(path)?;
    let rows = if Format::of(&source) == Format::Parquet {
        parquet::read_embedding(&source)
    } else if source.bytes().starts_with(b"PK\x03\x04") {
        npz::read(source.bytes())
    } else {
        Ok(source.parse_text(embedding_text::parse)?)
    };
    rows.and_then(|(names, vectors)| Ok(Embedding::from_rows(names, vectors)?))
        .context(source.name().to_owned())
}
