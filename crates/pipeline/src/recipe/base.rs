//! The methods that give node vectors.

use std::path::{Path, PathBuf};

use serde::Serialize;
use tne_embedding::{LatentSpace, NetMf, Rolx, SkipGram, Spectral};
use tne_samplers::{Budget, Sampler};

use crate::files::PinnedFile;
use crate::settings::{BadSetting, Reader, Settings, text};

/// The values of `method`.
pub const METHODS: [&str; 13] = [
    "default",
    "deepwalk",
    "node2vec",
    "mixture",
    "bfs",
    "dfs",
    "spectral",
    "latent-space",
    "rolx",
    "netmf",
    "walk-file",
    "file",
    "command",
];

/// A method with its parameters.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Base {
    /// Skip-gram on walks.
    SkipGram(WalkSource, SkipGram),
    /// Laplacian eigenvectors.
    Spectral(Spectral),
    /// The latent-space model.
    LatentSpace(LatentSpace),
    /// Roles.
    Rolx(Rolx),
    /// A factorised random-walk matrix.
    NetMf(NetMf),
    /// An embedding that someone else made, and the checksums of the link splits it was made for.
    File(PinnedFile, Vec<String>),
    /// Someone else's program.
    Command(External),
}

/// Where walks come from.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum WalkSource {
    /// A sampler.
    Sampled(Sampler, Budget),
    /// A file with a walk on each line.
    File(PinnedFile),
}

/// A program that embeds a graph.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct External {
    /// The program and its arguments, in which `{graph}`, `{output}` and `{seed}` are replaced.
    pub words: Vec<String>,
    /// The words that are files, so that editing a script recomputes its results.
    pub files: Vec<PinnedFile>,
    /// Where it runs.
    pub folder: PathBuf,
}

/// The method that `settings` name or imply.
pub(super) fn method(settings: &Settings) -> Result<&'static str, BadSetting> {
    let implied =
        [("embedding", "file"), ("command", "command"), ("walk_file", "walk-file"), ("topics", "deepwalk")];
    let Some(name) = settings.get("method").map(text) else {
        return Ok(implied
            .iter()
            .find(|(key, _)| settings.contains_key(*key))
            .map_or("default", |(_, method)| method));
    };
    METHODS
        .into_iter()
        .find(|&method| method == name)
        .ok_or_else(|| BadSetting::unknown("method", "method", &name, METHODS))
}

fn required(reader: &mut Reader, name: &str) -> Result<String, BadSetting> {
    if !reader.has(name) {
        return Err(BadSetting::new("method", format!("this method needs the setting `{name}`")));
    }
    reader.value(name, String::new())
}

fn pinned(reader: &mut Reader, name: &str) -> Result<PinnedFile, BadSetting> {
    PinnedFile::new(Path::new(&required(reader, name)?))
        .map_err(|error| BadSetting::new(name, format!("{error:#}")))
}

impl WalkSource {
    pub(super) fn read(method: &str, reader: &mut Reader) -> Result<Self, BadSetting> {
        let sampler = match method {
            "walk-file" => return Ok(Self::File(pinned(reader, "walk_file")?)),
            "node2vec" => Sampler::Node2vec(reader.fill(Default::default())?),
            "mixture" => Sampler::Mixture(reader.fill(Default::default())?),
            "bfs" => Sampler::Bfs,
            "dfs" => Sampler::Dfs,
            _ => Sampler::DeepWalk(reader.fill(Default::default())?),
        };
        let budget = reader.fill(Budget::default())?;
        sampler.check().and(budget.check())?;
        Ok(Self::Sampled(sampler, budget))
    }
}

impl External {
    fn read(reader: &mut Reader) -> Result<Self, BadSetting> {
        let words = shlex::split(&required(reader, "command")?)
            .filter(|words| words.iter().any(|word| word.contains("{output}")));
        let words = words.ok_or_else(|| {
            BadSetting::new("command", "a command needs balanced quotes and an `{output}` to write")
        })?;
        let folder = PathBuf::from(reader.value("command_folder", ".".to_owned())?);
        let files = words.iter().filter_map(|word| PinnedFile::new(&folder.join(word)).ok()).collect();
        Ok(Self { words, files, folder })
    }
}

impl Base {
    pub(super) fn read(method: &str, reader: &mut Reader) -> Result<Self, BadSetting> {
        let base = match method {
            "spectral" => Self::Spectral(reader.fill(Default::default())?),
            "latent-space" => Self::LatentSpace(reader.fill(Default::default())?),
            "rolx" => Self::Rolx(reader.fill(Default::default())?),
            "netmf" => Self::NetMf(reader.fill(Default::default())?),
            "command" => Self::Command(External::read(reader)?),
            "file" => {
                let splits = reader.value("split", String::new())?;
                Self::File(pinned(reader, "embedding")?, splits.split_whitespace().map(Into::into).collect())
            }
            _ => {
                let idle: &[&str] = if matches!(method, "bfs" | "dfs") { &["window"] } else { &[] };
                Self::SkipGram(WalkSource::read(method, reader)?, reader.fill_but(Default::default(), idle)?)
            }
        };
        match &base {
            Self::SkipGram(_, method) => method.check()?,
            Self::Spectral(method) => method.check()?,
            Self::LatentSpace(method) => method.check()?,
            Self::Rolx(method) => method.check()?,
            Self::NetMf(method) => method.check()?,
            Self::File(..) | Self::Command(_) => {}
        }
        Ok(base)
    }

    /// Whether the method uses weights, and direction.
    pub(super) fn uses(&self) -> (bool, bool) {
        match self {
            Self::SkipGram(WalkSource::Sampled(Sampler::Bfs | Sampler::Dfs, _), _) => (false, true),
            Self::SkipGram(..) | Self::File(..) | Self::Command(_) => (true, true),
            Self::Spectral(_) | Self::NetMf(_) => (true, false),
            Self::LatentSpace(_) | Self::Rolx(_) => (false, false),
        }
    }

    /// The size of a vector, or a guess where only running the method tells.
    pub fn dim(&self) -> usize {
        match self {
            Self::SkipGram(_, SkipGram { dim, .. })
            | Self::Spectral(Spectral { dim })
            | Self::LatentSpace(LatentSpace { dim, .. })
            | Self::NetMf(NetMf { dim, .. })
            | Self::Rolx(Rolx { dim: dim @ 1.., .. }) => *dim,
            Self::Rolx(_) => 64,
            Self::File(..) | Self::Command(_) => 128,
        }
    }
}
