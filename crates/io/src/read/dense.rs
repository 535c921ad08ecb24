//! Adjacency matrices as tables, with or without names along their sides.

use itertools::Itertools;
use tne_graph::EdgeList;

use super::matrix::Matrix;
use super::table::Table;
use super::table::values::is_number;
use super::weights::Weights;
use super::{Fault, Options, Parsed, edges};

/// Whether the rows are named like the columns after the first.
pub(super) fn is_square_and_named(table: &Table) -> bool {
    let named_alike =
        table.sample.iter().enumerate().all(|(row, own)| table.names.get(row + 1) == own.fields.first());
    table.names.len() > 2 && table.sample.len() >= (table.names.len() - 1).min(100) && named_alike
}

/// Whether a matrix could also be two or three edges, whose rows and columns pandas has numbered.
pub(super) fn could_be_edges(table: &Table) -> bool {
    let mut diagonal = table.sample.iter().zip(1..).filter_map(|(row, own)| row.fields.get(own));
    ["0", "1", "2"].map(String::from).starts_with(&table.names[1..])
        && diagonal.any(|cell| cell.parse() != Ok(0.0))
}

pub(super) fn of_text(text: &str, options: &Options) -> Result<Parsed, Fault> {
    let mut table = Table::of_text(text, edges::regularity)?;
    let has_names =
        table.sample.first().is_some_and(|first| !first.fields.iter().all(|cell| is_number(cell)));
    if !table.sample.is_empty() && options.header.unwrap_or(has_names) {
        table.take_header()?;
        return parse(table, options);
    }
    let weights = Weights::new(options, table.cells(0));
    let rows = table.read(&[], |rows: &mut Vec<Vec<f64>>, _, fields| {
        if fields.len() != table.width() {
            return Err(
                format!("the line has {} fields where {} are expected", fields.len(), table.width()).into()
            );
        }
        fields.iter().map(|cell| weights.number(cell)).try_collect().map(|row| rows.push(row))
    })?;
    let rows = rows.concat();
    let cells = rows
        .iter()
        .zip(0..)
        .flat_map(|(cells, row)| cells.iter().zip(0..).map(move |(&value, column)| (row, column, value)));
    let entries = cells.filter(|&(_, _, value)| value != 0.0).collect();
    Matrix { rows: rows.len(), columns: table.width(), entries }.graph(0, options).map_err(Fault::whole)
}

/// Reads a matrix that has a header, and its rows' names in the first column.
pub(super) fn parse(table: Table, options: &Options) -> Result<Parsed, Fault> {
    let weights =
        Weights::new(options, table.sample.iter().flat_map(|row| &row.fields[1..]).map(String::as_str));
    let parts = table.read(&[], |(edges, rows): &mut (EdgeList, Vec<String>), _, fields| {
        if fields.len() > table.names.len() {
            return Err(format!(
                "the line has {} fields where {} are expected",
                fields.len(),
                table.names.len()
            )
            .into());
        }
        edges.add_node(fields[0]);
        rows.push(fields[0].into());
        for (target, cell) in table.names[1..].iter().zip(&fields[1..]).filter(|(_, cell)| !cell.is_empty()) {
            let value = weights.number(cell)?;
            if value != 0.0 {
                edges.add_edge(fields[0], target, weights.of(value)?);
            }
        }
        Ok(())
    })?;
    let two_sided = !parts.iter().flat_map(|(_, rows)| rows).sorted().eq(table.names[1..].iter().sorted());
    let mut parsed = Parsed { two_sided, ..Parsed::default() };
    table.names[1..].iter().for_each(|name| parsed.edges.add_target(name));
    parts.into_iter().for_each(|(edges, _)| parsed.edges.append(edges));
    Ok(Parsed { notes: table.notes, ..parsed })
}
