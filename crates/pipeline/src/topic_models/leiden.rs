use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::Seed;
use tne_topics::{Leiden, Topics};

use super::{TopicModel, Walks};
use crate::methods::Uses;
use crate::settings::{Form, Settable};

impl Settable for Leiden {
    fn settings(&mut self, form: &mut Form) {
        form.field("resolution", &mut self.resolution, "Higher values give smaller communities");
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl TopicModel for Leiden {
    fn name(&self) -> &'static str {
        "leiden"
    }

    fn about(&self) -> &'static str {
        "Like louvain, with a higher modularity for a few times the work"
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: false }
    }

    fn run(&self, graph: &Graph, _walks: Walks, seed: Seed) -> Result<Topics> {
        self.fit(graph, seed)
    }
}
