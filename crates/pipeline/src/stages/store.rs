//! Where the outputs of stages are kept.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::{Stage, Step};
use crate::cache::Cache;

/// The outputs of finished stages.
#[derive(Debug)]
pub enum Store {
    /// In memory, for one command.
    Memory(Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>),
    /// On disk, across runs.
    Disk(Cache),
}

impl Store {
    /// An empty store that writes nothing.
    pub fn in_memory() -> Self {
        Self::Memory(Mutex::default())
    }

    /// Whether the stage with this key seems to be finished.
    pub fn contains(&self, key: &str) -> bool {
        match self {
            Self::Memory(outputs) => outputs.lock().is_ok_and(|outputs| outputs.contains_key(key)),
            Self::Disk(cache) => cache.contains(key),
        }
    }

    /// The output of `stage`, which is computed now if it is missing or damaged.
    pub fn get<S: Step>(&self, stage: &Stage<S>) -> Result<Arc<S::Output>> {
        let stored = match self {
            Self::Memory(outputs) => {
                outputs.lock().ok().and_then(|outputs| outputs.get(&stage.key)?.clone().downcast().ok())
            }
            Self::Disk(cache) => cache.read(&stage.key).map(Arc::new),
        };
        if let Some(output) = stored {
            return Ok(output);
        }
        let output = Arc::new(stage.step.compute(self)?);
        match self {
            Self::Memory(outputs) => {
                _ = outputs.lock().map(|mut outputs| outputs.insert(stage.key.clone(), output.clone()))
            }
            Self::Disk(cache) => cache.write(&stage.key, &*output)?,
        }
        Ok(output)
    }
}
