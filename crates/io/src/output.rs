//! Puts a file in place whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;
use tne_context::{Error, Message, Result, Wanted, checkpoint};

/// How the name of a file starts while it is being written.
pub const TEMPORARY_PREFIX: &str = ".tne-";
const MAX_LINKS: usize = 40;

/// What a file's content is written to.
pub type Sink<'a> = BufWriter<&'a File>;

/// The files that are being written.
fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the files that are being written and calls `exit`, before any other can start.
pub fn abandon_all(exit: impl FnOnce()) {
    let files = unfinished();
    files.iter().for_each(|path| _ = fs::remove_file(path));
    exit();
}

/// A file that is written, but not yet in its place.
pub struct Staged {
    path: PathBuf,
    /// A device or pipe has none, and is written at once.
    temporary: Option<NamedTempFile>,
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) || path.starts_with("/dev/stdout")
}

/// Where `path` leads, even if nothing is there yet.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

fn failure(path: &Path, cause: io::Error) -> Error {
    let cancelled = checkpoint().err();
    cancelled.unwrap_or_else(|| Error::system(format!("can't write {}", path.display()), cause))
}

impl Staged {
    /// Lets `write` fill a file that is meant for `path`.
    pub fn new(path: &Path, write: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<Self> {
        let fill = |file: &File| {
            let mut sink = BufWriter::with_capacity(1 << 18, file);
            write(&mut sink)?;
            sink.flush()
        };
        let staged = match is_stream(path) {
            true => File::options()
                .append(true)
                .open(path)
                .and_then(|file| fill(&file))
                .map(|()| Self { path: path.into(), temporary: None }),
            false => Self::empty(path).and_then(|staged| {
                staged
                    .temporary
                    .iter()
                    .map(NamedTempFile::as_file)
                    .next()
                    .map_or(Ok(()), fill)
                    .map(|()| staged)
            }),
        };
        staged.map_err(|cause| failure(path, cause))
    }

    fn empty(path: &Path) -> io::Result<Self> {
        let path = behind_links(path);
        let old = path.metadata().ok();
        match &old {
            Some(old) if old.is_dir() => return Err(io::Error::other("it is a folder")),
            Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            _ => {}
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut unfinished = unfinished();
        // A plain create gives the user's usual permissions, where a temporary file's are private.
        let temporary = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(folder, |path| File::create_new(path))?;
        old.map_or(Ok(()), |old| temporary.as_file().set_permissions(old.permissions()))?;
        unfinished.insert(temporary.path().into());
        Ok(Self { path, temporary: Some(temporary) })
    }

    /// Whether another file is in its place.
    fn would_destroy(&self) -> bool {
        let differs = |new: &NamedTempFile| {
            let size = |path: &Path| path.metadata().ok().map(|file| file.len());
            size(&self.path) != size(new.path()) || fs::read(&self.path).ok() != fs::read(new.path()).ok()
        };
        self.path.exists() && self.temporary.as_ref().is_some_and(differs)
    }

    /// Puts it in its place.
    pub fn commit(mut self) -> Result<()> {
        let Some(temporary) = self.temporary.take() else { return Ok(()) };
        unfinished().remove(temporary.path());
        temporary.persist(&self.path).map(drop).map_err(|error| failure(&self.path, error.error))
    }

    /// Puts all `files` in their places, or unless `force` none if one would replace a different file.
    pub fn commit_harmless(files: Vec<Self>, force: bool) -> Result<()> {
        if let Some(file) = files.iter().find(|file| !force && file.would_destroy()) {
            let problem = Message::from(format!("{} is in the way", file.path.display()));
            return Err(Error::unsuitable(problem.advise(
                "force",
                Wanted::On,
                "to replace it, or choose another output",
            )));
        }
        files.into_iter().try_for_each(Self::commit)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        self.temporary.iter().for_each(|temporary| _ = unfinished().remove(temporary.path()));
    }
}

/// Fails now if `path` couldn't be written after the work, or is one of the work's `inputs`.
pub fn check<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let own = path.canonicalize().ok();
    if own.is_some() && inputs.into_iter().any(|input| input.canonicalize().ok() == own) {
        return Err(Error::unsuitable(format!("{} is an input; choose another output", path.display())));
    }
    if is_stream(path) { Ok(()) } else { Staged::empty(path).map(drop).map_err(|cause| failure(path, cause)) }
}

/// Writes `path` whole or not at all. It follows a link, and a file that is there keeps its permissions.
pub fn replace(path: &Path, write: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<()> {
    Staged::new(path, write)?.commit()
}
