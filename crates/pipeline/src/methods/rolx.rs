use tne_context::Result;
use tne_embedding::Rolx;
use tne_graph::Graph;
use tne_numeric::Seed;

use super::{Method, Trained, Uses};
use crate::settings::{Form, Settable};

/// About how many features remain after pruning.
const USUAL_DIM: usize = 64;

impl Settable for Rolx {
    fn settings(&mut self, form: &mut Form) {
        form.field("reduction", &mut self.reduction, "How the structural features become a vector");
        form.field(
            "dim",
            &mut self.dim,
            "The size of a vector. With 0, PCA keeps every feature and NMF picks the number of roles",
        );
        form.field(
            "depth",
            &mut self.depth,
            "Rounds of adding the neighbours' sums and means to the features",
        );
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl Method for Rolx {
    fn name(&self) -> &'static str {
        "rolx"
    }

    fn about(&self) -> &'static str {
        "Structural roles, in which distant nodes can be alike"
    }

    fn uses(&self) -> Uses {
        Uses { weights: false, direction: false }
    }

    fn dim(&self) -> usize {
        self.dim.or(USUAL_DIM)
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        Ok(self.embed(graph, Seed::new(seed))?.into())
    }
}
