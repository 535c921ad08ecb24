//! A run's folder. Its manifest lists the files that tne wrote there, and no other is ever replaced.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tne_context::inform;
use tne_io::{output, version};

use crate::manifest::SpecFile;
use crate::{Manifest, Scores, Spec};

/// What a run leaves at the top of its folder.
const OUTPUTS: [&str; 6] =
    [Folder::MANIFEST, Folder::SPEC, Folder::SCORES, "report.html", "summary.md", "summary.csv"];

/// A graph with a topic for each node.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Drawing {
    /// The data set, method and seed.
    pub title: String,
    /// The nodes' names.
    pub names: Vec<String>,
    /// The nodes' likeliest topics.
    pub topics: Vec<u32>,
    /// The edges.
    pub edges: Vec<(u32, u32)>,
}

/// The folder of one spec's results.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// Its manifest.
    pub manifest: Manifest,
    /// Where earlier results went, to make room for this run's.
    pub moved_to: Option<PathBuf>,
    /// Whether those are kept only if the scores turn out to differ.
    may_repeat: bool,
    /// Keeps other runs out while it is held.
    lock: Option<File>,
    /// What this process has written.
    fresh: BTreeSet<String>,
}

impl Folder {
    const MANIFEST: &str = "manifest.json";
    const LOCK: &str = ".tne.lock";
    /// The resolved spec.
    pub const SPEC: &str = "spec.toml";
    pub(crate) const SCORES: &str = "scores.parquet";
    pub(crate) const DRAWINGS: &str = "drawings.json";

    /// Opens the folder of an earlier run.
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Manifest> {
            let document: serde_json::Value = serde_json::from_slice(&fs::read(path.join(Self::MANIFEST))?)?;
            version::check(document["format"].as_u64().unwrap_or(0) as u32).map_err(anyhow::Error::msg)?;
            Ok(serde_json::from_value(document)?)
        };
        let manifest = read().with_context(|| {
            format!("{} is not the folder of a run: can't read its {}", path.display(), Self::MANIFEST)
        })?;
        Ok(Self::new(path, manifest))
    }

    fn new(path: &Path, manifest: Manifest) -> Self {
        Self {
            path: path.into(),
            manifest,
            moved_to: None,
            may_repeat: false,
            lock: None,
            fresh: BTreeSet::new(),
        }
    }

    fn lock(path: &Path) -> Result<File> {
        let open = || fs::create_dir_all(path).and_then(|()| File::create(path.join(Self::LOCK)));
        let file = open().with_context(|| format!("can't write in {}", path.display()))?;
        // Some network file systems have no locks, and there a run goes ahead without one.
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        ensure!(
            !is_taken,
            "another run is writing to {}; wait for it, or choose another folder",
            path.display()
        );
        Ok(file)
    }

    /// The run at `path`, or else the runs in the folders just inside it.
    pub fn open_all(path: &Path) -> Result<Vec<Self>> {
        let inside = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let inside = inside.filter(|folder| folder.join(Self::MANIFEST).exists()).sorted().collect_vec();
        if inside.is_empty() || path.join(Self::MANIFEST).exists() {
            return Ok(vec![Self::open(path)?]);
        }
        inside.iter().map(|folder| Self::open(folder)).collect()
    }

    /// Takes `path` for the results of `plan`. Another spec's results, or other files in the way,
    /// are an error. Those of another version of the spec, its data or tne move to a folder under `earlier`.
    pub fn create(path: &Path, plan: &crate::Plan) -> Result<Self> {
        let spec = &plan.spec;
        let lock = Self::lock(path)?;
        let mut folder =
            Self::open(path).or_else(|error| match OUTPUTS.iter().find(|name| path.join(name).exists()) {
                Some(&Self::MANIFEST) => Err(error),
                Some(name) => bail!(
                    "{} is in the way, and tne didn't write it; choose another folder",
                    path.join(name).display()
                ),
                None => Ok(Self::new(path, Manifest { name: spec.name.clone(), ..Manifest::default() })),
            })?;
        folder.lock = Some(lock);
        let other = &folder.manifest.name;
        ensure!(
            *other == spec.name,
            "{} holds the results of the spec `{other}`; choose another folder",
            path.display()
        );
        let data = plan.datasets.iter().map(|data| (&data.graph_hash, &data.labels_hash)).collect_vec();
        let cells = plan.trials.iter().map(|trial| (trial.cell.identity(), trial.seed)).collect_vec();
        let experiment = tne_datasets::sha256(serde_json::to_vec(&(
            data,
            cells,
            plan.settings(),
            plan.files.iter().map(|file| &file.sha256).collect_vec(),
            spec.tasks().map(|(_, settings)| settings).collect_vec(),
        ))?);
        let is_same =
            folder.manifest.experiment == experiment && folder.manifest.code == crate::stages::code_hash();
        if (!is_same || plan.run.is_some()) && path.join(Self::SCORES).exists() {
            folder.may_repeat = is_same;
            folder.moved_to = Some(folder.set_aside()?);
        }
        let host = [
            ("name", gethostname::gethostname().to_string_lossy().into_owned()),
            ("system", format!("{} {}", std::env::consts::OS, std::env::consts::ARCH)),
            ("threads", rayon::current_num_threads().to_string()),
        ];
        let source = spec.origin.source.as_ref().and_then(|source| folder.relative(source));
        folder.manifest = Manifest {
            source,
            format: version::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            code: crate::stages::code_hash(),
            experiment,
            host: host.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            finished: false,
            ..folder.manifest
        };
        folder.write(vec![(Self::SPEC.into(), toml::to_string(spec)?.into())])?;
        inform(format!("{}: results go to {}", spec.name, path.display()));
        Ok(folder)
    }

    /// `source` as seen from here. A run of this folder's own resolved spec keeps the source that it had.
    fn relative(&self, source: &SpecFile) -> Option<SpecFile> {
        let path = pathdiff::diff_paths(source.path.canonicalize().ok()?, self.path.canonicalize().ok()?)?;
        if path == Path::new(Self::SPEC) {
            return self.manifest.source.clone();
        }
        path.to_str().is_some().then(|| SpecFile { path, ..source.clone() })
    }

    /// The files in the manifest, but for any that an edited one would place above the folder.
    fn listed(&self) -> Vec<String> {
        self.manifest.files.iter().filter(|name| !name.contains("..")).cloned().collect()
    }

    /// Moves the results into a new folder under `earlier`.
    fn set_aside(&mut self) -> Result<PathBuf> {
        let target = (1..)
            .map(|number| self.path.join("earlier").join(number.to_string()))
            .find(|path| !path.exists())
            .unwrap_or_default();
        fs::create_dir_all(&target)?;
        fs::copy(self.path.join(Self::MANIFEST), target.join(Self::MANIFEST))?;
        for name in self.listed().iter().filter(|name| self.path.join(name).is_file()) {
            fs::create_dir_all(target.join(name).parent().unwrap_or(&target))?;
            fs::rename(self.path.join(name), target.join(name))?;
        }
        self.manifest.files.clear();
        Ok(target)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `title` as the name of a file on any system.
    pub fn file_name(title: &str) -> String {
        const MAX_BYTES: usize = 160;
        // Vowel signs and the like are no letters to Unicode, so all beyond ASCII stays but for gaps.
        let is_gap = |c: char| match c.is_ascii() {
            true => !c.is_ascii_alphanumeric() && !"_.".contains(c),
            false => c.is_whitespace() || c.is_control(),
        };
        let words = title.split(is_gap).map(|word| word.trim_matches('.'));
        let name = words.filter(|word| !word.is_empty()).join("-").to_lowercase();
        name[..name.floor_char_boundary(MAX_BYTES)].into()
    }

    /// Lists `names` in the manifest before they are written, so that a killed run still owns them.
    fn claim<'a>(&mut self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        for name in names {
            let path = self.path.join(name);
            ensure!(
                self.manifest.files.contains(name) || !path.exists(),
                "{} is in the way, and tne didn't write it",
                path.display()
            );
            self.manifest.files.insert(name.clone());
            self.fresh.insert(name.clone());
        }
        output::replace(&self.path.join(Self::MANIFEST), |file| {
            Ok(serde_json::to_writer_pretty(file, &self.manifest)?)
        })?;
        Ok(())
    }

    /// A path to write, with a number after `stem` if this process has used it.
    pub(crate) fn claim_new(&mut self, stem: &str, extension: &str) -> Result<PathBuf> {
        let mut names = [format!("{stem}.{extension}")]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}-{number}.{extension}")));
        let name = names.find(|name| !self.fresh.contains(name)).unwrap_or_default();
        self.claim([&name].into_iter())?;
        Ok(self.path.join(name))
    }

    /// Writes each `(name, content)`.
    pub fn write(&mut self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        self.claim(files.iter().map(|(name, _)| name))?;
        files.iter().try_for_each(|(name, bytes)| {
            output::replace(&self.path.join(name), |file| file.write_all(bytes))
        })?;
        Ok(())
    }

    /// Ends a run. An earlier one's pictures and tables go, since the spec may no longer ask for them.
    pub(crate) fn finish(&mut self) -> Result<()> {
        let is_stale = |name: &String| {
            !self.fresh.contains(name)
                && ["plots/", "tables/", Self::DRAWINGS].iter().any(|start| name.starts_with(start))
        };
        for name in self.listed().into_iter().filter(is_stale) {
            // It may be gone already.
            let _ = fs::remove_file(self.path.join(&name));
            self.manifest.files.remove(&name);
        }
        let scores = |folder: &Path| fs::read(folder.join(Self::SCORES)).ok();
        if let Some(earlier) =
            self.moved_to.take_if(|earlier| self.may_repeat && scores(earlier) == scores(&self.path))
        {
            fs::remove_dir_all(earlier)?;
            // It stays if it holds other results.
            let _ = fs::remove_dir(self.path.join("earlier"));
        }
        self.manifest.finished = true;
        self.write(Vec::new())
    }

    /// The resolved spec.
    pub fn spec(&self) -> Result<Spec> {
        Spec::read(&self.path.join(Self::SPEC), &[])
    }

    /// The scores.
    pub fn scores(&self) -> Result<Scores> {
        let path = self.path.join(Self::SCORES);
        fs::read(&path)
            .map_err(Into::into)
            .and_then(|bytes| Scores::from_parquet(&bytes))
            .with_context(|| format!("can't read {}", path.display()))
    }

    /// The graphs to draw.
    pub fn drawings(&self) -> Result<Vec<Drawing>> {
        if !self.manifest.files.contains(Self::DRAWINGS) {
            return Ok(Vec::new());
        }
        Ok(serde_json::from_slice(&fs::read(self.path.join(Self::DRAWINGS))?)?)
    }
}
