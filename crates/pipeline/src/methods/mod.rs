//! The methods that give node vectors. A new one is a file here and a row of [`all`].

#[cfg(feature = "files")]
mod command;
mod default;
mod latent_space;
mod netmf;
#[cfg(feature = "files")]
mod ready_made;
mod rolx;
mod spectral;
mod walk;

use std::fmt::Debug;
use std::path::PathBuf;

use dyn_clone::DynClone;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tne_context::Result;
use tne_graph::Graph;

#[cfg(feature = "files")]
pub use command::Command;
#[cfg(feature = "files")]
pub use ready_made::{ReadyMade, USUAL_DIM};
pub use tne_embedding::rolx::Reduction;
pub use tne_embedding::skipgram::Trainer;
pub use tne_embedding::{Blend, LatentSpace, NetMf, Rolx, SkipGram, Spectral};
pub use tne_samplers::{Budget, DeepWalk, Mixture, Node2vec, Sampler};
pub use walk::{WalkMethod, WalkSource};

use crate::Size;
use crate::settings::Settable;

/// The registry: every method, with its defaults.
pub fn all() -> Vec<Box<dyn Method>> {
    vec![
        Box::new(Blend::default()),
        Box::new(WalkMethod::new(Sampler::DeepWalk(DeepWalk::default()))),
        Box::new(WalkMethod::new(Sampler::Node2vec(Node2vec::default()))),
        Box::new(WalkMethod::new(Sampler::Mixture(Mixture::default()))),
        Box::new(WalkMethod::new(Sampler::Bfs)),
        Box::new(WalkMethod::new(Sampler::Dfs)),
        Box::new(Spectral::default()),
        Box::new(LatentSpace::default()),
        Box::new(Rolx::default()),
        Box::new(NetMf::default()),
        #[cfg(feature = "files")]
        Box::new(WalkMethod { walks: WalkSource::File(PathBuf::new()), training: SkipGram::default() }),
        #[cfg(feature = "files")]
        Box::new(ReadyMade::default()),
        #[cfg(feature = "files")]
        Box::new(Command::default()),
    ]
}

/// A way to give each node a vector. Its `Debug` form is its cache key, so that must show all that
/// decides its vectors.
pub trait Method: Settable + DynClone + Debug + Send + Sync {
    /// Its value of the setting `method`.
    fn name(&self) -> &'static str;

    /// What it is, in a line.
    fn about(&self) -> &'static str;

    /// What it can use of a graph.
    fn uses(&self) -> Uses;

    /// The size of a vector, or a guess where only running tells.
    fn dim(&self) -> usize;

    /// Embeds `graph`.
    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained>;

    /// An estimate of the bytes that it takes besides the graph.
    fn memory(&self, size: Size) -> u64 {
        6 * size.table(self.dim())
    }

    /// The settings that choose it when no method is named.
    fn implied_by(&self) -> &'static [&'static str] {
        &[]
    }

    /// Its walks and training, if topics can share them.
    fn skip_gram(&self) -> Option<&WalkMethod> {
        None
    }

    /// Whether the distance of two vectors stands for the chance of an edge.
    fn models_edges(&self) -> bool {
        false
    }

    /// Where its vectors come from.
    fn origin(&self) -> Origin {
        Origin::Computed
    }
}

dyn_clone::clone_trait_object!(Method);

/// What a method or a topic model can use of a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Uses {
    /// The edges' weights.
    pub weights: bool,
    /// The edges' direction.
    pub direction: bool,
}

/// Where a method's vectors come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// The graph and the seed alone.
    Computed,
    /// Another program.
    Program {
        /// The files that it is known to depend on.
        files: Vec<PathBuf>,
        /// Whether it may depend on others, so that its result can't be cached.
        has_others: bool,
    },
    /// A file that was made beforehand, and so may have seen any held-out edge.
    ReadyMade {
        /// The file.
        file: PathBuf,
        /// The checksum of the link split that it was made for, if it can have one.
        split: Option<String>,
    },
}

impl Origin {
    /// The files that the vectors depend on.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Computed => &[],
            Self::Program { files, .. } => files,
            Self::ReadyMade { file, .. } => std::slice::from_ref(file),
        }
    }

    /// Whether the vectors can't be made again for another graph.
    pub fn is_ready_made(&self) -> bool {
        matches!(self, Self::ReadyMade { .. })
    }
}

/// What a method returns.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trained {
    /// A row for each node.
    pub vectors: Array2<f32>,
    /// Skip-gram's context matrix.
    pub contexts: Option<Array2<f32>>,
    /// What a likelihood model reports of its fit.
    pub fit: Vec<(String, f64)>,
}

impl From<Array2<f32>> for Trained {
    fn from(vectors: Array2<f32>) -> Self {
        Self { vectors, contexts: None, fit: Vec::new() }
    }
}
