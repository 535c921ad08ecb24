//! The folders that the environment names.

use std::path::PathBuf;

use tne_context::{Error, Result};
use tne_datasets::RemoteFile;

fn named_by(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// `TNE_CACHE_DIR`, or `tne` in the user's cache folder.
pub fn cache() -> Result<PathBuf> {
    let folder = named_by("TNE_CACHE_DIR").or_else(|| Some(dirs::cache_dir()?.join("tne")));
    let folder = folder.ok_or_else(|| Error::unsuitable("there is no cache folder; set TNE_CACHE_DIR"))?;
    std::path::absolute(folder).map_err(|cause| Error::system("can't find the cache's folder", cause))
}

/// `TNE_DATA_DIR`, which holds the public data sets.
pub fn data() -> Option<PathBuf> {
    named_by("TNE_DATA_DIR")
}

/// A public file, from [`data`] or else downloaded into the cache.
pub fn fetch(file: &RemoteFile) -> Result<PathBuf> {
    file.fetch(data().as_deref(), &cache()?.join("datasets"))
}
