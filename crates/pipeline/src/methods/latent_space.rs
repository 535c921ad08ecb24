use tne_context::Result;
use tne_embedding::LatentSpace;
use tne_graph::Graph;
use tne_numeric::Seed;

use super::{Method, Trained, Uses};
use crate::settings::{Form, Settable};

impl Settable for LatentSpace {
    fn settings(&mut self, form: &mut Form) {
        form.field("dim", &mut self.dim, "The size of a vector");
        form.field("iterations", &mut self.iterations, "Gradient steps");
        form.field(
            "prior",
            &mut self.prior,
            "How strongly positions are drawn to the origin: their prior's precision",
        );
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl Method for LatentSpace {
    fn name(&self) -> &'static str {
        "latent-space"
    }

    fn about(&self) -> &'static str {
        "Positions whose distance gives the chance of an edge"
    }

    fn uses(&self) -> Uses {
        Uses { weights: false, direction: false }
    }

    fn dim(&self) -> usize {
        self.dim
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        let fitted = self.fit(graph, Seed::new(seed))?;
        let fit =
            vec![("log-likelihood".into(), fitted.log_likelihood), ("alpha".into(), fitted.alpha.into())];
        Ok(Trained { fit, ..fitted.positions.into() })
    }

    fn models_edges(&self) -> bool {
        true
    }
}
