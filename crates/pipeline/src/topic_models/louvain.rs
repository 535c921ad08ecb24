use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Seed, check};
use tne_topics::{Louvain, Topics};

use super::{TopicModel, Walks};
use crate::methods::Uses;
use crate::settings::{Form, Settable};

/// How much finer each level is than the one before.
const RESOLUTION_STEP: f64 = 4.0;

/// Louvain communities at one or more resolutions.
#[derive(Debug, Clone, PartialEq)]
pub struct LouvainLevels {
    /// The coarsest level.
    pub coarsest: Louvain,
    /// The number of levels.
    pub levels: usize,
}

impl Default for LouvainLevels {
    fn default() -> Self {
        Self { coarsest: Louvain::default(), levels: 1 }
    }
}

impl Settable for LouvainLevels {
    fn settings(&mut self, form: &mut Form) {
        form.field("resolution", &mut self.coarsest.resolution, "Higher values give smaller communities");
        form.field(
            "levels",
            &mut self.levels,
            "Each further level has four times the resolution, and the levels' vectors are averaged",
        );
    }

    fn validate(&self) -> Result<()> {
        check::within("levels", self.levels, 1..=8)?;
        self.coarsest.check()
    }
}

impl TopicModel for LouvainLevels {
    fn name(&self) -> &'static str {
        "louvain"
    }

    fn about(&self) -> &'static str {
        "Disjoint communities of high modularity, as many as it finds"
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: false }
    }

    fn run(&self, graph: &Graph, _walks: Walks, seed: Seed) -> Result<Topics> {
        self.coarsest.fit(graph, seed)
    }

    fn levels(&self) -> Option<Vec<Box<dyn TopicModel>>> {
        let level = |level: usize| -> Box<dyn TopicModel> {
            let resolution = self.coarsest.resolution * RESOLUTION_STEP.powi(level as i32);
            Box::new(Self { coarsest: Louvain { resolution }, levels: 1 })
        };
        Some((0..self.levels).map(level).collect())
    }
}
