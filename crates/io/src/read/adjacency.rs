//! Adjacency lists: a node, then its neighbours.

use tne_graph::EdgeList;

use super::table::Table;
use super::{Fault, Parsed};

pub(super) fn parse(text: &str) -> Result<Parsed, Fault> {
    let table = Table::of_text(text, |rows| rows.iter().filter(|row| row.fields.len() > 1).count())?;
    let parts = table.read(&[], |edges: &mut EdgeList, _, fields| {
        if fields[0].is_empty() {
            return Err("the line doesn't start with a node".into());
        }
        edges.add_node(fields[0]);
        fields[1..]
            .iter()
            .filter(|name| !name.is_empty())
            .for_each(|neighbour| edges.add_edge(fields[0], neighbour, None));
        Ok(())
    })?;
    let mut parsed = Parsed { notes: table.notes, ..Parsed::default() };
    parts.into_iter().for_each(|part| parsed.edges.append(part));
    Ok(parsed)
}
