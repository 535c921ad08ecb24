//! Where a row has its node and its labels.

use itertools::Itertools;
use tne_context::{Message, Wanted};
use tne_graph::Names;

use super::LabelColumns;
use crate::parquet::Cells as ParquetCells;
use crate::read::table::Table;
use crate::read::table::columns::{self, LABEL_NAMES, simplified};
use crate::read::table::values::without_point;

/// With this many rows, a column without repeats is no chance.
const ENOUGH_ROWS: usize = 10;

pub(super) struct Layout {
    node: NodeColumn,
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

/// The column of a table that names known nodes.
pub(in crate::read) struct NodeColumn {
    pub column: usize,
    /// Whether pandas has made floats of the nodes' whole numbers.
    floats: bool,
}

fn is_flag(cell: &str) -> bool {
    matches!(cell, "0" | "1" | "0.0" | "1.0" | "True" | "False" | "TRUE" | "FALSE")
}

fn is_key(table: &Table, column: usize) -> bool {
    table.cells(column).count() >= ENOUGH_ROWS && table.cells(column).all_unique()
}

impl NodeColumn {
    /// Finds it among all but the `taken` column, unless it is `wanted`.
    pub fn new(
        table: &Table,
        nodes: &Names,
        wanted: Option<&str>,
        taken: Option<usize>,
    ) -> Result<Self, Message> {
        let column = match wanted {
            Some(wanted) => table.chosen(wanted)?,
            None => Self::find(table, nodes, taken)?,
        };
        let is_float = |name: &str| nodes.find(name).is_none() && without_point(name).is_some();
        Ok(Self { column, floats: table.all(column, is_float) })
    }

    fn find(table: &Table, nodes: &Names, taken: Option<usize>) -> Result<usize, Message> {
        let is_node = |name: &&str| nodes.find(name).or_else(|| nodes.find(without_point(name)?)).is_some();
        let holds_nodes =
            |column: &usize| 2 * table.cells(*column).filter(is_node).count() > table.sample.len();
        let unclear = || {
            Message::from("it is unclear which column holds the nodes").advise(
                "node_column",
                Wanted::Any,
                "to name or number it",
            )
        };
        let named = columns::node_columns(&table.names)
            .into_iter()
            .filter(|&column| Some(column) != taken)
            .collect_vec();
        let fitting = named
            .iter()
            .copied()
            .filter(holds_nodes)
            .unique_by(|&column| table.cells(column).collect_vec())
            .collect_vec();
        match (&named[..], &fitting[..]) {
            (_, &[column]) | (&[column, ..], []) => return Ok(column),
            ([_, ..], _) => return Err(unclear()),
            ([], _) => {}
        }
        let free = (0..table.width()).filter(|&column| Some(column) != taken).collect_vec();
        // pandas' index comes last in Parquet.
        let free = free.into_iter().sorted_by_key(|&column| !table.is_index(column)).collect_vec();
        let first = *free.first().ok_or_else(unclear)?;
        let only_flags = (0..table.width()).all(|column| table.all(column, is_flag))
            && !table.cells(first).all_unique()
            && nodes.len() > 2;
        if table.width() < 2 || only_flags {
            return Err("no column names the nodes; each row needs a node, and then its values".into());
        }
        // Row numbers give way to a column that holds nodes and can't be labels.
        let is_numbering = (table.is_index(first) || table.counts_up(first)) && table.width() > 2;
        match free.get(1).copied().filter(|next| is_numbering && holds_nodes(next)) {
            Some(next) if is_key(table, next) || !holds_nodes(&first) => Ok(next),
            Some(_)
                if table.is_index(first) && !free[1..].iter().all(|&column| table.all(column, is_flag)) =>
            {
                Err(unclear())
            }
            _ => Ok(first),
        }
    }

    pub fn of<'a>(&self, fields: &[&'a str]) -> Option<&'a str> {
        let name = fields.get(self.column).copied().filter(|name| !name.is_empty())?;
        Some(if self.floats { without_point(name).unwrap_or(name) } else { name })
    }
}

impl Layout {
    pub fn new(table: &Table, nodes: &Names, wanted: &LabelColumns) -> Result<Self, Message> {
        let label = match &wanted.label {
            Some(wanted) => Some(table.chosen(wanted)?),
            None => columns::labels(&table.names, LABEL_NAMES, |column| is_key(table, column))?,
        };
        let node = NodeColumn::new(table, nodes, wanted.node.as_deref(), label)?;
        let after = node.column + 1..table.width();
        let others = (0..table.width())
            .filter(|&column| column != node.column && !table.is_index(column))
            .collect_vec();
        let is_full = table.sample.iter().all(|row| row.fields.len() == table.width());
        let are_indicators =
            after.len() > 1 && is_full && after.clone().all(|column| table.all(column, is_flag));
        let runs_on = table.sample.iter().any(|row| row.fields.len() > table.width());
        let is_plural = |column: usize| {
            table
                .names
                .get(column)
                .is_some_and(|name| name.to_lowercase().ends_with('s') && !simplified(name).ends_with("ss"))
        };
        let labels = match (label.or(others.iter().copied().exactly_one().ok()), label) {
            (_, None) if are_indicators => {
                let name = |(number, column): (usize, usize)| {
                    table.names.get(column).cloned().unwrap_or(number.to_string())
                };
                Cells::Indicators(after.enumerate().map(name).collect())
            }
            (_, None) if table.names.is_empty() => Self::without_header(table, nodes, node.column)?,
            // Further labels may run on past the last column.
            (Some(column), _)
                if after == (column..column + 1)
                    && (runs_on || !is_plural(column))
                    && wanted.label.is_none() =>
            {
                Cells::Rest
            }
            (Some(column), _) => Cells::Column { column, lists: is_plural(column) },
            (None, _)
                if !after.is_empty()
                    && after.clone().all(|column| simplified(&table.names[column]).starts_with("label")) =>
            {
                Cells::Rest
            }
            (None, _) => {
                return Err(Message::from("it is unclear which column holds the labels").advise(
                    "label_column",
                    Wanted::Any,
                    "to name it",
                ));
            }
        };
        Ok(Self { node, labels })
    }

    fn without_header(table: &Table, nodes: &Names, node: usize) -> Result<Cells, Message> {
        let labels =
            table.sample.iter().flat_map(|row| row.fields.iter().skip(node + 1)).unique().collect_vec();
        if table.width() > 2
            && labels.len() > table.sample.len()
            && labels.iter().all(|label| nodes.find(label).is_some())
        {
            return Err("there are more labels than nodes, and all are nodes' names; if each line lists a community, end the file's name in .cmty".into());
        }
        match (node + 1..table.width()).find(|&column| table.width() > node + 2 && table.is_measure(column)) {
            Some(column) => Err(Message::from(format!("column {} holds measurements", column + 1)).advise(
                "label_column",
                Wanted::Any,
                "to number the one with the labels",
            )),
            None => Ok(Cells::Rest),
        }
    }

    pub fn used(&self, table: &Table) -> Vec<usize> {
        match self.labels {
            Cells::Column { column, .. } => vec![self.node.column, column],
            Cells::Rest | Cells::Indicators(_) => (self.node.column..table.width()).collect(),
        }
    }

    pub fn node<'a>(&self, fields: &[&'a str]) -> Option<&'a str> {
        self.node.of(fields)
    }

    pub fn labels<'a>(&'a self, fields: &[&'a str]) -> Vec<&'a str> {
        let rest = fields.iter().skip(self.node.column + 1).copied();
        match &self.labels {
            Cells::Rest => rest.flat_map(|cell| items(cell, false)).collect(),
            Cells::Column { column, lists } => items(fields.get(*column).unwrap_or(&""), *lists),
            Cells::Indicators(names) => {
                let set = names.iter().zip(rest).filter(|(_, flag)| flag.starts_with(['1', 'T']));
                set.map(|(name, _)| name.as_str()).collect()
            }
        }
    }
}

/// The labels in a cell: a list from Python or Parquet, or if `lists` one like `a;b`.
fn items(cell: &str, lists: bool) -> Vec<&str> {
    if let Some(python_list) = cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']')) {
        return python_list.split(',').map(|label| label.trim().trim_matches(['\'', '"'])).collect();
    }
    let is_stored_list = cell.contains(ParquetCells::ITEM_SEPARATOR);
    cell.split(
        |c| if is_stored_list { c == ParquetCells::ITEM_SEPARATOR } else { lists && ";|,".contains(c) },
    )
    .map(str::trim)
    .collect()
}
