//! Connected components, ignoring direction.

use tne_numeric::Ragged;

use crate::Graph;

/// Disjoint sets of nodes.
#[derive(Debug, Clone)]
pub struct UnionFind(Vec<u32>);

impl UnionFind {
    /// Each of `nodes` nodes in a set of its own.
    pub fn new(nodes: usize) -> Self {
        Self((0..nodes as u32).collect())
    }

    /// The lowest node in the set of `node`.
    pub fn find(&mut self, mut node: u32) -> u32 {
        while self.0[node as usize] != node {
            self.0[node as usize] = self.0[self.0[node as usize] as usize];
            node = self.0[node as usize];
        }
        node
    }

    /// Joins two nodes' sets, and tells whether they were apart.
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }
}

/// The nodes of each component in ascending order, from the largest component down.
pub type Components = Ragged<u32>;

impl Graph {
    /// The weakly connected components.
    pub fn components(&self) -> Components {
        let mut sets = UnionFind::new(self.node_count());
        self.edges().for_each(|(u, v, _)| _ = sets.join(u, v));
        let roots: Vec<u32> = self.nodes().map(|node| sets.find(node)).collect();
        let by_root = Ragged::grouped(roots.len(), roots.iter().copied().zip(0..));
        let mut components: Vec<&[u32]> = by_root.iter().filter(|nodes| !nodes.is_empty()).collect();
        components.sort_by_key(|nodes| std::cmp::Reverse(nodes.len()));
        components.into_iter().map(|nodes| nodes.iter().copied()).collect()
    }

    /// The subgraph on the largest component.
    pub fn largest_component(&self) -> Self {
        match self.components().iter().next() {
            Some(nodes) if nodes.len() < self.node_count() => self.subgraph(nodes),
            _ => self.clone(),
        }
    }
}
