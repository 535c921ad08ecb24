//! The stages of a computation, as a graph: split, topics, vectors, topic vectors and scores.
//!
//! A stage's key is a hash of its parameters, its inputs' keys and the code that computes it, so
//! equal keys mean equal results. Walks are drawn again by each stage that reads them, which is
//! faster than reading them back.

mod embed;
mod external;
mod score;
mod split;
mod store;
mod topics;
mod vectors;
mod walks;

use std::any::Any;
use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

pub use embed::Embed;
pub use score::{Measure, Score};
pub use split::{GraphSource, MakeSplit};
pub use store::Store;

use crate::SOURCE_HASHES;

/// A computation. Its serialised form must hold all that decides its output.
pub trait Step: Serialize + Send + Sync + 'static {
    /// What it computes.
    type Output: Serialize + DeserializeOwned + Any + Send + Sync;
    /// The kind of stage, for people.
    const KIND: &'static str;
    /// How many of the source hashes, in the order of the crates, cover its code.
    const CRATES: usize;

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
pub struct Stage<S> {
    key: String,
    /// The step.
    pub step: S,
}

impl<S: Step> Stage<S> {
    /// Gives `step` its key.
    pub fn new(step: S) -> Arc<Self> {
        let identity = serde_json::to_string(&(S::KIND, &SOURCE_HASHES[..S::CRATES], &step))
            .expect("a step can be serialised");
        Arc::new(Self { key: tne_datasets::sha256(identity), step })
    }
}

impl<S> Serialize for Stage<S> {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        self.key.serialize(serializer)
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
