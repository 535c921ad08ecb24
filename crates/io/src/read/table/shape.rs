//! What the first rows of a text tell of its delimiter, comments, title and header.

use itertools::Itertools;

use super::dialect::{Tags, comment_or_name, is_plain_comment, is_tagged};
use super::values::is_number;
use super::{Body, Dialect, Row, Table, Text};
use crate::read::{Fault, Place};

impl<'a> Table<'a> {
    /// The rows of `text`, as yet without a header, under the delimiter with the highest `fit`.
    pub fn of_text(text: &'a str, fit: impl Fn(&[Row]) -> usize) -> Result<Self, Fault> {
        let start = preamble_end(text);
        let mut best: Option<(usize, Dialect, Vec<Row>)> = None;
        let mut first_fault = None;
        for delimiter in *b"\t;,| " {
            let dialect = Dialect { delimiter, tags: Tags::Names };
            // Quotes that make no sense under one delimiter may under another.
            match dialect.sample(text, start) {
                Ok(rows) if best.as_ref().is_none_or(|(best, ..)| fit(&rows) > *best) => {
                    best = Some((fit(&rows), dialect, rows))
                }
                Ok(_) => {}
                Err(fault) => _ = first_fault.get_or_insert(fault),
            }
        }
        let (dialect, sample) = match (best, first_fault) {
            (None | Some((0, ..)), Some(fault)) => return Err(fault),
            (best, _) => {
                best.map(|(_, dialect, rows)| (dialect, rows)).expect("a delimiter gave rows or a fault")
            }
        };
        let body = Body::Text(Text { text, dialect, preamble_end: start, header: Vec::new() });
        let mut table = Self { names: Vec::new(), sample, notes: Vec::new(), body };
        table.settle_tags()?;
        Ok(table)
    }

    /// Decides whether lines like `#rust ...` are rows. They are, unless all other rows start with a number.
    fn settle_tags(&mut self) -> Result<(), Fault> {
        let Body::Text(own) = &mut self.body else { return Ok(()) };
        let has_tag = |row: &Row| matches!(row.place, Place::Byte(offset) if is_tagged(own.text[offset..].trim_ascii_start()));
        let (tagged, plain): (Vec<&Row>, Vec<&Row>) = self.sample.iter().partition(|row| has_tag(row));
        let has_tagged_target =
            self.sample.iter().any(|row| row.fields.get(1).is_some_and(|name| is_tagged(name)));
        let body = &plain[usize::from(plain.len() > 1)..];
        if has_tagged_target || body.is_empty() {
            return Ok(());
        }
        if body.iter().all(|row| is_number(&row.fields[0])) {
            // Above the rows, the last may be their header.
            let header = self.sample.iter().take_while(|row| has_tag(row)).last();
            let header =
                header.filter(|row| row.width() == body[0].width() && is_number(&plain[0].fields[0]));
            let header = header.filter(|row| {
                !row.fields.iter().any(|field| is_number(field.trim_start_matches(['#', '%'])))
            });
            let skipped = tagged.iter().find(|&&row| Some(row) != header);
            self.notes.extend(
                skipped.map(|row| format!("took lines like {:?} for comments", row.fields.join(" ")).into()),
            );
            own.dialect.tags = Tags::Doubtful;
            self.sample = header.into_iter().chain(plain).cloned().collect();
            return Ok(());
        }
        let is_elsewhere = |name: &str| plain.iter().any(|row| row.fields.iter().any(|field| field == name));
        let is_name = |row: &Row| row.fields[0].strip_prefix(['#', '%']).is_some_and(is_elsewhere);
        match tagged.iter().find(|row| row.place != self.sample[0].place && is_name(row)) {
            Some(row) => Err(Fault::at(row.place, comment_or_name(&row.fields[0]))),
            None => Ok(()),
        }
    }

    /// Passes over the first `count` rows as a title.
    pub fn skip_title(&mut self, count: usize) {
        let title = self.sample.drain(..count).next();
        self.notes.extend(title.map(|row| format!("skipped the title {:?}", row.fields.join(" ")).into()));
    }

    /// The words of the last comment above the rows, which may name the columns.
    pub fn last_comment(&self) -> Option<Vec<String>> {
        let Body::Text(own) = &self.body else { return None };
        let line = self.preamble().split(['\n', '\r']).rfind(|line| !line.trim().is_empty())?;
        Some(own.dialect.sample(line.trim_start_matches(['#', '%', ' ', '\t']), 0).ok()?.pop()?.fields)
    }

    /// Makes the first row the header.
    pub fn take_header(&mut self) -> Result<(), Fault> {
        let Body::Text(own) = &mut self.body else { return Ok(()) };
        let header = self.sample.remove(0);
        self.sample.retain(|row| row.fields != header.fields);
        let is_index = |name: &str| name.starts_with("Unnamed: ") || name == "...1";
        self.names = header
            .fields
            .iter()
            .map(|name| if is_index(name) { String::new() } else { name.clone() })
            .collect();
        // BioGRID and STRING mark their header as a comment.
        if self.sample.iter().all(|row| !is_tagged(&row.fields[0])) && self.names[0].len() > 1 {
            self.names[0] = self.names[0].trim_start_matches(['#', '%']).into();
        }
        own.header = header.fields;
        let has_one_more = self.sample.iter().all(|row| row.fields.len() == self.names.len() + 1);
        if self.sample.is_empty() || !has_one_more || !self.cells(0).all_unique() {
            return Ok(());
        }
        // R gives its row names no heading, and quotes them.
        if self.is_quoted(header.place, &self.names[0])
            && self.sample.iter().all(|row| self.is_quoted(row.place, &row.fields[0]))
        {
            self.names.insert(0, String::new());
        } else if self.sample.len() > 2 && self.counts_up(0) {
            return Err(self.unclear(
                "the rows have one more field than the header, which could be row numbers; name every column",
            ));
        }
        Ok(())
    }

    /// Whether a column holds the rows' numbers, from 0 or from 1.
    pub fn counts_up(&self, column: usize) -> bool {
        let counts_from = |first: usize| {
            (first..)
                .zip(&self.sample)
                .all(|(number, row)| row.fields.get(column) == Some(&number.to_string()))
        };
        counts_from(0) || counts_from(1)
    }
}

/// The end of the last plain comment among the marked lines that `text` starts with.
fn preamble_end(text: &str) -> usize {
    let mut end = 0;
    let mut offset = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        offset += line.len();
        if is_plain_comment(line) || (line.trim().is_empty() && end + line.len() == offset) {
            end = offset;
        } else if !line.trim().is_empty() && !is_tagged(line) {
            break;
        }
    }
    end
}
