//! The public graphs in `manifest.toml`, and the karate club, which ships with the program.

#[cfg(feature = "download")]
mod download;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use sha2::{Digest, Sha256};
use tne_context::{Error, Result};

/// The karate club's edges.
pub const KARATE_EDGES: &str = include_str!("../karate.edgelist");
/// The faction that each member of the karate club joined.
pub const KARATE_LABELS: &str = include_str!("../karate.labels");

/// A public graph.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Its name in specs and commands.
    pub name: String,
    /// What it holds.
    pub about: String,
    /// Whom it belongs to.
    pub credit: String,
    /// The graph's file.
    pub graph: RemoteFile,
    /// Whether each line of that file is a node of one side and its neighbours on the other.
    #[serde(default)]
    pub two_sided_lists: bool,
    /// The labels' file, if they have their own.
    pub labels: Option<RemoteFile>,
}

/// A file that can be downloaded.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemoteFile {
    /// Its name on disk.
    pub file: String,
    /// Its address.
    pub url: String,
    /// Its checksum.
    pub sha256: String,
}

/// Every public graph.
pub fn entries() -> &'static [Entry] {
    #[derive(Deserialize)]
    struct Manifest {
        datasets: Vec<Entry>,
    }
    static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
        toml::from_str(include_str!("../manifest.toml")).expect("a test reads the manifest")
    });
    &MANIFEST.datasets
}

/// The SHA-256 of `bytes` in hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl RemoteFile {
    /// The verified file: the one in `own` if that folder has it, else the one in `downloads`,
    /// which is fetched if it is missing or damaged.
    pub fn fetch(&self, own: Option<&Path>, downloads: &Path) -> Result<PathBuf> {
        let is_intact = |path: &Path| std::fs::read(path).is_ok_and(|bytes| sha256(bytes) == self.sha256);
        if let Some(path) = own.map(|folder| folder.join(&self.file)).filter(|path| path.exists()) {
            if is_intact(&path) {
                return Ok(path);
            }
            let problem = format!("it doesn't have the checksum {}; get it from {}", self.sha256, self.url);
            return Err(Error::Input {
                file: path.display().to_string(),
                line: None,
                problem: problem.into(),
            });
        }
        let path = downloads.join(&self.file);
        if !is_intact(&path) {
            let Self { url, file, .. } = self;
            let action =
                format!("can't download {url}; put {file} in a folder and name that in TNE_DATA_DIR");
            self.download(downloads).map_err(|cause| Error::system(action, cause))?;
        }
        Ok(path)
    }

    #[cfg(not(feature = "download"))]
    fn download(&self, _folder: &Path) -> std::io::Result<()> {
        Err(std::io::Error::other("this program was built without the feature `download`"))
    }
}
