use tne_context::Result;
use tne_embedding::Spectral;
use tne_graph::Graph;
use tne_numeric::Seed;

use super::{Method, Trained, Uses};
use crate::settings::{Form, Settable};

impl Settable for Spectral {
    fn settings(&mut self, form: &mut Form) {
        form.field("dim", &mut self.dim, "The size of a vector, below the size of the largest component");
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl Method for Spectral {
    fn name(&self) -> &'static str {
        "spectral"
    }

    fn about(&self) -> &'static str {
        "Eigenvectors of the normalised Laplacian"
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
}
