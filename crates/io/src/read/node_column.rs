//! One thing about each node, from a table: its display name, or a number.

use tne_context::{Message, Result, Wanted};
use tne_graph::{DisplayNames, Names};

use super::node_table::{NodeRow, NodeTable};
use super::table::columns;
use super::table::values::{MISSING, number};
use super::{Fault, Source};

const DISPLAY_NAMES: &[&str] = &["name", "displayname", "title", "pagetitle", "pagename"];

/// A kind of column.
struct Kind<'a> {
    /// The setting that chooses it, and that setting's value.
    setting: &'static str,
    wanted: Option<&'a str>,
    known_names: &'static [&'static str],
}

/// The display names of `nodes` in `source`.
pub fn display_names(source: &Source, nodes: &Names, column: Option<&str>) -> Result<DisplayNames> {
    let kind = Kind { setting: "name_column", wanted: column, known_names: DISPLAY_NAMES };
    let (_, names) = kind.read(source, nodes, |cell| Ok(Some(cell.to_owned())))?;
    Ok(DisplayNames::new(nodes, names))
}

/// The title of a column in `source`, and its number for each of `nodes` that has one.
pub fn node_values(
    source: &Source,
    nodes: &Names,
    column: Option<&str>,
) -> Result<(String, Vec<Option<f64>>)> {
    let kind = Kind { setting: "value_column", wanted: column, known_names: &["value"] };
    kind.read(source, nodes, |cell| match number(cell).filter(|value| value.is_finite()) {
        None if !MISSING.contains(&cell) => Err(format!("{cell:?} is not a number")),
        value => Ok(value),
    })
}

impl Kind<'_> {
    fn find(&self, own: &NodeTable) -> Result<usize, Message> {
        if let Some(wanted) = self.wanted {
            return own.table.chosen(wanted);
        }
        let others = own.other_columns();
        let mut known = columns::known(&own.table.names, self.known_names);
        known.retain(|column| others.contains(column));
        match (&known[..], &others[..]) {
            (&[column], _) | ([], &[column]) => Ok(column),
            _ => Err(Message::from("it is unclear which column to use").advise(
                self.setting,
                Wanted::Any,
                "to choose",
            )),
        }
    }

    fn read<T: PartialEq + Clone>(
        &self,
        source: &Source,
        nodes: &Names,
        parse: impl Fn(&str) -> Result<Option<T>, String>,
    ) -> Result<(String, Vec<Option<T>>)> {
        NodeTable::read(source, nodes, |own| {
            let column = self.find(own).map_err(|problem| own.table.unclear(problem))?;
            let mut values = vec![None; nodes.len()];
            for NodeRow { place, node: name, cells } in own.rows(&[column])? {
                let Some(node) = nodes.find(&name).filter(|_| !cells[0].is_empty()) else { continue };
                let value = parse(&cells[0]).map_err(|problem| Fault::at(place, problem))?;
                let earlier = std::mem::replace(&mut values[node as usize], value.clone());
                if earlier.is_some() && earlier != value {
                    return Err(Fault::at(place, format!("the node {name:?} has two rows that differ")));
                }
            }
            if values.iter().all(Option::is_none) {
                return Err(Fault::whole(format!("no row has a value for a node, such as {:?}", nodes[0])));
            }
            Ok((own.table.names.get(column).cloned().unwrap_or("value".into()), values))
        })
    }
}
