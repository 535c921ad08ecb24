//! A file's bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use itertools::Itertools;
use tne_context::{Error, Message, Result, admit, note};

use super::table::Table;
use super::{Fault, limits};
use crate::parquet::Parquet;

/// About how many times its size a file takes while it is read.
const MEMORY_PER_BYTE: u64 = 3;

/// The decompressed content of a file, or of a folder of parts.
#[derive(Debug, Clone)]
pub struct Source {
    name: String,
    /// At least one.
    parts: Vec<Bytes>,
}

impl Source {
    /// Content that is already in memory, with a name for errors.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), parts: vec![bytes.into().into()] }
    }

    /// Reads `path`, or standard input if that is `-`, and undoes gzip.
    pub fn open(path: &Path) -> Result<Self> {
        let is_piped = path == Path::new("-");
        let name = if is_piped { "standard input".into() } else { path.display().to_string() };
        let parts = if is_piped {
            read(io::stdin().lock(), 0, &name).map(|bytes| vec![bytes])
        } else {
            read_parts(path, &name)
        };
        let parts = parts.map_err(|cause| match cause.kind() {
            io::ErrorKind::FileTooLarge | io::ErrorKind::InvalidInput => {
                Fault::whole(cause.to_string()).locate(&name, "")
            }
            _ => cause.downcast().unwrap_or_else(|cause| Error::system(format!("can't read {name}"), cause)),
        })?;
        // Parts of a text are one text. Their repeated headers are passed over.
        if parts.len() > 1 && !parts[0].starts_with(b"PAR1") {
            return Ok(Self::new(name, parts.join(&b'\n')));
        }
        Ok(Self { name, parts: parts.into_iter().map(Into::into).collect() })
    }

    /// The name that errors show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content, or that of the first part.
    pub fn bytes(&self) -> &[u8] {
        &self.parts[0]
    }

    pub(crate) fn parts(&self) -> &[Bytes] {
        &self.parts
    }

    /// An error about the whole file.
    pub fn error(&self, problem: impl Into<Message>) -> Error {
        Fault::whole(problem).locate(&self.name, "")
    }

    /// Runs `parse` on the content as text, and gives its fault a line.
    pub fn parse_text<T>(&self, parse: impl FnOnce(&str) -> Result<T, Fault>) -> Result<T> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(self.bytes());
        let binary = if is_malformed { text.find('\u{fffd}') } else { memchr::memchr(0, text.as_bytes()) };
        let parsed = match binary {
            Some(offset) => Err(Fault::at(
                offset,
                "this is neither UTF-8 text nor a binary format that tne reads; save text as UTF-8",
            )),
            None => parse(&text),
        };
        parsed.map_err(|fault| fault.locate(&self.name, &text))
    }

    /// Runs `parse` on the content as a Parquet table.
    pub(super) fn parse_parquet<T>(&self, parse: impl FnOnce(Table) -> Result<T, Fault>) -> Result<T> {
        let table = Parquet::open(self).map_err(Fault::whole).and_then(Table::of_parquet);
        table.and_then(parse).map_err(|fault| fault.locate(&self.name, ""))
    }
}

/// The file at `path`, or the parts that Spark, Dask or pandas wrote into that folder.
pub(crate) fn part_files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in
        path.read_dir()?.map_ok(|entry| entry.path()).collect::<io::Result<Vec<_>>>()?.into_iter().sorted()
    {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let is_part =
            (name.starts_with("part") || name.ends_with(".parquet")) && !name.starts_with(['.', '_']);
        if (entry.is_dir() && name.contains('=') && !entry.is_symlink()) || (entry.is_file() && is_part) {
            files.extend(part_files(&entry)?);
        }
    }
    Ok(files)
}

fn read_parts(path: &Path, name: &str) -> io::Result<Vec<Vec<u8>>> {
    let files = part_files(path)?;
    let Some(first) = files.first() else {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a folder with no parts of a table"));
    };
    let folders = first.strip_prefix(path).ok().and_then(Path::to_str).unwrap_or_default().split('/');
    for (column, _) in folders.filter_map(|folder| folder.split_once('=')) {
        note(format!("{name}: ignored the column `{column}`, which only the folders' names hold"));
    }
    files.iter().map(|file| read(File::open(file)?, file.metadata()?.len(), name)).collect()
}

fn read(reader: impl Read, size: u64, name: &str) -> io::Result<Vec<u8>> {
    let fits = |bytes: u64| admit(&format!("reading {name}"), MEMORY_PER_BYTE * bytes.min(limits::FILE));
    if size <= limits::FILE {
        fits(size)?;
    }
    let bytes = read_at_most(reader, size, limits::FILE)?;
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let bytes = read_at_most(MultiGzDecoder::new(&bytes[..]), 0, limits::decompressed(bytes.len()))?;
    fits(bytes.len() as u64)?;
    Ok(bytes)
}

/// All of `reader`, which is `expected` to hold that many bytes and may hold `limit`.
fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("the content is larger than the limit of {} MiB", limit >> 20),
        )
    };
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
