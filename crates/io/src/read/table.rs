//! Rows and fields of delimited text.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

use super::{Fault, limits};

const SAMPLE_ROWS: usize = 500;
/// Spreadsheets run a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// `text` as a CSV cell that a spreadsheet shows as text: a formula gets a leading apostrophe.
pub fn guard_formula(text: &str) -> Cow<'_, str> {
    if text.trim_start_matches('\'').starts_with(FORMULA_STARTS) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Undoes [`guard_formula`].
fn unguard_formula(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA_STARTS))
        .unwrap_or(cell)
}

/// Whether `field` is a number, with a decimal point or comma.
pub(super) fn is_number(field: &str) -> bool {
    field.bytes().any(|byte| byte.is_ascii_digit()) && field.replace(',', ".").parse::<f64>().is_ok()
}

/// One row of a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// Where it starts in the text.
    pub offset: usize,
    /// Its fields, without the empty ones at the end.
    pub fields: Vec<String>,
}

impl Row {
    /// The names that this header gives the columns of `body`, which is in `text`. A column of row
    /// numbers, as R and pandas write one, has the empty name.
    pub fn column_names(&self, body: &[Row], text: &str) -> Result<Vec<String>, Fault> {
        let is_index = |name: &String| name.starts_with("Unnamed: ") || name == "...1";
        let mut names = self
            .fields
            .iter()
            .map(|name| if is_index(name) { String::new() } else { name.clone() })
            .collect_vec();
        if !body.is_empty()
            && body.iter().all(|row| row.fields.len() == names.len() + 1)
            && body.iter().map(|row| &row.fields[0]).all_unique()
        {
            if body.iter().chain([self]).all(|row| text[row.offset..].starts_with('"')) {
                names.insert(0, String::new());
            } else if body.len() > 2 && counts_up(body, 0) {
                return Err(Fault::at(
                    self.offset,
                    "the rows have one more field than the header, which could be row numbers; name every column",
                ));
            }
        }
        Ok(names)
    }
}

/// Whether a column holds the rows' numbers, from 0 or from 1.
pub(super) fn counts_up(rows: &[Row], column: usize) -> bool {
    [0, 1].into_iter().any(|first: usize| {
        (first..).zip(rows).all(|(number, row)| row.fields.get(column) == Some(&number.to_string()))
    })
}

/// How a text is cut into fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    /// The byte between fields; a space stands for any run of white space.
    pub(super) delimiter: u8,
    /// Whether `#rust` at the start of a line is a name. `# rust` is always a comment.
    pub(super) tags_are_names: bool,
}

impl Dialect {
    /// Fields between runs of white space.
    pub const WHITE_SPACE: Self = Self { delimiter: b' ', tags_are_names: false };

    /// Picks the delimiter under which the first rows get the highest `score`, and returns those rows.
    pub fn detect(text: &str, score: impl Fn(&[Row]) -> usize) -> Result<(Self, Vec<Row>), Fault> {
        let mut best: Option<(usize, Self, Vec<Row>)> = None;
        for delimiter in *b"\t;,| " {
            let dialect = Self { delimiter, tags_are_names: false };
            let rows = dialect.sample(text)?;
            let score = score(&rows);
            if best.as_ref().is_none_or(|(best, ..)| score > *best) {
                best = Some((score, dialect, rows));
            }
        }
        let (_, mut dialect, mut rows) = best.expect("there are delimiters to try");
        let tagged = Self { tags_are_names: true, ..dialect }.sample(text)?;
        let numbered = rows.len() > 1 && rows.iter().skip(1).all(|row| is_number(&row.fields[0]));
        let tag_in_second =
            tagged.iter().any(|row| row.fields.get(1).is_some_and(|name| name.starts_with('#')));
        let starts_plain = rows.first() == tagged.first();
        if !numbered && (tag_in_second || (dialect.delimiter != b' ' && starts_plain)) {
            (dialect.tags_are_names, rows) = (true, tagged);
        }
        Ok((dialect, rows))
    }

    fn sample(self, text: &str) -> Result<Vec<Row>, Fault> {
        let mut rows = Vec::new();
        self.read(text, 0..text.len(), |offset, fields| {
            rows.push(Row { offset, fields: fields.iter().map(|&field| field.into()).collect() });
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
        let (mut start, mut plain) = (span.start, Vec::new());
        let mut quoted = None;
        while start < span.end {
            let rest = &text[start..span.end];
            let mut length = memchr::memchr3(b'\n', b'\r', b'"', rest.as_bytes()).unwrap_or(rest.len());
            let has_quote = rest.as_bytes().get(length) == Some(&b'"');
            if has_quote {
                length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
            }
            if length > limits::LINE {
                return Err(Fault::at(
                    start,
                    format!("the line is longer than the limit of {} MiB", limits::LINE >> 20),
                ));
            }
            let line = &rest[..length];
            let go_on = if self.is_comment(line) {
                true
            } else if has_quote {
                let fields = quoted.get_or_insert_with(|| Quoted::new(self.delimiter)).split(line);
                let fields =
                    fields.map(|field| self.clean(field)).filter(|f| self.delimiter != b' ' || !f.is_empty());
                offer(start, &fields.collect_vec(), &mut visit)?
            } else {
                plain.clear();
                match self.delimiter {
                    b' ' => plain.extend(line.split_ascii_whitespace()),
                    byte => plain.extend(line.split([char::from(byte)]).map(|field| self.clean(field))),
                }
                offer(start, &plain, &mut visit)?
            };
            if !go_on {
                break;
            }
            start += length + 1;
        }
        Ok(())
    }

    #[inline]
    fn clean(self, field: &str) -> &str {
        if self.delimiter == b' ' { field } else { unguard_formula(field.trim()) }
    }

    #[inline]
    fn is_comment(self, line: &str) -> bool {
        match line.trim_ascii_start().as_bytes() {
            [b'#' | b'%', rest @ ..] => {
                let glued = rest.first().is_some_and(|next| !b" \t#%".contains(next));
                !(self.tags_are_names && glued && rest.contains(&self.delimiter))
            }
            // Excel's hint at the delimiter.
            [b's', b'e', b'p', b'=', _] => true,
            _ => false,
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

/// Splits lines that hold quotes.
struct Quoted {
    reader: csv::Reader<std::io::Cursor<Vec<u8>>>,
    record: csv::StringRecord,
    delimiter: char,
}

impl Quoted {
    fn new(delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(Default::default());
        Self { reader, record: csv::StringRecord::new(), delimiter: delimiter.into() }
    }

    fn split(&mut self, line: &str) -> impl Iterator<Item = &str> {
        // People type a space after the delimiter, which would hide the quote from the parser.
        let line = match self.delimiter {
            ' ' => line.replace('\t', " "),
            other => line.trim_start_matches(' ').replace(&format!("{other} \""), &format!("{other}\"")),
        };
        *self.reader.get_mut().get_mut() = line.into_bytes();
        self.record.clear();
        let read = self.reader.seek_raw(std::io::SeekFrom::Start(0), csv::Position::new());
        read.and_then(|()| self.reader.read_record(&mut self.record)).expect("text in memory is readable");
        self.record.iter()
    }
}
