//! Finds and reads a data set's graph.

use std::path::{Path, PathBuf};

use tne_context::{Error, Result, admit, suggest};
use tne_graph::{Graph, Merges};
use tne_numeric::Seed;

use super::DataSpec;
use crate::folders;
use crate::read::{self, Format, Loaded, Source};

/// A data set's graph, before anything is joined to it.
#[derive(Debug, Clone)]
pub struct Opened {
    pub(super) loaded: Loaded,
    /// The file of labels that comes with a public graph.
    pub(super) own_labels: Option<Source>,
    pub(super) files: Vec<PathBuf>,
}

impl From<Loaded> for Opened {
    fn from(loaded: Loaded) -> Self {
        Self { loaded, own_labels: None, files: Vec::new() }
    }
}

impl Opened {
    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.loaded.graph
    }
}

impl DataSpec {
    /// Reads the graph alone.
    pub fn open(&self) -> Result<Opened> {
        let mut files = Vec::new();
        let (loaded, own_labels) = self.read_graph(&mut files)?;
        Ok(Opened { loaded, own_labels, files })
    }

    /// The graph, and the file of labels that comes with a public one.
    fn read_graph(&self, files: &mut Vec<PathBuf>) -> Result<(Loaded, Option<Source>)> {
        let mut options = self.options();
        let (source, labels) = match (self.graph.as_deref(), &self.generate) {
            (None, Some(planted)) => {
                planted.check().and(admit("the planted graph", planted.memory()))?;
                let (graph, labels) = planted.generate(Seed::new(0))?;
                return Ok((
                    Loaded {
                        graph,
                        labels: Ok(labels),
                        timeline: None,
                        merges: Merges::default(),
                        notes: Vec::new(),
                    },
                    None,
                ));
            }
            (None, None) | (Some(_), Some(_)) => {
                return Err(Error::unsuitable("a data set needs either `graph` or `generate`"));
            }
            (Some(path), _) if is_file(path) => (open(path.into(), files)?, None),
            (Some("karate"), _) => (
                Source::new("karate", tne_datasets::KARATE_EDGES),
                Some(Source::new("karate", tne_datasets::KARATE_LABELS)),
            ),
            (Some(name), _) => {
                let entry = tne_datasets::entries()
                    .iter()
                    .find(|entry| entry.name == name)
                    .ok_or_else(|| not_found(name))?;
                if entry.two_sided_lists {
                    (options.format, options.bipartite) =
                        (Some(Format::Adjlist), options.bipartite.or(Some(true)));
                }
                let mut fetch = |file| open(folders::fetch(file)?, files);
                (fetch(&entry.graph)?, entry.labels.as_ref().map(fetch).transpose()?)
            }
        };
        Ok((read::parse(&source, &options)?, labels))
    }
}

/// Whether `path` is standard input, a file or a folder of parts, rather than a data set's name.
pub(super) fn is_file(path: &str) -> bool {
    let is_known = || DataSpec::known_names().any(|name| name == path);
    path == "-" || Path::new(path).metadata().is_ok_and(|file| !file.is_dir() || !is_known())
}

fn not_found(name: &str) -> Error {
    match name.contains(['.', '/']) {
        true => {
            Error::system(name, std::io::Error::new(std::io::ErrorKind::NotFound, "there is no such file"))
        }
        false => Error::unsuitable(format!(
            "there is no file or data set `{name}`; {}",
            suggest(name, DataSpec::known_names())
        )),
    }
}

pub(super) fn open(path: PathBuf, files: &mut Vec<PathBuf>) -> Result<Source> {
    let source = Source::open(&path)?;
    files.extend(read::part_files(&path).unwrap_or_default());
    Ok(source)
}
