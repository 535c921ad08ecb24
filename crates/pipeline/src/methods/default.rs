use tne_context::Result;
use tne_embedding::Blend;
use tne_graph::Graph;
use tne_numeric::Seed;

use super::{Method, Trained, Uses};
use crate::Size;
use crate::settings::{Form, Settable};

impl Settable for Blend {
    fn settings(&mut self, form: &mut Form) {
        self.netmf.settings(form);
        form.field(
            "smoothing",
            &mut self.smoothing,
            "Steps that smooth the communities' part over the graph",
        );
        form.field(
            "neighbour_weight",
            &mut self.neighbour_weight,
            "Multiplies the weight of the neighbours' part; 0 leaves it out",
        );
        form.field(
            "role_weight",
            &mut self.role_weight,
            "Multiplies the weight of the role's part; 0 leaves it out",
        );
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl Method for Blend {
    fn name(&self) -> &'static str {
        "default"
    }

    fn about(&self) -> &'static str {
        "The default recipe: a node's communities, neighbours and role, side by side"
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: true }
    }

    fn dim(&self) -> usize {
        self.netmf.dim
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        Ok(self.embed(graph, Seed::new(seed))?.into())
    }

    fn memory(&self, size: Size) -> u64 {
        let cells = (size.nodes * size.nodes).min(60_000_000);
        size.table(self.dim() * 5 / 4) + 6 * cells
    }
}
