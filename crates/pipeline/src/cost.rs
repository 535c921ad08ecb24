//! What estimates of memory are made from.

use tne_graph::Graph;
use tne_numeric::LANES;

/// The size of a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    /// Its nodes.
    pub nodes: u64,
    /// The total length of its neighbour lists.
    pub arcs: u64,
}

impl Size {
    /// The size of `graph`.
    pub fn of(graph: &Graph) -> Self {
        Self { nodes: graph.node_count() as u64, arcs: graph.arc_count() as u64 }
    }

    /// The bytes of a table with this many numbers for each node.
    pub fn table(self, columns: usize) -> u64 {
        4 * self.nodes * columns.next_multiple_of(LANES) as u64
    }

    /// The bytes of the graph and of a method's working copies of it.
    pub fn graph(self) -> u64 {
        24 * self.arcs + self.table(32)
    }
}
