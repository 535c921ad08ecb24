//! How a text is cut into rows and fields.

use std::ops::Range;

use super::values::is_number;
use crate::formula::unguard;
use crate::read::{Fault, Place, limits};

pub(in crate::read) const SAMPLE_ROWS: usize = 500;

/// One row of a table.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::read) struct Row {
    pub place: Place,
    /// In a text, without the empty ones at the end.
    pub fields: Vec<String>,
}

impl Row {
    /// The fields before NetworkX's `{'weight': 3}`.
    pub fn width(&self) -> usize {
        if self.fields.get(2).is_some_and(|field| field.starts_with('{')) { 2 } else { self.fields.len() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::read) struct Dialect {
    /// The byte between fields; a space stands for any run of white space.
    pub delimiter: u8,
    pub tags: Tags,
}

/// What `#rust` at the start of a line is. `# rust` is always a comment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::read) enum Tags {
    Names,
    Comments,
    /// Comments among rows of numbers, unless they look like such a row.
    Doubtful,
}

pub(super) fn comment_or_name(start: &str) -> String {
    format!("{start:?} could start a comment or be a name; put a space after the mark, or the name in quotes")
}

/// Whether a line is a comment beyond doubt, or Excel's hint at the delimiter.
pub(super) fn is_plain_comment(line: &str) -> bool {
    match line.trim_ascii().as_bytes() {
        [b'#' | b'%', rest @ ..] => rest.first().is_none_or(|next| b" \t#%".contains(next)),
        other => matches!(other, [b's', b'e', b'p', b'=', _]),
    }
}

pub(super) fn is_tagged(text: &str) -> bool {
    text.starts_with(['#', '%'])
}

impl Dialect {
    /// Fields between runs of white space.
    pub const WHITE_SPACE: Self = Self { delimiter: b' ', tags: Tags::Comments };

    pub fn is_spaced(self) -> bool {
        self.delimiter == b' '
    }

    /// The first rows from `start` on.
    pub fn sample(self, text: &str, start: usize) -> Result<Vec<Row>, Fault> {
        let mut rows = Vec::new();
        self.read(text, start..text.len(), |offset, fields| {
            rows.push(Row {
                place: Place::Byte(offset),
                fields: fields.iter().map(|&field| field.into()).collect(),
            });
            Ok(rows.len() < SAMPLE_ROWS)
        })?;
        Ok(rows)
    }

    /// Calls `visit` with the offset and fields of each row in `span`, until it returns `false`.
    /// Comments and empty rows are passed over.
    #[inline]
    pub fn read(
        self,
        text: &str,
        span: Range<usize>,
        mut visit: impl FnMut(usize, &[&str]) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let mut fields = Vec::new();
        let mut quoted = Quoted::new(self.delimiter);
        let mut start = span.start;
        while start < span.end {
            let rest = &text[start..span.end];
            let stop = memchr::memchr3(b'\n', b'\r', b'"', rest.as_bytes()).unwrap_or(rest.len());
            let has_quote = rest.as_bytes().get(stop) == Some(&b'"');
            let mut length = if has_quote {
                memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())
            } else {
                stop
            };
            if length > limits::LINE {
                return Err(Fault::at(
                    start,
                    format!("the line is longer than the limit of {} MiB", limits::LINE >> 20),
                ));
            }
            let line = &rest[..length];
            let goes_on = if self.is_comment(line).map_err(|problem| Fault::at(start, problem))? {
                true
            } else if has_quote {
                // Between spaces, a row is a line. In CSV a quoted field may hold line ends.
                length = quoted
                    .split(if self.is_spaced() { line } else { rest })
                    .map_err(|problem| Fault::at(start, problem))?;
                let cells = quoted.record.iter().map(|field| unguard(field.trim()));
                offer(
                    start,
                    &cells.filter(|cell| !self.is_spaced() || !cell.is_empty()).collect::<Vec<_>>(),
                    &mut visit,
                )?
            } else {
                fields.clear();
                match self.delimiter {
                    b' ' => fields.extend(line.split_ascii_whitespace().map(unguard)),
                    byte => fields.extend(line.split([char::from(byte)]).map(|field| unguard(field.trim()))),
                }
                offer(start, &fields, &mut visit)?
            };
            if !goes_on {
                break;
            }
            start += length + 1;
        }
        Ok(())
    }

    #[inline]
    fn is_comment(self, line: &str) -> Result<bool, String> {
        let line = line.trim_ascii_start();
        if !is_tagged(line) || is_plain_comment(line) {
            return Ok(is_tagged(line));
        }
        let mut fields = line[1..].split([char::from(self.delimiter), '\t']).map(str::trim);
        match (self.tags, fields.next(), fields.next()) {
            (Tags::Doubtful, Some(tag), Some(next)) if !is_number(tag) && is_number(next) => {
                Err(comment_or_name(&format!("{}{tag}", &line[..1])))
            }
            (tags, ..) => Ok(tags != Tags::Names),
        }
    }
}

#[inline(always)]
fn offer(
    offset: usize,
    fields: &[&str],
    visit: &mut impl FnMut(usize, &[&str]) -> Result<bool, Fault>,
) -> Result<bool, Fault> {
    match fields.iter().rposition(|field| !field.is_empty()) {
        Some(last) => visit(offset, &fields[..=last]),
        None => Ok(true),
    }
}

/// Splits rows that hold quotes. The others need only be cut at the delimiter, which is faster.
struct Quoted {
    reader: csv::Reader<std::io::Cursor<Vec<u8>>>,
    record: csv::StringRecord,
    delimiter: u8,
}

impl Quoted {
    fn new(delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(Default::default());
        Self { reader, record: csv::StringRecord::new(), delimiter }
    }

    /// Splits the row that `text` starts with, and returns its length.
    fn split(&mut self, text: &str) -> Result<usize, &'static str> {
        let row = self.reader.get_mut().get_mut();
        row.clear();
        let (mut is_open, mut at_field_start, mut just_closed) = (false, true, false);
        let mut length = 0;
        for byte in text.bytes().take(limits::LINE) {
            let byte = if byte == b'\t' && self.delimiter == b' ' && !is_open { b' ' } else { byte };
            if !is_open && matches!(byte, b'\n' | b'\r') {
                break;
            }
            length += 1;
            // People type a space after the delimiter, which would hide the quote from the parser.
            if byte == b' ' && at_field_start {
                continue;
            }
            let toggles = byte == b'"' && (is_open || at_field_start || just_closed);
            just_closed = toggles && is_open;
            is_open ^= toggles;
            at_field_start = byte == self.delimiter && !is_open;
            row.push(byte);
        }
        if is_open || length == limits::LINE {
            return Err("a quote opens here and never closes");
        }
        self.record.clear();
        let rewound = self.reader.seek_raw(std::io::SeekFrom::Start(0), csv::Position::new());
        rewound
            .and_then(|()| self.reader.read_record(&mut self.record))
            .map_err(|_| "the row is not text")?;
        Ok(length)
    }
}
