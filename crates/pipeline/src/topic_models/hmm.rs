use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::Seed;
use tne_topics::{Hmm, Topics};

use super::{TopicModel, Walks};
use crate::methods::Uses;
use crate::settings::{Form, Settable};

impl Settable for Hmm {
    fn settings(&mut self, form: &mut Form) {
        form.field("k", &mut self.k, "The number of topics");
        form.field("start_prior", &mut self.start_prior, "The prior on a walk's first topic");
        form.field(
            "transition_prior",
            &mut self.transition_prior,
            "The prior on the topic that follows another",
        );
        form.field("emission_prior", &mut self.emission_prior, "The prior on a topic's nodes");
        form.field(
            "batches",
            &mut self.batches,
            "Updates. With 0, enough to see every walk, and at least 2,000",
        );
        form.field(
            "batch_size",
            &mut self.batch_size,
            "Walks in an update. With 0, one for every 32 nodes, and at least 100",
        );
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl TopicModel for Hmm {
    fn name(&self) -> &'static str {
        "hmm"
    }

    fn about(&self) -> &'static str {
        "A hidden Markov model of the walks"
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
