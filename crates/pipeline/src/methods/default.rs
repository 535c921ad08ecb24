use tne_context::Result;
use tne_embedding::{NetMf, Propagation};
use tne_graph::Graph;
use tne_numeric::Auto;

use super::{Method, Trained, Uses};
use crate::Size;
use crate::recipe::Finish;
use crate::settings::{Form, Settable};

/// The method of the default recipe. `experiments/recipe-ablation.toml` tests each of its parts.
#[derive(Debug, Clone, PartialEq)]
pub struct DefaultMethod(pub NetMf);

impl Default for DefaultMethod {
    fn default() -> Self {
        Self(NetMf { dim: 256, window: Auto::Automatic, ..NetMf::default() })
    }
}

impl Settable for DefaultMethod {
    fn settings(&mut self, form: &mut Form) {
        self.0.settings(form);
    }

    fn validate(&self) -> Result<()> {
        self.0.check()
    }
}

impl Method for DefaultMethod {
    fn name(&self) -> &'static str {
        "default"
    }

    fn about(&self) -> &'static str {
        "The default recipe: NetMF, smoothed and scaled, with the degree"
    }

    fn uses(&self) -> Uses {
        self.0.uses()
    }

    fn dim(&self) -> usize {
        self.0.dim
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        self.0.run(graph, seed)
    }

    fn memory(&self, size: Size) -> u64 {
        self.0.memory(size)
    }

    fn finish(&self) -> Finish {
        let propagation = Propagation { propagate: 3, ..Propagation::default() };
        Finish { propagation, row_length: 1.0, length_gain: 2.0, degree_weight: 0.2 }
    }
}
