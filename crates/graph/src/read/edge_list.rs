//! Edge lists: finds the title, header and columns in the first rows, then reads in parallel.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::columns::{parse_weight, weight_column};
use super::table::{Dialect, Row, is_number};
use super::{EdgeColumns, Fault, Options, Parsed};
use crate::EdgeList;

const MIN_BYTES_PER_TASK: usize = 1 << 20;

/// How the rows after the header are read.
struct Layout {
    dialect: Dialect,
    columns: EdgeColumns,
    /// The most fields that a row may have.
    width: usize,
    /// Whether some weight, such as `1,5`, shows that commas are decimal marks.
    decimal_comma: bool,
    unweighted: bool,
}

pub(super) fn parse(text: &str, options: &Options) -> Result<Parsed, Fault> {
    let (dialect, sample) = Dialect::detect(text, regularity)?;
    let mut parsed = Parsed::default();
    let (titles, rows) = sample.split_at(title_rows(&sample));
    let Some((first, body)) = rows.split_first() else { return Ok(parsed) };
    if let Some(title) = titles.first() {
        parsed.notes.push(format!("skipped the title {:?}", title.fields.join(" ")));
    }
    let header = options.header.or_else(|| looks_like_header(first, body));
    let layout = Layout::new(dialect, rows, header == Some(true), options)?;
    if header == Some(true) {
        let used = [Some(layout.columns.source), Some(layout.columns.target), layout.columns.weight];
        let ignored =
            first.fields.iter().enumerate().filter(|(i, name)| !used.contains(&Some(*i)) && !name.is_empty());
        parsed.notes.extend(ignored.map(|(_, name)| format!("ignored the column {name:?}")));
    }
    let body_start = body.first().map_or(text.len(), |row| row.offset);
    let parts: Vec<_> =
        spans(text, body_start).into_par_iter().map(|span| layout.read(text, span, first, header)).collect();
    for part in parts {
        parsed.edges.append(part?);
    }
    if header.is_none() && !first.fields.iter().take(2).any(|name| parsed.edges.has_text(name)) {
        let row = first.fields.join(" ");
        return Err(Fault::at(
            first.offset,
            format!("{row:?} could be a header or an edge; pass --header or --no-header"),
        ));
    }
    if header != Some(true) {
        parsed.edges.append(layout.read(text, first.offset..body_start, first, header)?);
    }
    Ok(parsed)
}

/// The fields before NetworkX's `{'weight': 3}`.
fn plain_width(fields: &[impl AsRef<str>]) -> usize {
    if fields.get(2).is_some_and(|field| field.as_ref().starts_with('{')) { 2 } else { fields.len() }
}

fn usual_width(rows: &[Row]) -> (usize, usize) {
    let widths = rows.iter().map(|row| plain_width(&row.fields)).filter(|&width| width > 1).counts();
    widths.into_iter().map(|(width, rows)| (rows, width)).max().unwrap_or_default()
}

/// How well a delimiter fits: the rows that it splits at all, but for the first, which may be a title.
fn regularity(rows: &[Row]) -> usize {
    // `a b 1,5` and `a b {'x': 1, 'y': 2}` hold commas, but white space splits them.
    let cut_in_a_value = |row: &Row| {
        let words = row.fields[0].split_whitespace().collect_vec();
        words.len() > 2 && (words[2].starts_with('{') || (words.len() == 3 && is_number(words[2])))
    };
    let split = |rows: &[Row]| rows.iter().filter(|row| row.fields.len() > 1 && !cut_in_a_value(row)).count();
    let last_half = &rows[rows.len() / 2..];
    // Half marks are enough, so that a few broken rows are reported rather than read another way.
    let fits = 2 * split(last_half) > last_half.len() && 3 * split(rows) > rows.len();
    usize::from(fits) + usize::from(split(&rows[rows.len().min(1)..]) > 0)
}

/// How many rows stand above the table. They must differ from it beyond doubt.
fn title_rows(rows: &[Row]) -> usize {
    let (_, width) = usual_width(rows);
    if let Some(header) = rows.iter().take(10).position(|row| {
        EdgeColumns::are_named_in(&row.fields) && (row.fields.len() == width || row.offset == rows[0].offset)
    }) && rows[..header].iter().all(|row| row.fields.len() != width)
    {
        return header;
    }
    let odd = |row: &&Row| plain_width(&row.fields) != width && !is_number(&row.fields[0]);
    let titles = rows.iter().take_while(odd).count();
    let numbered = rows.len() > titles + 1 && rows[titles + 1..].iter().all(|row| is_number(&row.fields[0]));
    if numbered { titles } else { 0 }
}

/// Whether `first` is a header, or `None` if only its names' absence from the body would suggest so.
fn looks_like_header(first: &Row, body: &[Row]) -> Option<bool> {
    let names = &first.fields[..plain_width(&first.fields)];
    if EdgeColumns::are_named_in(names) {
        return Some(true);
    }
    let numeric =
        |i: usize| !body.is_empty() && body.iter().all(|row| row.fields.get(i).is_some_and(|f| is_number(f)));
    if names.iter().any(|name| is_number(name))
        || body.is_empty()
        || names.len() < first.fields.len()
        || names.len() < 2
    {
        return Some(false);
    }
    if (numeric(0) && numeric(1)) || (2..names.len()).any(numeric) {
        return Some(true);
    }
    // `n1 n2` above `n3 n4`, or `a b` above `c d`, is one more row of the same kind.
    let stem = |name: &str| {
        if name.len() == 1 { String::new() } else { name.replace(|c: char| c.is_ascii_digit(), "0") }
    };
    let alike =
        |name: &String| body.iter().flat_map(|row| &row.fields).any(|other| stem(other) == stem(name));
    (names[..2].iter().all(alike) && !numeric(0) && !numeric(1)).then_some(false)
}

/// The text from `start` on, cut at line ends into a part for each thread.
fn spans(text: &str, start: usize) -> Vec<Range<usize>> {
    let size = ((text.len() - start) / rayon::current_num_threads()).max(MIN_BYTES_PER_TASK);
    let cuts = std::iter::successors(Some(start), |cut| {
        Some(cut + size + memchr::memchr(b'\n', text.as_bytes().get(cut + size..)?)?)
    });
    cuts.chain([text.len()]).tuple_windows().map(|(from, to)| from..to).collect()
}

impl Layout {
    fn new(dialect: Dialect, rows: &[Row], header: bool, options: &Options) -> Result<Self, Fault> {
        let (first, body) = (&rows[0], &rows[usize::from(header)..]);
        let width = if header { first.fields.len() } else { usual_width(rows).1.max(2) };
        let columns =
            if header { EdgeColumns::named(&first.fields, options) } else { unnamed(body, width, options) };
        let mut columns = columns.map_err(|problem| Fault::at(first.offset, problem))?;
        let extra = |row: &Row| row.fields.len() == 3 && is_number(&row.fields[2]);
        let unnamed_third = width == 2 && !options.unweighted && !body.is_empty() && body.iter().all(extra);
        if unnamed_third {
            columns.weight = Some(2);
        }
        let mut weights = body.iter().filter_map(|row| row.fields.get(columns.weight?));
        let decimal_comma = weights.any(|weight| weight.rsplit('.').next().is_some_and(|end| end.contains(',')) && !could_be_thousands(weight));
        let width =
            if options.unweighted && !header { usize::MAX } else { width + usize::from(unnamed_third) };
        Ok(Self { dialect, columns, width, decimal_comma, unweighted: options.unweighted })
    }

    fn read(
        &self,
        text: &str,
        span: Range<usize>,
        first: &Row,
        header: Option<bool>,
    ) -> Result<EdgeList, Fault> {
        let mut edges = EdgeList::default();
        self.dialect.read(text, span, |offset, fields| {
            // Files joined end to end repeat their header.
            if header != Some(true) || fields != first.fields {
                self.add(fields, &mut edges).map_err(|problem| Fault::at(offset, problem))?;
            }
            Ok(true)
        })?;
        Ok(edges)
    }

    #[inline]
    fn add(&self, fields: &[&str], edges: &mut EdgeList) -> Result<(), String> {
        let field = |column: usize| fields.get(column).copied().filter(|field| !field.is_empty());
        let Some((source, target)) = field(self.columns.source).zip(field(self.columns.target)) else {
            return Err(format!("an edge needs two nodes, but the line has {:?}", fields.join(" ")));
        };
        let weight = if plain_width(fields) < fields.len() && self.columns.weight.is_none() {
            if self.unweighted { None } else { dictionary_weight(&fields[2..].join(" "))? }
        } else if fields.len() > self.width {
            return Err(format!(
                "the line has {} fields where {} are expected; quote a name that holds the delimiter, \
                 or pass --format adjlist for an adjacency list",
                fields.len(),
                self.width
            ));
        } else if let Some(column) = self.columns.weight {
            Some(self.weight(field(column).ok_or("the weight is missing; --unweighted ignores weights")?)?)
        } else {
            None
        };
        edges.add_edge(source, target, weight);
        Ok(())
    }

    fn weight(&self, text: &str) -> Result<f32, String> {
        if !text.contains(',') {
            parse_weight(text)
        } else if let Some(point) = text.rfind('.') {
            // With both marks, the later one is the decimal mark.
            parse_weight(&if text[point..].contains(',') { text.replace('.', "").replace(',', ".") } else { text.replace(',', "") })
        } else if self.decimal_comma || !could_be_thousands(text) {
            parse_weight(&text.replace(',', "."))
        } else {
            Err(format!(
                "the comma in the weight {text} could mark decimals or thousands; write a point, or no mark"
            ))
        }
    }
}

fn could_be_thousands(number: &str) -> bool {
    number.split_once(',').is_some_and(|(whole, rest)| whole.len() <= 3 && whole != "0" && rest.len() == 3)
}

/// The columns of a table without a header.
fn unnamed(rows: &[Row], width: usize, options: &Options) -> Result<EdgeColumns, String> {
    let numeric =
        |&column: &usize| rows.iter().any(|row| row.fields.get(column).is_some_and(|f| is_number(f)));
    let weight = match (2..width).filter(numeric).collect_vec()[..] {
        _ if options.unweighted || options.weight_column.is_some() => {
            weight_column(&(1..=width).map(|column| column.to_string()).collect_vec(), options)?
        }
        [] if width > 2 => {
            return Err(format!(
                "the rows have {width} fields and no header; add one that names `source` and `target`, \
                 or pass --unweighted to read the first two"
            ));
        }
        [] => None,
        [2] => Some(2),
        _ => {
            return Err(
                "it is unclear which column is the weight; pass --weight-column N or --unweighted".into()
            );
        }
    };
    let mut ends = (0..).filter(|&column| Some(column) != weight);
    Ok(EdgeColumns { source: ends.next().unwrap_or(0), target: ends.next().unwrap_or(1), weight })
}

/// The weight in a Python dictionary, as NetworkX writes it.
fn dictionary_weight(dictionary: &str) -> Result<Option<f32>, String> {
    let Some((_, rest)) = dictionary.split_once("'weight':") else { return Ok(None) };
    let value = rest.trim_start().split([',', '}', ' ']).next().unwrap_or_default();
    // NumPy 2 prints its numbers as `np.float64(1.5)`.
    parse_weight(value.rsplit('(').next().unwrap_or(value).trim_end_matches(')')).map(Some)
}
