//! Delimited text and Parquet as one kind of table, so that one set of rules reads both.

pub(super) mod columns;
mod dialect;
mod shape;
pub(super) mod values;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use tne_context::{Message, checkpoint};

pub(super) use self::dialect::{Dialect, Row, SAMPLE_ROWS};
use super::{Fault, Place};
use crate::parquet::{Cells, Parquet};

const PREVIEW_ROWS: usize = 3;
const PREVIEW_COLUMNS: usize = 10;
const PREVIEW_CHARS: usize = 30;
const BYTES_PER_PART: usize = 1 << 23;
const ROWS_PER_PART: usize = 1 << 19;

/// A table whose first rows are known, and whose others can be read.
pub(super) struct Table<'a> {
    /// The columns' names, if there is a header. An index, as R and pandas write one, has the empty name.
    pub names: Vec<String>,
    /// The first rows under the header.
    pub sample: Vec<Row>,
    /// What was passed over.
    pub notes: Vec<Message>,
    body: Body<'a>,
}

enum Body<'a> {
    Text(Text<'a>),
    Parquet(Parquet),
    /// The caller has it, and shows only the sample.
    Elsewhere,
}

struct Text<'a> {
    text: &'a str,
    dialect: Dialect,
    /// Where the first line that is no plain comment starts.
    preamble_end: usize,
    /// The header as it is written, which files that are joined end to end repeat.
    header: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn of_parquet(table: Parquet) -> Result<Self, Fault> {
        let cells = (0..table.columns.len()).map(|column| table.cells(column, SAMPLE_ROWS));
        let columns: Vec<Cells> = cells.try_collect().map_err(Fault::whole)?;
        let row = |row: usize| {
            let mut fields = vec![String::new(); columns.len()];
            columns.iter().zip(&mut fields).for_each(|(cells, text)| cells.write(row, text));
            Row { place: Place::Row(row), fields }
        };
        Ok(Self {
            names: table.columns.iter().map(|column| column.name.clone()).collect(),
            sample: (0..table.rows.min(SAMPLE_ROWS)).map(row).collect(),
            notes: Vec::new(),
            body: Body::Parquet(table),
        })
    }

    /// The start of a table that the caller holds.
    pub fn of_sample(names: Vec<String>, rows: Vec<Vec<String>>) -> Self {
        let sample = rows.into_iter().enumerate().map(|(row, fields)| Row { place: Place::Row(row), fields });
        Self { names, sample: sample.collect(), notes: Vec::new(), body: Body::Elsewhere }
    }

    /// The Parquet table behind it, if any.
    pub fn parquet(&self) -> Option<&Parquet> {
        if let Body::Parquet(table) = &self.body { Some(table) } else { None }
    }

    /// The comments above a text's rows.
    pub fn preamble(&self) -> &str {
        if let Body::Text(own) = &self.body { &own.text[..own.preamble_end] } else { "" }
    }

    pub fn is_spaced(&self) -> bool {
        matches!(&self.body, Body::Text(own) if own.dialect.is_spaced())
    }

    /// Whether `value` is stored as a text, not as a bare word, in the row at `place`.
    pub fn is_quoted(&self, place: Place, value: &str) -> bool {
        match (&self.body, place) {
            (Body::Text(own), Place::Byte(offset)) => own.text[offset..]
                .split(['\n', '\r'])
                .next()
                .is_some_and(|line| line.contains(&format!("\"{value}\""))),
            _ => true,
        }
    }

    /// The number of columns: the header's, or else that of the widest row so far.
    pub fn width(&self) -> usize {
        match self.names.len() {
            0 => self.sample.iter().map(Row::width).max().unwrap_or(0),
            named => named,
        }
    }

    /// The first cells of a column that aren't empty.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample
            .iter()
            .filter_map(move |row| row.fields.get(column))
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    /// Whether a column has cells so far, and all pass `test`.
    pub fn all(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.cells(column).next().is_some() && self.cells(column).all(test)
    }

    /// A column's name, or else its number from 1.
    pub fn title(&self, column: usize) -> String {
        self.names.get(column).filter(|name| !name.is_empty()).cloned().unwrap_or((column + 1).to_string())
    }

    /// A problem with the table's layout, which shows its first rows as they were read.
    pub fn unclear(&self, problem: impl Into<Message>) -> Fault {
        let line = |fields: &[String]| {
            let cell = |field: &String| {
                field.chars().take(PREVIEW_CHARS).map(|c| if c.is_control() { ' ' } else { c }).join("")
            };
            let more = (fields.len() > PREVIEW_COLUMNS).then(|| "...".to_owned());
            format!("    {}", fields.iter().take(PREVIEW_COLUMNS).map(cell).chain(more).join(" | "))
        };
        let rows = self.sample.iter().take(PREVIEW_ROWS).map(|row| &row.fields);
        let lines = [&self.names]
            .into_iter()
            .filter(|names| !names.is_empty())
            .chain(rows)
            .map(|fields| line(fields))
            .join("\n");
        let place =
            if let Body::Text(own) = &self.body { Place::Byte(own.preamble_end) } else { Place::Whole };
        Fault::at(place, problem.into().showing(format!("  the first rows, as tne sees them:\n{lines}")))
    }

    /// Shows every row to `visit`, in parallel parts that each fill a `T`. Only the cells of the
    /// `needed` columns are sure to be there. Returns the parts in order.
    pub fn read<T: Default + Send>(
        &self,
        needed: &[usize],
        visit: impl Fn(&mut T, Place, &[&str]) -> Result<(), Message> + Sync,
    ) -> Result<Vec<T>, Fault> {
        let visit = |part: &mut T, place: Place, fields: &[&str]| {
            visit(part, place, fields).map_err(|problem| Fault::at(place, problem))
        };
        let parts: Vec<Result<T, Fault>> = match (&self.body, self.sample.first()) {
            (Body::Text(own), Some(&Row { place: Place::Byte(start), .. })) => {
                let read = |span| own.read(span, &visit);
                own.spans(start).into_par_iter().map(read).collect()
            }
            (Body::Parquet(table), Some(_)) => {
                let decode = |&column: &usize| table.cells(column, usize::MAX).map_err(Fault::whole);
                let cells: Vec<Cells> = needed.par_iter().map(decode).collect::<Result<_, _>>()?;
                let read = |first: usize| {
                    read_cells(needed, &cells, first..table.rows.min(first + ROWS_PER_PART), &visit)
                };
                (0..table.rows).into_par_iter().step_by(ROWS_PER_PART).map(read).collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().collect()
    }
}

trait Visit<T>: Fn(&mut T, Place, &[&str]) -> Result<(), Fault> {}
impl<T, F: Fn(&mut T, Place, &[&str]) -> Result<(), Fault>> Visit<T> for F {}

impl Text<'_> {
    /// The text from `start` on, cut at line ends. A quoted field may hold one, so such a text stays whole.
    fn spans(&self, start: usize) -> Vec<Range<usize>> {
        let bytes = self.text.as_bytes();
        let is_whole = !self.dialect.is_spaced() && memchr::memchr(b'"', &bytes[start..]).is_some();
        let size = if is_whole {
            bytes.len()
        } else {
            ((bytes.len() - start) / rayon::current_num_threads()).max(BYTES_PER_PART / 8)
        };
        let next = |cut: &usize| Some(cut + size + memchr::memchr(b'\n', bytes.get(cut + size..)?)?);
        std::iter::successors(Some(start), next)
            .chain([bytes.len()])
            .tuple_windows()
            .map(|(from, to)| from..to)
            .collect()
    }

    #[inline]
    fn read<T: Default>(&self, span: Range<usize>, visit: &impl Visit<T>) -> Result<T, Fault> {
        let mut part = T::default();
        let mut next_check = span.start;
        self.dialect.read(self.text, span, |offset, fields| {
            if offset >= next_check {
                checkpoint()?;
                next_check = offset + BYTES_PER_PART;
            }
            if fields != self.header {
                visit(&mut part, Place::Byte(offset), fields)?;
            }
            Ok(true)
        })?;
        Ok(part)
    }
}

fn read_cells<T: Default>(
    needed: &[usize],
    cells: &[Cells],
    rows: Range<usize>,
    visit: &impl Visit<T>,
) -> Result<T, Fault> {
    checkpoint()?;
    let mut part = T::default();
    let mut texts = vec![String::new(); needed.iter().max().map_or(0, |last| last + 1)];
    for row in rows {
        for (&column, cells) in needed.iter().zip(cells) {
            texts[column].clear();
            cells.write(row, &mut texts[column]);
        }
        visit(&mut part, Place::Row(row), &texts.iter().map(String::as_str).collect_vec())?;
    }
    Ok(part)
}
