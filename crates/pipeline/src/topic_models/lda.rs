use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::Seed;
use tne_topics::{Lda, Topics};

use super::{TopicModel, Walks};
use crate::methods::Uses;
use crate::settings::{Form, Settable};

impl Settable for Lda {
    fn settings(&mut self, form: &mut Form) {
        form.field("k", &mut self.k, "The number of topics");
        form.field("alpha", &mut self.alpha, "The prior on a walk's topics; lower gives a walk fewer");
        form.field("beta", &mut self.beta, "The prior on a topic's nodes; lower gives a topic fewer");
        form.field(
            "sweeps",
            &mut self.sweeps,
            "Gibbs sweeps. With 0, sampling stops when the likelihood is flat",
        );
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl TopicModel for Lda {
    fn name(&self) -> &'static str {
        "lda"
    }

    fn about(&self) -> &'static str {
        "Latent Dirichlet allocation, with walks as documents"
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: true }
    }

    fn run(&self, _graph: &Graph, walks: Walks, seed: Seed) -> Result<Topics> {
        self.fit(&walks()?, seed)
    }

    fn walk_topics(&self) -> Option<usize> {
        Some(self.k)
    }
}
