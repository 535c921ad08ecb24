//! Puts a file in place whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tne_context::{Error, Result};

/// How the name of a file starts while it is being written.
pub const TEMPORARY_PREFIX: &str = ".tne-";

/// What a file's content is written to.
pub type Sink<'a> = BufWriter<&'a File>;

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    if path.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A plain create gives the user's usual permissions, where a temporary file's are private.
    tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, |path| File::create_new(path))
}

/// Whether `path` is a device or pipe, which is written in place.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) || path.starts_with("/dev/stdout")
}

fn failure(path: &Path, cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause| Error::system(format!("can't write {}", path.display()), cause))
}

/// Fails now if `path` couldn't be written after the work, or is one of the work's `inputs`.
pub fn check<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let own = path.canonicalize().ok();
    if own.is_some() && inputs.into_iter().any(|input| input.canonicalize().ok() == own) {
        return Err(Error::unsuitable(format!("{} is an input; choose another output", path.display())));
    }
    if is_stream(path) {
        Ok(())
    } else {
        temporary_beside(path).map(drop).map_err(|cause| failure(path, cause))
    }
}

/// Writes `path` whole or not at all.
pub fn replace(path: &Path, write: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut sink = BufWriter::with_capacity(1 << 18, file);
        write(&mut sink)?;
        sink.flush()
    };
    let written = || {
        if is_stream(path) {
            return fill(&File::options().append(true).open(path)?);
        }
        let temporary = temporary_beside(path)?;
        fill(temporary.as_file())?;
        temporary.persist(path).map(drop).map_err(|failure| failure.error)
    };
    written().map_err(|cause| failure(path, cause))
}
