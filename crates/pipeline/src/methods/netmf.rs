use tne_context::Result;
use tne_embedding::NetMf;
use tne_graph::Graph;
use tne_numeric::Seed;

use super::{Method, Trained, Uses};
use crate::Size;
use crate::settings::{Form, Settable};

impl Settable for NetMf {
    fn settings(&mut self, form: &mut Form) {
        form.field("dim", &mut self.dim, "The size of a vector");
        form.field(
            "window",
            &mut self.window,
            "The longest walk. With 0, it is 80 over the mean degree, at most 30",
        );
        form.field(
            "shift",
            &mut self.shift,
            "How many times more often than by chance a node must be reached to count",
        );
        form.field("columns", &mut self.columns, "The matrix's columns. With 0, one for each node, or as many groups of nodes as a fixed effort allows");
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl Method for NetMf {
    fn name(&self) -> &'static str {
        "netmf"
    }

    fn about(&self) -> &'static str {
        "The matrix that DeepWalk implicitly factorises, factorised outright"
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: false }
    }

    fn dim(&self) -> usize {
        self.dim
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        Ok(self.embed(graph, Seed::new(seed))?.into())
    }

    fn memory(&self, size: Size) -> u64 {
        3 * size.table(self.dim) + 6 * size.nodes.pow(2).min(125_000_000)
    }
}
