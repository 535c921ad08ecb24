//! A problem in a file's content, before it is tied to the file and a line.

use tne_context::{Error, Message};

/// Where in a file something is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Nowhere in particular.
    Whole,
    /// At this byte of a text.
    Byte(usize),
    /// In this row of a binary table, from 0.
    Row(usize),
}

impl From<usize> for Place {
    fn from(offset: usize) -> Self {
        Self::Byte(offset)
    }
}

/// Why reading stopped.
#[derive(Debug)]
pub struct Fault(Box<Cause>);

#[derive(Debug)]
enum Cause {
    Content(Place, Message),
    Other(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(Cause::Other(error).into())
    }
}

impl Fault {
    /// A problem at a place, such as a byte of the text.
    pub fn at(place: impl Into<Place>, problem: impl Into<Message>) -> Self {
        Self(Cause::Content(place.into(), problem.into()).into())
    }

    /// A problem of the whole file.
    pub fn whole(problem: impl Into<Message>) -> Self {
        Self::at(Place::Whole, problem)
    }

    /// The error for this problem in `text`, the content of `file`.
    pub fn locate(self, file: &str, text: &str) -> Error {
        let (line, problem) = match *self.0 {
            Cause::Other(error) => return error,
            Cause::Content(Place::Whole, problem) => (None, problem),
            Cause::Content(Place::Row(row), problem) => {
                (None, problem.about(format_args!("row {}", row + 1)))
            }
            Cause::Content(Place::Byte(offset), problem) => {
                let line_end = if text.contains('\n') { b'\n' } else { b'\r' };
                let before = &text.as_bytes()[..offset.min(text.len())];
                (Some(1 + memchr::memchr_iter(line_end, before).count()), problem)
            }
        };
        Error::Input { file: file.into(), line, problem }
    }
}
