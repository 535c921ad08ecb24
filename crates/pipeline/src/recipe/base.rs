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
    /// An embedding that someone else made, and the checksum of the link split it was made for.
    File(PinnedFile, String),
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
    let implied = [
        ("embedding", "file"),
        ("command", "command"),
        ("walk_file", "walk-file"),
        ("p", "node2vec"),
        ("q", "node2vec"),
        ("topics", "deepwalk"),
    ];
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
    fn is_search(&self) -> bool {
        matches!(self, Self::Sampled(sampler, _) if sampler.is_search())
    }

    pub(super) fn read(method: &str, reader: &mut Reader) -> Result<Self, BadSetting> {
        let sampler = match method {
            "walk-file" => return Ok(Self::File(pinned(reader, "walk_file")?)),
            "node2vec" => Sampler::Node2vec(reader.fill(Default::default())?),
            "mixture" => Sampler::Mixture(reader.fill(Default::default())?),
            "bfs" => Sampler::Bfs,
            "dfs" => Sampler::Dfs,
            "deepwalk" => Sampler::DeepWalk(reader.fill(Default::default())?),
            other => unreachable!("`{other}` is in METHODS, but nothing reads it"),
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
            "file" => Self::File(pinned(reader, "embedding")?, reader.value("split", String::new())?),
            _ => {
                let walks = WalkSource::read(method, reader)?;
                let idle: &[&str] = if walks.is_search() { &["window"] } else { &[] };
                Self::SkipGram(walks, reader.fill_but(Default::default(), idle)?)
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

    /// The files that the method reads.
    pub fn files(&self) -> &[PinnedFile] {
        match self {
            Self::SkipGram(WalkSource::File(file), _) | Self::File(file, _) => std::slice::from_ref(file),
            Self::Command(command) => &command.files,
            _ => &[],
        }
    }

    /// Whether it was made outside tne from a whole graph, and so may have seen any held-out edge.
    pub fn is_ready_made(&self) -> bool {
        matches!(self, Self::SkipGram(WalkSource::File(_), _) | Self::File(..))
    }

    /// Whether the method uses weights, and direction.
    pub(super) fn uses(&self) -> (bool, bool) {
        match self {
            Self::SkipGram(walks, _) => (!walks.is_search(), true),
            Self::File(..) | Self::Command(_) => (true, true),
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
