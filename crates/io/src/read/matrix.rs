//! What the formats for matrices share. Nodes are named by their row or column.

use tne_context::Message;
use tne_graph::Labels;

use super::weights::Weights;
use super::{Options, Parsed, limits};

#[derive(Debug, Default)]
pub(super) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// The row, column and value of each entry that isn't zero.
    pub entries: Vec<(u32, u32, f64)>,
}

/// Refuses a shape past the limit, or one whose names alone would not fit in memory.
pub(super) fn check_shape(rows: usize, columns: usize) -> Result<(), Message> {
    const BYTES_PER_NAME: u64 = 100;
    let nodes = rows.max(columns);
    if nodes > limits::DECLARED_NODES {
        return Err(format!("{nodes} nodes are more than the limit of {}", limits::DECLARED_NODES).into());
    }
    let fits = tne_context::admit(&format!("a matrix of {nodes} nodes"), BYTES_PER_NAME * nodes as u64);
    fits.map_err(|error| error.to_string().into())
}

/// Declares the nodes of a matrix of this shape, numbered from `first`. A rectangle has two sides.
pub(super) fn declare(rows: usize, columns: usize, first: usize) -> Result<Parsed, Message> {
    check_shape(rows, columns)?;
    let mut parsed = Parsed { two_sided: rows != columns, ..Parsed::default() };
    (first..first + rows).for_each(|row| parsed.edges.add_node(&row.to_string()));
    (first..first + columns).for_each(|column| parsed.edges.add_target(&column.to_string()));
    Ok(parsed)
}

impl Matrix {
    /// From compressed sparse rows or, if `by_columns`, columns. It is `None` if the parts don't fit together.
    pub fn compressed(
        shape: [usize; 2],
        starts: &[f64],
        places: &[f64],
        values: &[f64],
        by_columns: bool,
    ) -> Option<Self> {
        let [rows, columns] = shape;
        if !starts.is_sorted() || starts.len().checked_sub(1)? != if by_columns { columns } else { rows } {
            return None;
        }
        let mut matrix = Self { rows, columns, entries: Vec::new() };
        for (line, &[start, end]) in starts.array_windows().enumerate() {
            for entry in start as usize..end as usize {
                let place = *places.get(entry)? as usize;
                let (row, column) = if by_columns { (place, line) } else { (line, place) };
                matrix.push(row, column, *values.get(entry)?)?;
            }
        }
        Some(matrix)
    }

    /// Adds an entry, unless it lies outside.
    pub fn push(&mut self, row: usize, column: usize, value: f64) -> Option<()> {
        let entry = (u32::try_from(row).ok()?, u32::try_from(column).ok()?, value);
        (row < self.rows && column < self.columns)
            .then(|| self.entries.extend((value != 0.0).then_some(entry)))
    }

    /// The matrix as a graph whose nodes are numbered from `first`.
    pub fn graph(&self, first: usize, options: &Options) -> Result<Parsed, Message> {
        let mut parsed = declare(self.rows, self.columns, first)?;
        let names: Vec<String> =
            (first..first + self.rows.max(self.columns)).map(|node| node.to_string()).collect();
        let weights = Weights::new(options, []);
        for &(row, column, value) in &self.entries {
            parsed.edges.add_edge(&names[row as usize], &names[column as usize], weights.of(value)?);
        }
        Ok(parsed)
    }

    /// A matrix of nodes by labels, or one column with each node's label.
    pub fn labels(&self) -> Labels {
        if self.columns != 1 {
            return self
                .entries
                .iter()
                .map(|(node, label, _)| (node.to_string(), label.to_string()))
                .collect();
        }
        let mut labels = vec![0.0; self.rows];
        self.entries.iter().for_each(|&(node, _, label)| labels[node as usize] = label);
        let known = labels.iter().enumerate().filter(|(_, label)| !label.is_nan());
        known.map(|(node, label)| (node.to_string(), label.to_string())).collect()
    }
}
