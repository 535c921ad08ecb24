//! The files that tne writes, and those it reads besides graphs.

pub mod embedding;
mod embedding_text;
mod npz;
pub mod parquet;
pub mod split;
pub mod tables;
pub mod walks;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tne_graph::read::{self, Format, Source};
use tne_graph::{Labels, Names};

/// The version of the stored formats: scores, manifests, splits, and Parquet and NumPy embeddings.
pub const FORMAT_VERSION: u32 = 1;
pub(crate) const TEMPORARY_PREFIX: &str = ".tne-";

/// Refuses a file that a later release wrote.
pub fn check_version(version: u32) -> Result<()> {
    ensure!(
        version <= FORMAT_VERSION,
        "it has format {version}, and this tne reads up to {FORMAT_VERSION}; upgrade tne"
    );
    Ok(())
}

/// A file whose content, not its place, is what a result depends on.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PinnedFile {
    /// Where it is.
    #[serde(skip)]
    pub path: PathBuf,
    /// The SHA-256 of its bytes.
    pub sha256: String,
}

impl PinnedFile {
    /// Reads the file for its checksum.
    pub fn new(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("can't read {}", path.display()))?;
        Ok(Self { path: path.into(), sha256: tne_datasets::sha256(bytes) })
    }

    /// Fails if the file is no longer the one that was pinned. Call it after reading the file, so
    /// that no result is cached under another content's key.
    pub(crate) fn verify(&self) -> Result<()> {
        ensure!(Self::new(&self.path)? == *self, "{} changed during the run", self.path.display());
        Ok(())
    }
}

fn temporary_beside(path: &Path) -> Result<tempfile::NamedTempFile> {
    ensure!(!path.is_dir(), "it is a folder");
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A plain create gives the user's usual permissions, where a temporary file's are private.
    Ok(tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, |path| File::create_new(path))?)
}

/// Whether `path` is a device or pipe, which is written in place.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) || path.starts_with("/dev/stdout")
}

/// Fails now if `path` couldn't be written after the work.
pub fn check_writable(path: &Path) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    temporary_beside(path).map(drop).with_context(|| format!("can't write {}", path.display()))
}

/// Writes `path` whole or not at all.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let fill = |file: &File| -> Result<()> {
        let mut writer = BufWriter::with_capacity(1 << 18, file);
        write(&mut writer)?;
        Ok(writer.flush()?)
    };
    let written = || {
        if is_stream(path) {
            return fill(&File::options().append(true).open(path)?);
        }
        let temporary = temporary_beside(path)?;
        fill(temporary.as_file())?;
        temporary.persist(path).map(drop).map_err(|failure| failure.error.into())
    };
    written().with_context(|| format!("can't write {}", path.display()))
}

/// The labels in a file of any format.
pub(crate) fn read_labels(source: &Source, nodes: &Names, column: Option<&str>) -> Result<Labels> {
    if Format::of(source) == Format::Parquet {
        return Ok(read::labels(&parquet::as_csv(source)?, nodes, column)?);
    }
    Ok(read::labels(source, nodes, column)?)
}
