//! Adjacency lists: a node, then its neighbours.

use super::table::Dialect;
use super::{Fault, Parsed};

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
