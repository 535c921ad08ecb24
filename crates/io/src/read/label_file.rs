//! Label files: a node and its labels on each line.

use itertools::Itertools;

use super::columns::{position, simplified};
use super::table::{Dialect, Row, counts_up, is_number};
use super::{Fault, Format, Options, Source};
use tne_context::Result;
use tne_graph::{Labels, Names};

const NODE_COLUMNS: &[&str] = &["node", "nodeid", "id", "name", "nodename", "vertex"];
const LABEL_COLUMNS: &[&str] = &[
    "label",
    "labels",
    "class",
    "classes",
    "community",
    "category",
    "group",
    "target",
    "y",
    "role",
    "modularityclass",
];
/// How R, pandas, Excel and databases write a missing value.
pub(super) const MISSING: [&str; 7] = ["NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL"];
/// With this many rows, a column without repeats is no chance.
const ENOUGH_ROWS: usize = 10;

/// Reads the labels in `source`: a label file, or a graph file with labelled nodes.
///
/// `nodes` are the names that the labels are meant for, which tell a header from a row.
/// `column` names the labels' column or node attribute.
pub fn labels(source: &Source, nodes: &Names, column: Option<&str>) -> Result<Labels> {
    let labels = match Format::of(source) {
        Format::Edgelist | Format::Adjlist => source.parse_text(|text| parse(text, nodes, column))?,
        Format::Parquet => {
            let table = super::parquet_table::as_csv(source).map_err(|problem| source.error(problem))?;
            table.parse_text(|text| parse(text, nodes, column))?
        }
        _ => {
            let options =
                Options { label_attribute: column.map(Into::into), unweighted: true, ..Options::default() };
            super::parse(source, &options)?.labels
        }
    };
    if labels.pairs().is_empty() {
        return Err(
            source.error("the file has no labels; name their column or attribute with --label-column")
        );
    }
    Ok(labels)
}

fn parse(text: &str, nodes: &Names, column: Option<&str>) -> Result<Labels, Fault> {
    let names_a_node = |row: &Row| row.fields.iter().any(|field| nodes.find(field).is_some());
    let fit = |row: &Row| if row.fields.len() > 1 { 1 + 2 * usize::from(names_a_node(row)) } else { 0 };
    let (dialect, sample) = Dialect::detect(text, |rows| rows.iter().skip(rows.len() / 4).map(fit).sum())?;
    let is_header = |row: &Row| {
        let mut known = NODE_COLUMNS.iter().chain(LABEL_COLUMNS).chain(&column);
        let named = known.any(|name| position(&row.fields, name).is_some())
            && nodes.find(&row.fields[0]).is_none()
            && !is_number(&row.fields[0]);
        row.fields.len() > 1 && (named || row.fields[0].is_empty())
    };
    let above = sample.iter().take_while(|row| !names_a_node(row)).count();
    let header = sample.iter().take(above.max(1)).rposition(is_header);
    let body = &sample[header.map_or(0, |header| header + 1)..];
    let Some(first) = body.first() else { return Ok(Labels::default()) };
    let names = header.map_or(Ok(Vec::new()), |header| sample[header].column_names(body, text))?;
    let layout = Layout::new(&names, body, nodes, column)
        .map_err(|problem| Fault::at(sample[header.unwrap_or(0)].offset, problem))?;
    let mut pairs = Vec::new();
    dialect.read(text, first.offset..text.len(), |offset, fields| {
        let node = fields
            .get(layout.node)
            .filter(|name| !name.is_empty())
            .ok_or_else(|| Fault::at(offset, "the line has no node"))?;
        // R quotes the label NA, and not the missing value.
        let is_quoted = |label: &str| {
            text[offset..]
                .split(['\n', '\r'])
                .next()
                .is_some_and(|line| line.contains(&format!("\"{label}\"")))
        };
        let labels = layout
            .labels(fields)
            .into_iter()
            .filter(|label| !label.is_empty() && (!MISSING.contains(label) || is_quoted(label)));
        pairs.extend(labels.map(|label| (node.to_string(), label.to_owned())));
        Ok(true)
    })?;
    Ok(pairs.into_iter().collect())
}

/// Where a row has its node and its labels.
struct Layout {
    node: usize,
    labels: Cells,
}

enum Cells {
    /// Every field after the node.
    Rest,
    /// One column, whose cells may be lists.
    Column { column: usize, lists: bool },
    /// A 0 or 1 after the node for each of these labels.
    Indicators(Vec<String>),
}

impl Layout {
    /// `header` is empty if there is none, and `wanted` is the user's choice of column.
    fn new(header: &[String], body: &[Row], nodes: &Names, wanted: Option<&str>) -> Result<Self, String> {
        let cells = |column: usize| body.iter().filter_map(move |row| row.fields.get(column));
        let is_key = |column: &usize| cells(*column).count() >= ENOUGH_ROWS && cells(*column).all_unique();
        let find = |word: &&str| position(header, word);
        let choices = || {
            format!("choose the labels' column with --label-column, from the header's: {}", header.join(", "))
        };
        let label = match wanted {
            Some(wanted) => {
                Some(find(&wanted).ok_or_else(|| format!("there is no column `{wanted}`; {}", choices()))?)
            }
            // Gephi's `Label` is a display name, which differs on every row.
            None => LABEL_COLUMNS.iter().filter_map(find).min_by_key(is_key),
        };
        let holds_nodes =
            |column: usize| 2 * cells(column).filter(|name| nodes.find(name).is_some()).count() > body.len();
        let numbered =
            (counts_up(body, 0) || header.first().is_some_and(String::is_empty)) && body[0].fields.len() > 2;
        let shifted = numbered
            && label != Some(1)
            && holds_nodes(1)
            && (is_key(&1) || !header.is_empty() && !holds_nodes(0));
        let first = usize::from(shifted || label == Some(0));
        let node = NODE_COLUMNS.iter().filter_map(find).find(|&node| Some(node) != label).unwrap_or(first);

        let width = body[0].fields.len();
        let is_flags = |row: &Row| {
            row.fields.len() == width
                && row.fields[node + 1..]
                    .iter()
                    .all(|cell| matches!(cell.as_str(), "0" | "1" | "0.0" | "1.0"))
        };
        let name = |column: usize| header.get(column).cloned().unwrap_or((column - node - 1).to_string());
        let is_last = |column: usize| column + 1 == header.len() && column == node + 1;
        let plural = |column: usize| header[column].to_lowercase().ends_with('s');
        let column = label.unwrap_or(node + 1);
        let labels = match label {
            None if width > node + 2 && body.iter().all(is_flags) => {
                Cells::Indicators((node + 1..width).map(name).collect())
            }
            None if header.iter().skip(node + 1).all(|name| simplified(name).starts_with("label")) => {
                Cells::Rest
            }
            None if !is_last(node + 1) => return Err(choices()),
            // Further labels may run on past the last column.
            _ if is_last(column) && !plural(node + 1)
                || body.iter().any(|row| row.fields.len() > header.len()) && is_last(node + 1) =>
            {
                Cells::Rest
            }
            _ => Cells::Column { column, lists: plural(column) },
        };
        Ok(Self { node, labels })
    }

    fn labels<'a>(&'a self, fields: &[&'a str]) -> Vec<&'a str> {
        let rest = fields.iter().skip(self.node + 1).copied();
        let split =
            |cell: &'a str, lists: bool| match cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']'))
            {
                Some(python_list) => {
                    python_list.split(',').map(|label| label.trim().trim_matches(['\'', '"'])).collect_vec()
                }
                None => cell.split(|c| lists && ";|,".contains(c)).map(str::trim).collect(),
            };
        match &self.labels {
            Cells::Rest => rest.flat_map(|cell| split(cell, false)).collect(),
            Cells::Column { column, lists } => split(fields.get(*column).unwrap_or(&""), *lists),
            Cells::Indicators(names) => names
                .iter()
                .zip(rest)
                .filter(|(_, flag)| flag.starts_with('1'))
                .map(|(name, _)| name.as_str())
                .collect(),
        }
    }
}
