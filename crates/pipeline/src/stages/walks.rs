//! The walks that a stage reads.

use anyhow::Result;
use tne_graph::Graph;
use tne_numeric::Seed;
use tne_samplers::Corpus;

use super::GraphSource;
use crate::files;
use crate::recipe::WalkSource;

impl WalkSource {
    /// The walks on `graph`.
    pub fn corpus<'g>(&self, graph: &'g Graph, seed: u64) -> Result<Corpus<'g>> {
        let seed = Seed::new(seed);
        Ok(match self {
            Self::Sampled(sampler, budget) => sampler.sample(graph, budget, seed)?,
            Self::File(file) => {
                let walks = files::walks::read(&file.path, graph.names())?;
                file.verify()?;
                Corpus::from_walks(graph.node_count(), &walks, seed)
            }
        })
    }

    /// About how many positions the walks have.
    pub(super) fn positions(&self, graph: &GraphSource) -> u64 {
        match self {
            Self::Sampled(_, budget) => {
                graph.dataset().graph.node_count() as u64 * (budget.walks * budget.length) as u64
            }
            Self::File(file) => file.path.metadata().map_or(0, |file| file.len() / 2),
        }
    }

    /// The bytes that the corpus takes.
    pub(super) fn bytes(&self, graph: &GraphSource) -> u64 {
        match self {
            Self::Sampled(..) => 6 * self.positions(graph).min(Corpus::MAX_STORED as u64),
            Self::File(_) => 10 * self.positions(graph),
        }
    }
}
