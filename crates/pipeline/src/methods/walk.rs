use tne_context::Result;
use tne_embedding::SkipGram;
use tne_graph::Graph;
use tne_numeric::Seed;
use tne_samplers::{Budget, Corpus, DeepWalk, Sampler};

use super::{Method, Origin, Trained, Uses};
use crate::Size;
use crate::settings::{Form, Settable};

/// Skip-gram on walks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WalkMethod {
    /// The walks.
    pub walks: WalkSource,
    /// The training.
    pub training: SkipGram,
}

/// Where walks come from.
#[derive(Debug, Clone, PartialEq)]
pub enum WalkSource {
    /// A sampler.
    Sampled(Sampler, Budget),
    /// A file with a walk on each line.
    #[cfg(feature = "files")]
    File(std::path::PathBuf),
}

impl Default for WalkSource {
    fn default() -> Self {
        Self::Sampled(Sampler::DeepWalk(DeepWalk::default()), Budget::default())
    }
}

impl WalkSource {
    /// The walks on `graph`.
    pub fn corpus<'g>(&self, graph: &'g Graph, seed: u64) -> Result<Corpus<'g>> {
        let seed = Seed::new(seed);
        match self {
            Self::Sampled(sampler, budget) => sampler.sample(graph, budget, seed),
            #[cfg(feature = "files")]
            Self::File(path) => {
                Ok(Corpus::from_walks(graph.node_count(), &tne_io::read::walks(path, graph.names())?, seed))
            }
        }
    }

    /// Where the walks come from.
    pub fn origin(&self) -> Origin {
        match self {
            Self::Sampled(..) => Origin::Computed,
            #[cfg(feature = "files")]
            Self::File(path) => Origin::ReadyMade { file: path.clone(), split: None },
        }
    }

    fn is_search(&self) -> bool {
        matches!(self, Self::Sampled(sampler, _) if sampler.is_search())
    }

    /// About how many positions the walks have.
    pub(crate) fn positions(&self, size: Size) -> u64 {
        match self {
            Self::Sampled(_, budget) => size.nodes * (budget.walks * budget.length) as u64,
            #[cfg(feature = "files")]
            Self::File(path) => path.metadata().map_or(0, |file| file.len() / 2),
        }
    }

    /// The bytes that the corpus takes.
    pub(crate) fn memory(&self, size: Size) -> u64 {
        match self {
            Self::Sampled(..) => 6 * self.positions(size).min(Corpus::MAX_STORED as u64),
            #[cfg(feature = "files")]
            Self::File(_) => 10 * self.positions(size),
        }
    }
}

impl Settable for WalkSource {
    fn settings(&mut self, form: &mut Form) {
        match self {
            Self::Sampled(sampler, budget) => {
                sampler_settings(sampler, form);
                form.field("walks", &mut budget.walks, "Walks from each node");
                form.field("length", &mut budget.length, "Nodes in a walk");
            }
            #[cfg(feature = "files")]
            Self::File(path) => {
                form.field("walk_file", path, "A file with a walk on each line, in place of a sampler")
            }
        }
    }

    fn validate(&self) -> Result<()> {
        match self {
            Self::Sampled(sampler, budget) => sampler.check().and(budget.check()),
            #[cfg(feature = "files")]
            Self::File(path) => super::ready_made::require_file("walk_file", path),
        }
    }
}

fn sampler_settings(sampler: &mut Sampler, form: &mut Form) {
    match sampler {
        Sampler::DeepWalk(walk) => {
            form.field("restart", &mut walk.restart, "The chance of jumping back to the walk's start");
        }
        Sampler::Node2vec(walk) => {
            form.field("p", &mut walk.p, "A step back weighs 1/p");
            form.field("q", &mut walk.q, "A step away from the previous node weighs 1/q");
        }
        Sampler::Mixture(walk) => {
            form.field("return_chance", &mut walk.return_chance, "The chance of a step back");
            form.field(
                "shared_chance",
                &mut walk.shared_chance,
                "The chance of a step to a neighbour of the previous node",
            );
        }
        Sampler::Bfs | Sampler::Dfs => {}
    }
}

impl WalkMethod {
    /// The paper's walks and training, with this sampler.
    pub fn new(sampler: Sampler) -> Self {
        Self { walks: WalkSource::Sampled(sampler, Budget::default()), training: SkipGram::default() }
    }

    /// The settings of how the gradient is followed, which topic vectors share.
    pub(crate) fn descent_settings(&mut self, form: &mut Form) {
        let training = &mut self.training;
        form.field(
            "epochs",
            &mut training.epochs,
            "How many times training goes through all the walks. Time grows with it, and one is often enough",
        );
        form.field(
            "negative",
            &mut training.negative,
            "For each near node that a node is drawn towards, the random ones that it is pushed away from",
        );
        form.field(
            "learning_rate",
            &mut training.learning_rate,
            "The first step size, which falls linearly to 0.0001",
        );
        form.field(
            "subsample",
            &mut training.subsample,
            "Nodes with a larger share of the walks are thinned; 0 keeps all",
        );
        form.field("trainer", &mut training.trainer, "`plain` is the slow, pair-by-pair reference");
    }

    fn description(&self) -> (&'static str, &'static str, &'static [&'static str]) {
        match &self.walks {
            WalkSource::Sampled(Sampler::DeepWalk(_), _) => {
                ("deepwalk", "Skip-gram on uniform walks", &["topics"])
            }
            WalkSource::Sampled(Sampler::Node2vec(_), _) => {
                ("node2vec", "Skip-gram on walks biased by the previous node", &["p", "q"])
            }
            WalkSource::Sampled(Sampler::Mixture(_), _) => {
                ("mixture", "Skip-gram on walks that first choose a kind of step", &[])
            }
            WalkSource::Sampled(Sampler::Bfs, _) => ("bfs", "Skip-gram on breadth-first neighbourhoods", &[]),
            WalkSource::Sampled(Sampler::Dfs, _) => ("dfs", "Skip-gram on depth-first neighbourhoods", &[]),
            #[cfg(feature = "files")]
            WalkSource::File(_) => ("walk-file", "Skip-gram on walks from a file", &["walk_file"]),
        }
    }
}

impl Settable for WalkMethod {
    fn settings(&mut self, form: &mut Form) {
        self.walks.settings(form);
        form.field("dim", &mut self.training.dim, "The size of a vector");
        form.when(!self.walks.is_search(), |form| {
            form.field(
                "window",
                &mut self.training.window,
                "How many steps apart in a walk two nodes still count as near. A small one finds roles, a large one communities",
            );
        });
        self.descent_settings(form);
    }

    fn validate(&self) -> Result<()> {
        self.training.check().and(self.walks.validate())
    }
}

impl Method for WalkMethod {
    fn name(&self) -> &'static str {
        self.description().0
    }

    fn about(&self) -> &'static str {
        self.description().1
    }

    fn implied_by(&self) -> &'static [&'static str] {
        self.description().2
    }

    fn uses(&self) -> Uses {
        Uses { weights: !self.walks.is_search(), direction: true }
    }

    fn dim(&self) -> usize {
        self.training.dim
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        let model = self.training.train(&self.walks.corpus(graph, seed)?, Seed::new(seed))?;
        Ok(Trained { contexts: Some(model.contexts.into_array()), ..model.inputs.into_array().into() })
    }

    fn memory(&self, size: Size) -> u64 {
        4 * size.table(self.dim()) + self.walks.memory(size)
    }

    fn skip_gram(&self) -> Option<&WalkMethod> {
        Some(self)
    }

    fn origin(&self) -> Origin {
        self.walks.origin()
    }
}
