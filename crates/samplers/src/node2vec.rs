//! Biased walks (Grover and Leskovec 2016, *node2vec*).
//!
//! Having come from t to v, a neighbour x weighs 1/p if it is t, 1 if t has an edge to it, and
//! 1/q otherwise, times the weight of the edge from v.

use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::check;

use crate::second_order::SecondOrder;

/// The biases of a node2vec walk. The defaults are the TNE paper's.
#[derive(Debug, Clone, PartialEq)]
pub struct Node2vec {
    /// Higher values make a step back rarer.
    pub p: f64,
    /// Higher values keep the walk near the previous node.
    pub q: f64,
}

impl Default for Node2vec {
    fn default() -> Self {
        Self { p: 4.0, q: 1.0 }
    }
}

impl Node2vec {
    pub(crate) fn check(&self) -> Result<()> {
        check::positive("p", self.p)?;
        check::positive("q", self.q)
    }

    pub(crate) fn walker<'g>(&self, graph: &'g Graph) -> SecondOrder<'g> {
        SecondOrder::new(graph, self.q != 1.0, |[back, shared, outward]| {
            [back / self.p, shared, outward / self.q]
        })
    }
}
