//! The files that methods read, by their content.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tne_pipeline::methods::Method;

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

    /// Fails if the file is no longer the one that was pinned. Call it after reading the file, so
    /// that no result is cached under another content's key.
    pub fn verify(&self) -> Result<()> {
        ensure!(Self::new(&self.path)? == *self, "{} changed during the run", self.path.display());
        Ok(())
    }
}

/// Pins each file once, however many methods read it.
#[derive(Default)]
pub(crate) struct Pins(HashMap<PathBuf, Pin>);

impl Pins {
    pub fn of(&mut self, method: &dyn Method) -> Result<Vec<Pin>> {
        let mut pin = |path: &PathBuf| {
            if !self.0.contains_key(path) {
                self.0.insert(path.clone(), Pin::new(path)?);
            }
            Ok(self.0[path].clone())
        };
        method.origin().files().iter().map(&mut pin).collect()
    }
}
