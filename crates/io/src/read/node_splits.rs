//! A user's own splits of the nodes: a table that gives each node its part.

use std::collections::BTreeMap;

use itertools::Itertools;
use tne_context::Result;
use tne_evaluation::classify::{NodeSplit, Part};
use tne_graph::Names;

use super::node_table::{NodeRow, NodeTable};
use super::table::columns;
use super::table::values::MISSING;
use super::{Fault, Source};

const PART_NAMES: &[&str] = &["part", "set", "subset", "partition"];
/// Columns that tell the splits of one file apart.
const REPEAT_NAMES: &[&str] = &["repeat", "split", "fold", "run", "seed"];

/// The splits of `nodes` in `source`: one for each column of parts, and for each value of a column such as `repeat`.
pub fn node_splits(source: &Source, nodes: &Names) -> Result<Vec<NodeSplit>> {
    NodeTable::read(source, nodes, |own| {
        let (table, others) = (&own.table, own.other_columns());
        let holds_parts = |column: &usize| {
            columns::known(&table.names, PART_NAMES).contains(column)
                || table.cells(*column).any(|cell| cell.parse::<Part>().is_ok())
        };
        let parts = others.iter().copied().filter(holds_parts).collect_vec();
        if parts.is_empty() {
            return Err(table.unclear("a split needs the columns `node` and `part`, which is train or test"));
        }
        let repeats = columns::known(&table.names, REPEAT_NAMES);
        let repeats = repeats.into_iter().filter(|column| !parts.contains(column)).collect_vec();

        let mut splits: BTreeMap<_, BTreeMap<u32, Part>> = BTreeMap::new();
        let rows = own.rows(&[&parts[..], &repeats].concat())?;
        for NodeRow { place, node: name, cells } in &rows {
            let at = |problem: String| Fault::at(*place, problem);
            let repeat = cells[parts.len()..].iter().map(|cell| Names::order(cell)).collect_vec();
            let is_given =
                |(_, cell): &(usize, &String)| !cell.is_empty() && !MISSING.contains(&cell.as_str());
            for (column, cell) in cells[..parts.len()].iter().enumerate().filter(is_given) {
                let part = Part::named(cell).map_err(|error| at(error.to_string()))?;
                let node = nodes.find(name).ok_or_else(|| at(format!("there is no node {name:?}")))?;
                let earlier = splits.entry((column, repeat.clone())).or_default().insert(node, part);
                if let Some(earlier) = earlier.filter(|&earlier| earlier != part) {
                    return Err(at(format!("{name:?} is in both the {earlier} and the {part} part")));
                }
            }
        }
        if splits.is_empty() {
            return Err(Fault::whole("no node is given a part"));
        }
        Ok(splits.into_values().map(NodeSplit::from_iter).collect())
    })
}
