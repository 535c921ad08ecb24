//! The folder that keeps finished stages.
//!
//! An entry is named by its stage's key, written atomically, and starts with its own checksum. So
//! any number of runs can share the folder, and a damaged entry is just a missing one.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tne_context::Usage;
use tne_datasets::sha256;
use tne_io::folders;
use tne_io::output::{self, TEMPORARY_PREFIX};

const DEFAULT_LIMIT: ByteSize = ByteSize::gb(10);
const EXTENSION: &str = "stage";
const CHECKSUM_DIGITS: usize = 64;
/// An entry starts with what its stage took, under a checksum of its own, padded to this size.
const USAGE_BYTES: usize = 128;
/// A temporary file this old belongs to a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Finished stages on disk.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    written: AtomicU64,
}

impl Cache {
    /// The cache in `folder`, which is kept near `limit` bytes.
    pub fn new(folder: &Path, limit: u64) -> Self {
        Self { folder: folder.join("stages"), limit, written: AtomicU64::new(0) }
    }

    /// The user's cache, whose limit is `TNE_CACHE_LIMIT`.
    pub fn of_user() -> Result<Self> {
        let limit = std::env::var("TNE_CACHE_LIMIT").map_or(Ok(DEFAULT_LIMIT), |limit| limit.parse());
        Ok(Self::new(&folders::cache()?, limit.map_err(|error| anyhow!("TNE_CACHE_LIMIT: {error}"))?.0))
    }

    /// The most bytes that it keeps.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(key).with_extension(EXTENSION)
    }

    /// Whether there is an entry for `key`, sound or not.
    pub fn contains(&self, key: &str) -> bool {
        self.path(key).exists()
    }

    /// A read-only cache keeps the entry.
    pub(crate) fn remove(&self, key: &str) {
        let _ = fs::remove_file(self.path(key));
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let bytes = fs::read(self.path(key)).ok()?;
        let content = Self::verified(key, bytes.get(USAGE_BYTES..)?)?;
        // The time of last use decides what goes first; a read-only cache just can't keep it.
        let _ = File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now()));
        postcard::from_bytes(content).ok()
    }

    /// What the stage of `key` took when it ran.
    pub(crate) fn usage(&self, key: &str) -> Option<Usage> {
        let mut bytes = [0; USAGE_BYTES];
        File::open(self.path(key)).ok()?.read_exact(&mut bytes).ok()?;
        postcard::from_bytes(Self::verified(key, &bytes)?).ok()
    }

    pub(crate) fn write(&self, key: &str, value: &impl Serialize, usage: Usage) -> Result<()> {
        let content = postcard::to_vec(value)?;
        let mut head = postcard::to_vec(&usage)?;
        head.resize(USAGE_BYTES - CHECKSUM_DIGITS, 0);
        output::replace(&self.path(key), |file| {
            [&head, &content].into_iter().try_for_each(|part| {
                file.write_all(Self::checksum(key, part).as_bytes())?;
                file.write_all(part)
            })
        })?;
        if self.written.fetch_add(content.len() as u64, Ordering::Relaxed) > self.limit / 10 {
            self.written.store(0, Ordering::Relaxed);
            self.shrink(self.limit);
        }
        Ok(())
    }

    /// What follows the checksum in `bytes`, if it is sound.
    fn verified<'a>(key: &str, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let (checksum, content) = bytes.split_at_checked(CHECKSUM_DIGITS)?;
        (checksum == Self::checksum(key, content).as_bytes()).then_some(content)
    }

    /// The key is part of it, so that an entry under another's name is noticed too.
    fn checksum(key: &str, content: &[u8]) -> String {
        sha256(sha256(content) + key)
    }

    /// Removes the entries used longest ago until at most `limit` bytes are left.
    /// Returns the number and size of those that remain.
    pub fn shrink(&self, limit: u64) -> (usize, u64) {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Ok((Ok(used), size)) = entry.metadata().map(|file| (file.modified(), file.len())) else {
                continue;
            };
            if entry.path().extension().is_some_and(|extension| extension == EXTENSION) {
                entries.push((used, size, entry.path()));
            } else if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
                && used.elapsed().is_ok_and(|age| age > ABANDONED)
            {
                let _ = fs::remove_file(entry.path());
            }
        }
        entries.sort_by(|a, b| b.cmp(a));
        let (mut count, mut total) = (0, 0);
        for (_, size, path) in entries {
            // Another run may have removed it first.
            if total + size <= limit || fs::remove_file(&path).is_err() && path.exists() {
                (count, total) = (count + 1, total + size);
            }
        }
        (count, total)
    }
}
