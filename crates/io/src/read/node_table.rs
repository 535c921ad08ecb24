//! Tables that say something about known nodes, row by row.

use itertools::Itertools;
use tne_context::Result;
use tne_graph::Names;

use super::labels::{NodeColumn, with_header};
use super::table::Table;
use super::table::values::is_number;
use super::{Fault, Format, LabelColumns, Place, Source};

/// A table, and its column of nodes.
pub(super) struct NodeTable<'a> {
    pub table: Table<'a>,
    node: NodeColumn,
}

/// A row's node, and the cells that were asked for.
pub(super) struct NodeRow {
    pub place: Place,
    pub node: String,
    pub cells: Vec<String>,
}

impl NodeTable<'_> {
    /// Lets `interpret` read the text or Parquet table in `source`, which is about `nodes`.
    pub fn read<T>(
        source: &Source,
        nodes: &Names,
        interpret: impl Fn(&NodeTable) -> Result<T, Fault>,
    ) -> Result<T> {
        let of_table = |table: Table| {
            let node = NodeColumn::new(&table, nodes, None, None).map_err(|_| {
                table.unclear("it is unclear which column holds the nodes; name it, and no other, `node`")
            })?;
            interpret(&NodeTable { table, node })
        };
        match Format::of(source) {
            Format::Parquet => source.parse_parquet(of_table),
            _ => source.parse_text(|text| of_table(with_any_header(text, nodes)?)),
        }
    }

    /// The columns besides the nodes' and an index.
    pub fn other_columns(&self) -> Vec<usize> {
        let is_other = |&column: &usize| column != self.node.column && !self.table.is_index(column);
        (0..self.table.width()).filter(is_other).collect()
    }

    /// Every row, with its cells in the `used` columns.
    pub fn rows(&self, used: &[usize]) -> Result<Vec<NodeRow>, Fault> {
        let width = self.table.width();
        let needed = used.iter().copied().chain([self.node.column]).unique().collect_vec();
        let parts = self.table.read(&needed, |rows: &mut Vec<NodeRow>, place, fields| {
            if fields.iter().skip(width).any(|field| !field.is_empty()) {
                return Err(format!("the row has more than the table's {width} columns").into());
            }
            let node = Names::composed(self.node.of(fields).ok_or("the row has no node")?).into();
            let cells = used.iter().map(|&column| fields.get(column).copied().unwrap_or_default().into());
            rows.push(NodeRow { place, node, cells: cells.collect() });
            Ok(())
        })?;
        Ok(parts.into_iter().flatten().collect())
    }
}

/// Columns have any names, so a first row of words that are no node and occur nowhere else is the header.
fn with_any_header<'a>(text: &'a str, nodes: &Names) -> Result<Table<'a>, Fault> {
    let mut table = with_header(text, nodes, &LabelColumns::default())?;
    let is_title = |field: &String| {
        !is_number(field)
            && nodes.find(field).is_none()
            && table.sample[1..].iter().all(|row| !row.fields.contains(field))
    };
    if table.names.is_empty() && table.sample.first().is_some_and(|first| first.fields.iter().all(is_title)) {
        table.take_header()?;
    }
    Ok(table)
}
