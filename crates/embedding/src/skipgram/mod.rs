//! Skip-gram with negative sampling (Mikolov et al. 2013), for node and topic vectors alike.
//!
//! Each position has an input row u, which is its node's or its topic's, and predicts the context
//! rows c of the nodes around it. Gradient ascent raises, for each such pair,
//!
//! ```text
//! ln sigmoid(u . c) + sum over `negative` draws c' of ln sigmoid(-u . c'),
//! ```
//!
//! with c' drawn by frequency^0.75. So u moves by (1 - sigmoid(u . c)) c and by
//! -sigmoid(u . c') c', and the context rows by the same factors times u.

mod batched;
mod changes;
mod group;
mod pace;
mod plain;
mod text;

use strum::{IntoStaticStr, VariantArray};
use tne_context::Result;
use tne_numeric::{Rows, Seed, check};
use tne_samplers::Corpus;
use tne_topics::Topics;

use self::text::Text;

const FINAL_RATE: f64 = 0.0001;

/// How the gradient is followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Trainer {
    /// Tiles of pairs, in parallel.
    Batched,
    /// One pair at a time on one thread, as word2vec does. It is the reference for tests.
    Plain,
}

/// The parameters of skip-gram. The defaults are the TNE paper's.
#[derive(Debug, Clone, PartialEq)]
pub struct SkipGram {
    /// The size of a vector.
    pub dim: usize,
    /// How far a position may look to each side. Its reach is uniform from 1 to this.
    pub window: usize,
    /// Passes over the corpus.
    pub epochs: usize,
    /// Negative samples for each pair.
    pub negative: usize,
    /// The first learning rate, which falls linearly.
    pub learning_rate: f64,
    /// Nodes with a larger share of the corpus than this are thinned; 0 keeps all.
    pub subsample: f64,
    /// How the gradient is followed.
    pub trainer: Trainer,
}

impl Default for SkipGram {
    fn default() -> Self {
        Self {
            dim: 128,
            window: 10,
            epochs: 5,
            negative: 5,
            learning_rate: 0.025,
            subsample: 1e-3,
            trainer: Trainer::Batched,
        }
    }
}

/// The two matrices of a skip-gram model.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The embedding: a row for each node or topic.
    pub inputs: Rows,
    /// A row for each node.
    pub contexts: Rows,
}

impl SkipGram {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::dim("dim", self.dim)?;
        check::within("window", self.window, 1..=100_000)?;
        check::within("epochs", self.epochs, 1..=100_000)?;
        check::within("negative", self.negative, 1..=1000)?;
        check::within("learning_rate", self.learning_rate, 1e-6..=1.0)?;
        check::within("subsample", self.subsample, 0.0..=1.0)
    }

    /// Trains node vectors.
    pub fn train(&self, corpus: &Corpus, seed: Seed) -> Result<Model> {
        self.fit(corpus, None, None, seed.derive("node vectors"))
    }

    /// Trains topic vectors, starting from a node model's `contexts` if given. Those must have
    /// [`Self::dim`] columns, and `topics` must come from this corpus or its graph.
    pub fn train_topics(
        &self,
        corpus: &Corpus,
        topics: &Topics,
        contexts: Option<Rows>,
        seed: Seed,
    ) -> Result<Model> {
        self.fit(corpus, Some(topics), contexts, seed.derive("topic vectors"))
    }

    fn fit(
        &self,
        corpus: &Corpus,
        topics: Option<&Topics>,
        contexts: Option<Rows>,
        seed: Seed,
    ) -> Result<Model> {
        self.check()?;
        let contexts = contexts.unwrap_or_else(|| Rows::zeros(corpus.node_count(), self.dim));
        check::within("dim", self.dim, contexts.dim()..=contexts.dim())?;
        let rows = topics.map_or(corpus.node_count(), Topics::count);
        let inputs = Rows::uniform(rows, self.dim, 0.5 / self.dim as f32, seed.derive("start"));
        let mut model = Model { inputs, contexts };
        let text = Text::new(self, corpus, topics, seed)?;
        match self.trainer {
            Trainer::Batched => batched::train(&text, &mut model)?,
            Trainer::Plain => plain::train(&text, &mut model)?,
        }
        Ok(model)
    }
}
