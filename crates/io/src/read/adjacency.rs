//! Adjacency lists: a node, then its neighbours. And matrices with names on both sides.

use super::columns::parse_weight;
use super::table::{Dialect, Row};
use super::{Fault, Options, Parsed};

pub(super) fn parse(text: &str) -> Result<Parsed, Fault> {
    let (dialect, _) = Dialect::detect(text, |rows| rows.iter().filter(|row| row.fields.len() > 1).count())?;
    let mut parsed = Parsed::default();
    dialect.read(text, 0..text.len(), |offset, fields| {
        if fields[0].is_empty() {
            return Err(Fault::at(offset, "the line doesn't start with a node"));
        }
        parsed.edges.add_node(fields[0]);
        for neighbour in fields[1..].iter().filter(|name| !name.is_empty()) {
            parsed.edges.add_edge(fields[0], neighbour, None);
        }
        Ok(true)
    })?;
    Ok(parsed)
}

/// Whether the rows are named like the columns after the first.
pub(super) fn is_matrix(header: &[String], body: &[Row]) -> bool {
    let named_alike = body.iter().enumerate().all(|(row, own)| header.get(row + 1) == own.fields.first());
    header.len() > 2 && body.len() >= (header.len() - 1).min(100) && named_alike
}

/// Whether a matrix could also be two or three edges, whose rows and columns pandas has numbered.
pub(super) fn could_be_edges(header: &[String], body: &[Row]) -> bool {
    let mut diagonal = body.iter().zip(1..).filter_map(|(row, own)| row.fields.get(own));
    ["0", "1", "2"].map(String::from).starts_with(&header[1..])
        && diagonal.any(|cell| cell.parse() != Ok(0.0))
}

/// Reads the rows of a matrix, which start at `body`.
pub(super) fn parse_matrix(
    text: &str,
    dialect: Dialect,
    header: &[String],
    body: usize,
    options: &Options,
) -> Result<Parsed, Fault> {
    let mut parsed = Parsed::default();
    dialect.read(text, body..text.len(), |offset, fields| {
        parsed.edges.add_node(fields[0]);
        for (target, cell) in header[1..].iter().zip(&fields[1..]).filter(|(_, cell)| !cell.is_empty()) {
            let weight = parse_weight(cell).map_err(|problem| Fault::at(offset, problem))?;
            if weight.get() > 0.0 {
                parsed.edges.add_edge(fields[0], target, Some(weight).filter(|_| !options.unweighted));
            }
        }
        Ok(true)
    })?;
    Ok(parsed)
}
