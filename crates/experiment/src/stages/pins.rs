//! What a method depends on besides the graph.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use tne_pipeline::methods::{Method, Origin};

/// Gives the tasks of one submission to a cluster the same run.
pub(crate) const RUN_VARIABLE: &str = "TNE_RUN";

/// A file with the SHA-256 of its bytes.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pin {
    pub path: PathBuf,
    pub sha256: String,
}

impl Pin {
    pub fn new(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("can't read {}", path.display()))?;
        Ok(Self { path: path.into(), sha256: tne_datasets::sha256(bytes) })
    }
}

/// The part of a key that stands for the world outside.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outside {
    pub files: Vec<Pin>,
    /// The readers' code, where the stage itself reads.
    readers: Option<&'static str>,
    /// The run, where a program may depend on anything, so that no other run uses its result.
    pub run: Option<String>,
    /// What the spec calls the method.
    pub name: Unkeyed,
}

/// A text for people, which leaves a key alone.
#[derive(Clone, Default)]
pub(crate) struct Unkeyed(pub String);

impl std::fmt::Debug for Unkeyed {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        Ok(())
    }
}

impl Outside {
    /// Fails if a file is no longer the one that was pinned. Call it after reading the files, so
    /// that no result is cached under another content's key.
    pub fn verify(&self) -> Result<()> {
        for pin in self.files.iter().filter(|_| self.readers.is_some()) {
            ensure!(Pin::new(&pin.path)? == *pin, "{} changed during the run", pin.path.display());
        }
        Ok(())
    }
}

/// Pins each file once, however many methods read it.
pub(crate) struct Pins {
    known: HashMap<PathBuf, Pin>,
    pub run: String,
}

impl Pins {
    pub fn new() -> Self {
        let fresh = || tne_datasets::sha256(format!("{:?} {}", SystemTime::now(), std::process::id()));
        Self { known: HashMap::new(), run: std::env::var(RUN_VARIABLE).unwrap_or_else(|_| fresh()) }
    }

    pub fn of(&mut self, method: &dyn Method, name: &str) -> Result<Outside> {
        let origin = method.origin();
        for path in origin.files() {
            if !self.known.contains_key(path) {
                self.known.insert(path.clone(), Pin::new(path)?);
            }
        }
        Ok(Outside {
            name: Unkeyed(name.into()),
            files: origin.files().iter().map(|path| self.known[path].clone()).collect_vec(),
            readers: (origin != Origin::Computed).then_some(tne_io::SOURCE_HASH),
            run: matches!(origin, Origin::Program { has_others: true, .. }).then(|| self.run.clone()),
        })
    }
}
