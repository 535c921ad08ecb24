//! Where the outputs of stages are kept.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use tne_context::{Usage, checkpoint, note};

use super::{Stage, Step};
use crate::cache::Cache;

type Held = HashMap<String, Arc<dyn Any + Send + Sync>>;

/// The outputs of finished stages: in a cache on disk, or by default in memory.
#[derive(Debug, Default)]
pub struct Store {
    cache: Option<Cache>,
    held: Mutex<Held>,
    /// What the stages of this process took.
    usages: Mutex<HashMap<String, Usage>>,
    /// Whether an output is of use only in the cache.
    must_cache: bool,
}

impl Store {
    /// A store that keeps outputs in `cache`, across runs.
    pub fn on_disk(cache: Cache) -> Self {
        Self { cache: Some(cache), ..Self::default() }
    }

    /// The same for work that another process collects, which fails if the cache can't take an output.
    pub fn only_on_disk(cache: Cache) -> Self {
        Self { must_cache: true, ..Self::on_disk(cache) }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the stage with this key seems to be finished.
    pub fn contains(&self, key: &str) -> bool {
        self.held().contains_key(key) || self.cache.as_ref().is_some_and(|cache| cache.contains(key))
    }

    /// The output of `stage`, which is computed now if it is missing or damaged.
    pub(crate) fn get<S: Step>(&self, stage: &Stage<S>) -> Result<Arc<S::Output>> {
        let held = self.held().get(&stage.key).and_then(|output| output.clone().downcast().ok());
        if let Some(output) = held.or_else(|| self.cache.as_ref()?.read(&stage.key).map(Arc::new)) {
            return Ok(output);
        }
        let (output, usage) = Usage::of(|| stage.step.compute(self));
        let output = Arc::new(output?);
        self.usages.lock().unwrap_or_else(PoisonError::into_inner).insert(stage.key.clone(), usage);
        match self.cache.as_ref().map(|cache| cache.write(&stage.key, &*output, usage)) {
            Some(Ok(())) => return Ok(output),
            Some(Err(error)) if self.must_cache => return Err(error),
            Some(Err(error)) if self.held().is_empty() => {
                checkpoint()?;
                note(format!("{error:#}; finished stages are kept in memory, for this run only"));
            }
            _ => {}
        }
        self.held().insert(stage.key.clone(), output.clone());
        Ok(output)
    }

    /// What the stage with this key took when it ran, if that is known.
    pub(crate) fn usage(&self, key: &str) -> Option<Usage> {
        let own = self.usages.lock().unwrap_or_else(PoisonError::into_inner).get(key).copied();
        own.or_else(|| self.cache.as_ref()?.usage(key))
    }

    /// Drops the output of the stage with this key, so that it runs again.
    pub(crate) fn forget(&self, key: &str) {
        self.held().remove(key);
        self.cache.iter().for_each(|cache| cache.remove(key));
    }

    /// Brings the cache back within its limit.
    pub(crate) fn trim(&self) {
        self.cache.iter().for_each(|cache| _ = cache.shrink(cache.limit()));
    }
}
