use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::Seed;
use tne_topics::{BigClam, Topics};

use super::{TopicModel, Walks};
use crate::Size;
use crate::methods::Uses;
use crate::settings::{Form, Settable};

impl Settable for BigClam {
    fn settings(&mut self, form: &mut Form) {
        form.field("k", &mut self.k, "The number of topics");
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl TopicModel for BigClam {
    fn name(&self) -> &'static str {
        "bigclam"
    }

    fn about(&self) -> &'static str {
        "Overlapping communities"
    }

    fn uses(&self) -> Uses {
        Uses { weights: false, direction: false }
    }

    fn run(&self, graph: &Graph, _walks: Walks, seed: Seed) -> Result<Topics> {
        self.fit(graph, seed)
    }

    fn memory(&self, size: Size) -> u64 {
        size.table(self.k)
    }

    fn overlaps(&self) -> bool {
        true
    }
}
