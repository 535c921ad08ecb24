//! Tables with an edge on each row.

mod ends;
mod header;
mod layout;

use itertools::Itertools;
use tne_context::{Message, Result, Wanted};

pub use self::layout::EdgeColumns;
use self::layout::Layout;
use super::table::{Row, Table};
use super::{Fault, Options, Parsed, dense, vectors};

pub(super) use header::regularity;

pub(super) fn of_text(text: &str, options: &Options) -> Result<Parsed, Fault> {
    if text.trim_start().starts_with(['{', '[']) && text.contains("\":") {
        return Err(Fault::at(
            0,
            "this is JSON, which tne doesn't read; save the graph as an edge list or GraphML",
        ));
    }
    let mut table = Table::of_text(text, regularity)?;
    let doubtful_row = header::settle(&mut table, options)?;
    if options.columns.is_none() && dense::is_square_and_named(&table) {
        if dense::could_be_edges(&table) {
            let problem = Message::from("this could be a matrix or a list of edges")
                .advise("format", Wanted::Text("matrix".into()), "for a matrix")
                .advise("columns", Wanted::Pair("0".into(), "1".into()), "for a list");
            return Err(table.unclear(problem));
        }
        return dense::parse(table, options);
    }
    let parsed = of_table(table, options)?;
    match doubtful_row {
        // Its names would hardly occur again if they were headings.
        Some(Row { place, fields }) if fields[..2].iter().all(|name| !recurs(text, name)) => {
            let problem = Message::from(format!("{:?} could be a header or an edge", fields.join(" ")))
                .advise("header", Wanted::On, "if it names the columns")
                .advise("header", Wanted::Off, "if it is an edge");
            Err(Fault::at(place, problem))
        }
        _ => Ok(parsed),
    }
}

/// Whether `name` is a whole field at least twice in `text`.
fn recurs(text: &str, name: &str) -> bool {
    let is_edge = |next: Option<char>| next.is_none_or(|c| c.is_whitespace() || ",;|\"".contains(c));
    let is_field = |&(at, _): &(usize, &str)| {
        is_edge(text[..at].chars().next_back()) && is_edge(text[at + name.len()..].chars().next())
    };
    text.match_indices(name).filter(is_field).nth(1).is_some()
}

/// The columns of a table that the caller holds, from their `names`, if they have any, and its first `rows`.
/// A note says which are left out.
pub fn edge_columns(
    names: Vec<String>,
    rows: Vec<Vec<String>>,
    options: &Options,
) -> Result<(EdgeColumns, Option<Message>)> {
    let table = Table::of_sample(names, rows);
    let layout = layout_of(&table, options).map_err(|fault| fault.locate("the table", ""))?;
    Ok((layout.columns, layout.note(&table)))
}

fn layout_of(table: &Table, options: &Options) -> Result<Layout, Fault> {
    if options.columns.is_none() && ends::named(table).is_none() && vectors::look_like_vectors(table) {
        return Err(table.unclear(vectors::NOT_A_GRAPH));
    }
    Layout::new(table, options).map_err(|problem| table.unclear(problem))
}

pub(super) fn of_table(table: Table, options: &Options) -> Result<Parsed, Fault> {
    if table.sample.is_empty() {
        return Ok(Parsed::default());
    }
    let layout = layout_of(&table, options)?;
    let parts = table.read(&layout.used(), |part, _, fields| layout.add(fields, part))?;
    let mut parsed = Parsed {
        two_sided: layout.columns.two_sided,
        mentions_direction: ["# Directed", "% asym"].iter().any(|mark| table.preamble().contains(mark)),
        notes: table.notes.iter().cloned().chain(layout.note(&table)).collect_vec(),
        ..Parsed::default()
    };
    let mut without_ends = 0;
    for part in parts {
        parsed.edges.append(part.edges);
        parsed.directed |= part.has_directed_edge;
        without_ends += part.without_ends;
    }
    if without_ends > 0 {
        parsed.notes.push(format!("{without_ends} rows have neither end of an edge").into());
    }
    Ok(parsed)
}
