//! Labels: a table of nodes and their labels, a community on each line, or a graph's file.

mod layout;

use itertools::Itertools;
use tne_context::{Message, Result};
use tne_graph::{Labels, Names};

use self::layout::Layout;
pub(super) use self::layout::NodeColumn;
use super::table::columns::{self, LABEL_NAMES};
use super::table::values::{MISSING, is_number};
use super::table::{Row, Table};
use super::{Fault, Format, Options, Source};

/// Which columns of a table hold the labels, where their names don't tell.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LabelColumns {
    /// The nodes' column, by name or by number from 1.
    pub node: Option<String>,
    /// The labels' column, or in a graph's file their attribute.
    pub label: Option<String>,
}

/// A node, a label, and whether that was stored as a text rather than a bare word.
type Pair = (String, String, bool);

/// Reads the labels in `source`, with notes on what was passed over. `nodes` are the names that
/// they are meant for, which tell a header from a row.
pub fn labels(source: &Source, nodes: &Names, wanted: &LabelColumns) -> Result<(Labels, Vec<Message>)> {
    let is_by_line =
        source.name().rsplit('/').next().is_some_and(|name| name.split('.').skip(1).contains(&"cmty"));
    let (labels, notes) = match Format::of(source) {
        Format::Edgelist | Format::Adjlist if is_by_line => (source.parse_text(by_line)?, Vec::new()),
        Format::Edgelist | Format::Adjlist => {
            source.parse_text(|text| of_table(with_header(text, nodes, wanted)?, nodes, wanted))?
        }
        Format::Parquet => source.parse_parquet(|table| of_table(table, nodes, wanted))?,
        _ => {
            let options =
                Options { label_attribute: wanted.label.clone(), unweighted: true, ..Options::default() };
            (
                super::parse_as_meant_for(source, options, nodes)?
                    .map_err(|problem| source.error(problem))?,
                Vec::new(),
            )
        }
    };
    if labels.pairs().is_empty() { Err(source.error("the file has no labels")) } else { Ok((labels, notes)) }
}

/// SNAP's layout: each line lists the nodes of one label, which is named by its number from 0.
fn by_line(text: &str) -> Result<Labels, Fault> {
    let table = Table::of_text(text, |rows| rows.iter().map(|row| row.fields.len()).sum())?;
    let lines = table.read(&[], |lines: &mut Vec<Vec<String>>, _, fields| {
        lines.push(fields.iter().filter(|name| !name.is_empty()).map(|&name| name.into()).collect());
        Ok(())
    })?;
    let lines = lines.into_iter().flatten().enumerate();
    Ok(lines
        .flat_map(|(label, nodes)| nodes.into_iter().map(move |node| (node, label.to_string())))
        .collect())
}

/// The table of a text about `nodes`, whose header is the last row of names above the first node.
pub(super) fn with_header<'a>(
    text: &'a str,
    nodes: &Names,
    wanted: &LabelColumns,
) -> Result<Table<'a>, Fault> {
    let names_a_node = |row: &Row| row.fields.iter().any(|field| nodes.find(field).is_some());
    let fit = |row: &Row| if row.fields.len() > 1 { 1 + 2 * usize::from(names_a_node(row)) } else { 0 };
    let mut table = Table::of_text(text, |rows| rows.iter().skip(rows.len() / 4).map(fit).sum())?;
    let chosen = wanted.node.iter().chain(&wanted.label).map(|name| columns::simplified(name)).collect_vec();
    let known = LABEL_NAMES
        .iter()
        .copied()
        .chain(chosen.iter().map(String::as_str).filter(|name| !is_number(name)))
        .collect_vec();
    let is_no_node = |row: &Row| nodes.find(&row.fields[0]).is_none() && !is_number(&row.fields[0]);
    let has_known_name = |row: &Row| {
        !columns::node_columns(&row.fields).is_empty() || !columns::known(&row.fields, &known).is_empty()
    };
    // Failing a known name, a header's words are no node and occur nowhere below.
    let is_unique = |row: &Row| {
        let others = || table.sample.iter().filter(|other| other.place != row.place);
        let rest_are_nodes = others().skip_while(|other| !names_a_node(other)).count() > 1;
        rest_are_nodes
            && !names_a_node(row)
            && others().all(|other| other.fields.iter().all(|field| !row.fields.contains(field)))
    };
    let is_header = |row: &Row| {
        row.fields.len() > 1 && (row.fields[0].is_empty() || is_no_node(row) && has_known_name(row))
    };
    let above = table.sample.iter().take_while(|row| !names_a_node(row)).count().max(1);
    let header = table.sample.iter().take(above).rposition(is_header);
    let header = header.or(table
        .sample
        .first()
        .filter(|row| above == 1 && row.fields.len() > 1 && is_no_node(row) && is_unique(row))
        .map(|_| 0));
    if let Some(header) = header {
        table.skip_title(header);
        table.take_header()?;
    }
    Ok(table)
}

fn of_table(table: Table, nodes: &Names, wanted: &LabelColumns) -> Result<(Labels, Vec<Message>), Fault> {
    if table.sample.is_empty() {
        return Ok(Default::default());
    }
    let layout = Layout::new(&table, nodes, wanted).map_err(|problem| table.unclear(problem))?;
    let parts = table.read(&layout.used(&table), |pairs: &mut Vec<Pair>, place, fields| {
        let node = layout.node(fields).ok_or("the row has no node")?;
        let is_text = |label: &str| label.len() <= 4 && table.is_quoted(place, label);
        pairs.extend(
            layout.labels(fields).into_iter().map(|label| (node.into(), label.into(), is_text(label))),
        );
        Ok(())
    })?;
    let (labels, missing) = without_missing(parts.concat());
    let ignored = table.ignored(&layout.used(&table));
    Ok((labels, table.notes.into_iter().chain(ignored).chain(missing).collect()))
}

/// Leaves out the labels that stand for none, with a note. R quotes the label NA and not the missing
/// value. Where nothing is quoted, NA is a label among codes like EU and APAC.
pub(super) fn without_missing(pairs: Vec<Pair>) -> (Labels, Option<Message>) {
    let is_code =
        |label: &str| (2..=5).contains(&label.len()) && label.bytes().all(|byte| byte.is_ascii_uppercase());
    let mut others = pairs
        .iter()
        .filter(|(_, label, _)| !label.is_empty() && !MISSING.contains(&label.as_str()))
        .peekable();
    let na_is_code = others.peek().is_some() && others.all(|(_, label, is_text)| is_code(label) && !is_text);
    let is_missing = |(_, label, is_text): &Pair| {
        MISSING.contains(&label.as_str()) && !is_text && !(na_is_code && label == "NA")
    };
    let (missing, known): (Vec<Pair>, Vec<Pair>) =
        pairs.into_iter().filter(|(_, label, _)| !label.is_empty()).partition(is_missing);
    let note = missing.first().map(|(_, label, _)| {
        format!("{} labels like {label} count as missing; quote a class of that name", missing.len())
    });
    (known.into_iter().map(|(node, label, _)| (node, label)).collect(), note.map(Into::into))
}
