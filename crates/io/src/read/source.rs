//! A file's bytes, and errors that point into them.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use tne_context::{Error, Result};

/// Sizes past which a file is refused.
pub mod limits {
    /// The bytes of one line of a table or list.
    pub const LINE: usize = 16 << 20;
    /// The depth of brackets or elements.
    pub const NESTING: usize = 64;
    /// The nodes that a matrix may declare.
    pub const DECLARED_NODES: usize = 50_000_000;
    /// The bytes of a file, once decompressed.
    pub const FILE: u64 = 16 << 30;

    /// The most that `compressed` bytes may expand to. Real graphs expand 3 to 30 times.
    pub fn decompressed(compressed: usize) -> u64 {
        (compressed as u64 * 200).clamp(64 << 20, FILE)
    }
}

/// A problem in a text, before it is tied to a file and a line.
#[derive(Debug)]
pub struct Fault {
    offset: Option<usize>,
    problem: String,
}

impl Fault {
    /// A problem at a byte of the text.
    pub fn at(offset: usize, problem: impl Display) -> Self {
        Self { offset: Some(offset), problem: problem.to_string() }
    }

    /// A problem of the whole text.
    pub fn whole(problem: impl Display) -> Self {
        Self { offset: None, problem: problem.to_string() }
    }

    /// The error for this problem in `text`, the content of `file`.
    pub fn locate(self, file: &str, text: &str) -> Error {
        let line = self.offset.map(|offset| {
            let before = &text.as_bytes()[..offset.min(text.len())];
            let end = if text.contains('\n') { b'\n' } else { b'\r' };
            1 + memchr::memchr_iter(end, before).count()
        });
        Error::Input { file: file.into(), line, problem: self.problem.into() }
    }
}

/// The decompressed content of a file.
#[derive(Debug)]
pub struct Source {
    name: String,
    bytes: Bytes,
}

impl Source {
    /// Content that is already in memory, with a name for errors.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into().into() }
    }

    /// Reads `path`, or standard input if that is `-`, and undoes gzip.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let piped = path == Path::new("-");
        let name = if piped { "standard input".into() } else { path.display().to_string() };
        let read = || match piped {
            true => Self::read(io::stdin().lock(), 0),
            false => Self::read(BufReader::new(File::open(path)?), path.metadata()?.len()),
        };
        match read() {
            Ok(bytes) => Ok(Self::new(name, bytes)),
            Err(error) => Err(Error::system(format!("can't read {name}"), error)),
        }
    }

    fn read(reader: impl BufRead, size: u64) -> io::Result<Vec<u8>> {
        let bytes = read_at_most(reader, size, limits::FILE)?;
        if !bytes.starts_with(&[0x1f, 0x8b]) {
            return Ok(bytes);
        }
        read_at_most(MultiGzDecoder::new(&bytes[..]), 0, limits::decompressed(bytes.len()))
    }

    /// The name that errors show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn parts(&self) -> &[Bytes] {
        std::slice::from_ref(&self.bytes)
    }

    /// An error about the whole file.
    pub fn error(&self, problem: impl Display) -> Error {
        Fault::whole(problem).locate(&self.name, "")
    }

    /// Runs `parse` on the content as text, and gives its fault a line.
    pub fn parse_text<T>(&self, parse: impl FnOnce(&str) -> Result<T, Fault>) -> Result<T, Error> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&self.bytes);
        let parsed = match if malformed { text.find('\u{fffd}') } else { memchr::memchr(0, text.as_bytes()) }
        {
            Some(offset) => Err(Fault::at(
                offset,
                "this is neither UTF-8 text nor a binary format that tne reads; save text as UTF-8",
            )),
            None => parse(&text),
        };
        parsed.map_err(|fault| fault.locate(&self.name, &text))
    }
}

/// All of `reader`, which is `expected` to hold that many bytes and may hold `limit`.
pub(super) fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("the content is larger than the limit of {} MiB", limit >> 20));
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
