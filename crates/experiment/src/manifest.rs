//! A run's record of how its results came about.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tne_context::Usage;
use tne_pipeline::Settings;

/// How a run's results came about.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the folder's format.
    pub format: u32,
    /// The program's version.
    pub version: String,
    /// A hash of the code that computed the scores.
    pub code: String,
    /// The spec's name.
    pub name: String,
    /// The file that the spec was read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SpecFile>,
    /// A hash of the parts of the spec that decide the scores, and of the data.
    pub experiment: String,
    /// The machine.
    pub host: BTreeMap<String, String>,
    /// Whether the run came to its end.
    pub finished: bool,
    /// The stages that failed, and why.
    pub failures: Vec<String>,
    /// The files that tne wrote here.
    pub files: BTreeSet<String>,
    /// The data.
    pub datasets: Vec<DatasetRecord>,
    /// Every setting of every method.
    pub methods: Vec<Settings>,
    /// The SHA-256 of each file that a method read.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub method_files: BTreeMap<String, String>,
    /// What each embedding took.
    #[serde(default)]
    pub timings: Vec<Timing>,
    /// Every stage.
    pub stages: Vec<StageRecord>,
}

/// The file of a spec.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SpecFile {
    /// In a manifest, it is relative to the run's folder.
    pub path: PathBuf,
    /// A hash of its `[expected]` table.
    pub expected_sha256: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DatasetRecord {
    pub name: String,
    pub read: Vec<String>,
    pub graph_sha256: String,
    /// The SHA-256 of each file.
    pub files: BTreeMap<String, String>,
}

/// What the stages of one embedding took when they ran, without its split and its scoring.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Timing {
    /// The data set, the task and the method's settings.
    pub run: Settings,
    /// The seed.
    pub seed: u32,
    /// With `select`, it covers all the candidates.
    #[serde(flatten)]
    pub usage: Usage,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StageRecord {
    pub stage: String,
    pub key: String,
    pub cached: bool,
    /// What it took when it ran, unless the cache has forgotten that.
    pub seconds: Option<f64>,
    pub threads: Option<usize>,
    pub peak_bytes: Option<u64>,
}

impl StageRecord {
    pub(crate) fn usage(&self) -> Option<Usage> {
        Some(Usage { seconds: self.seconds?, threads: self.threads?, peak_bytes: self.peak_bytes? })
    }
}
