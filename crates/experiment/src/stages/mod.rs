//! The stages of a computation, as a graph: split, topics, vectors, topic vectors, embeddings and scores.
//!
//! A stage's key is a hash of its parameters, its inputs' keys and the code that computes it, so
//! equal keys mean equal results. Walks are drawn again by each stage that reads them, which is
//! faster than reading them back.

mod data;
mod embed;
mod pins;
mod score;
mod split;
mod store;
mod topics;
mod vectors;

use std::any::Any;
use std::collections::HashSet;
use std::fmt::{self, Debug};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use data::Data;
pub(crate) use data::GraphSource;
pub(crate) use embed::Embed;
pub(crate) use pins::{Outside, Pin, Pins, RUN_VARIABLE};
pub(crate) use score::Score;
pub(crate) use split::MakeSplit;
pub use store::Store;

/// The source of all that computes a score. No reader or writer is among it.
const SOURCE_HASHES: [&str; 9] = [
    tne_fingerprint::source_hash!("src/stages"),
    tne_pipeline::SOURCE_HASH,
    tne_numeric::SOURCE_HASH,
    tne_graph::SOURCE_HASH,
    tne_samplers::SOURCE_HASH,
    tne_topics::SOURCE_HASH,
    tne_geometry::SOURCE_HASH,
    tne_embedding::SOURCE_HASH,
    tne_evaluation::SOURCE_HASH,
];

/// The last of [`SOURCE_HASHES`] that a kind of stage depends on.
pub(crate) enum Code {
    Topics = 5,
    Embedding = 7,
    Evaluation = 8,
}

/// One hash of all the code that computes a score.
pub fn code_hash() -> String {
    tne_datasets::sha256(SOURCE_HASHES.concat())
}

/// A computation. Its `Debug` form must show all that decides its output.
pub(crate) trait Step: Debug + Send + Sync + 'static {
    /// What it computes.
    type Output: Serialize + DeserializeOwned + Any + Send + Sync;
    /// The kind of stage, for people.
    const KIND: &'static str;
    /// The code that computes it.
    const CODE: Code;

    /// The stages whose outputs it reads.
    fn inputs(&self) -> Vec<Job>;
    /// An estimate of its peak memory in bytes.
    fn memory(&self) -> u64;
    /// What tells it from others of its kind, for people.
    fn subject(&self) -> String;
    /// Computes the output, getting the inputs' from `store`.
    fn compute(&self, store: &Store) -> Result<Self::Output>;
}

/// A step with its key.
pub(crate) struct Stage<S> {
    key: String,
    pub step: S,
}

impl<S: Step> Stage<S> {
    pub fn new(step: S) -> Arc<Self> {
        let code = &SOURCE_HASHES[..=S::CODE as usize];
        Arc::new(Self { key: tne_datasets::sha256(format!("{} {code:?} {step:?}", S::KIND)), step })
    }
}

/// An input stands in a key for itself by its own key.
impl<S> Debug for Stage<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.key.fmt(formatter)
    }
}

/// A stage of any kind.
pub type Job = Arc<dyn AnyStage>;

/// What a scheduler needs to know of a stage.
pub trait AnyStage: Send + Sync {
    /// The hash that names its output.
    fn key(&self) -> &str;
    /// Its kind and subject, for people.
    fn describe(&self) -> String;
    /// The stages whose outputs it reads.
    fn inputs(&self) -> Vec<Job>;
    /// An estimate of its peak memory in bytes.
    fn memory(&self) -> u64;
    /// Makes sure that `store` has its output.
    fn run(&self, store: &Store) -> Result<()>;
}

impl<S: Step> AnyStage for Stage<S> {
    fn key(&self) -> &str {
        &self.key
    }

    fn describe(&self) -> String {
        format!("{}: {}", S::KIND, self.step.subject())
    }

    fn inputs(&self) -> Vec<Job> {
        self.step.inputs()
    }

    fn memory(&self) -> u64 {
        self.step.memory()
    }

    fn run(&self, store: &Store) -> Result<()> {
        store.get(self).map(drop)
    }
}

/// `goals` and all they depend on, once each and inputs first. A stage that is `done` is left
/// out, and with it whatever only it needs.
pub fn in_order(goals: impl IntoIterator<Item = Job>, done: &dyn Fn(&Job) -> bool) -> Vec<Job> {
    fn visit(job: Job, done: &dyn Fn(&Job) -> bool, seen: &mut HashSet<String>, order: &mut Vec<Job>) {
        if seen.insert(job.key().into()) && !done(&job) {
            job.inputs().into_iter().for_each(|input| visit(input, done, seen, order));
            order.push(job);
        }
    }
    let (mut seen, mut order) = (HashSet::new(), Vec::new());
    goals.into_iter().for_each(|goal| visit(goal, done, &mut seen, &mut order));
    order
}
