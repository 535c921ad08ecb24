//! The TOML file that describes an experiment. `docs/specs.md` is its reference.

pub(crate) mod keys;
mod locate;
mod overrides;
mod paths;
pub(crate) mod sweep;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tne_io::read::{Fault, Source};
use tne_pipeline::methods::Method;
use tne_pipeline::task::TaskKind;
use tne_pipeline::{DataSpec, Dataset, Planted, Settings};
use toml::Value;

pub(crate) use locate::Origin;

use self::keys::{check_keys, key_of};
use crate::Filter;
use crate::manifest::SpecFile;

/// An experiment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The name of its results' folder. By default, the file's.
    pub name: String,
    /// The report's heading.
    pub title: Option<String>,
    /// A paragraph under the heading.
    pub description: Option<String>,
    /// Names, paths, or tables of the fields of [`tne_pipeline::DataSpec`].
    pub datasets: Vec<Value>,
    /// Each seed repeats the whole experiment. By default, 0 alone.
    pub seeds: Vec<u32>,
    /// Whether the embeddings are saved with the results.
    pub keep_embeddings: bool,
    /// Whether each graph is drawn with its nodes coloured by topic.
    pub draw: bool,
    /// Whether its stages run one at a time on all threads, so that their times compare.
    pub timed: bool,
    /// What the other results are compared with.
    pub baseline: Option<Filter>,
    /// Settings that all methods share.
    pub settings: Settings,
    /// Blocks of settings, each of which may be a sweep.
    pub methods: Vec<Settings>,
    /// The settings of node classification, if it is run.
    pub classify: Option<Settings>,
    /// The settings of link prediction, if it is run.
    pub links: Option<Settings>,
    /// The settings of clustering, if it is run.
    pub cluster: Option<Settings>,
    /// The scores that `tne check` expects.
    pub expected: Option<Expected>,
    /// Statements that the report tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
    /// The report's tables, if not the default ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<TableSpec>,
    /// The report's plots, if not the default ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plots: Vec<PlotSpec>,
    /// What `tne submit` asks of the cluster.
    pub slurm: Option<crate::slurm::Resources>,
    /// What a program adds from its memory.
    #[serde(skip)]
    pub given: Given,
    /// Where the spec was read from.
    #[serde(skip)]
    pub(crate) origin: Origin,
}

/// Data sets and methods that no file holds.
#[derive(Debug, Clone, Default)]
pub struct Given {
    /// A data set's table stands for the one of these that has its `name`.
    pub datasets: Vec<Arc<Dataset>>,
    /// `method` may name one of these.
    pub methods: Vec<Box<dyn Method>>,
}

/// Expected scores, as a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    /// How far below its expected value a mean may fall.
    #[serde(default)]
    pub tolerance: f64,
    /// Columns of the score table, and last `value`.
    pub columns: Vec<String>,
    /// A value for each column.
    pub rows: Vec<Vec<Value>>,
}

/// A statement that some scores are above others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// The statement in words.
    pub text: String,
    /// The scores that it is about.
    #[serde(default, rename = "where")]
    pub filter: Filter,
    /// The side that should be higher.
    pub better: Filter,
    /// The side that should be lower.
    pub than: Filter,
    /// The range that the gain should lie in, in percent. By default, anything above 0.
    pub gain: Option<[f64; 2]>,
}

/// A table of the report. Whatever else varies becomes part of the rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableSpec {
    /// Its caption.
    pub title: String,
    /// It shows the scores that pass any of these, or all if there are none.
    #[serde(rename = "where", deserialize_with = "tne_io::one_or_many")]
    pub filters: Vec<Filter>,
    /// What its blocks of rows stand for.
    pub blocks: Vec<String>,
    /// What its columns stand for.
    pub columns: Vec<String>,
    /// Whether each row has its gain over the baseline beneath it.
    pub gain: bool,
}

/// A plot of the report. Whatever else varies becomes the series.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlotSpec {
    /// Its caption.
    pub title: String,
    /// The scores that it shows.
    #[serde(rename = "where")]
    pub filter: Filter,
    /// The numeric setting along the horizontal axis, or [`Self::SECONDS`]. Without one, scores are dots.
    pub x: Option<String>,
    /// What its panels stand for.
    pub panels: Vec<String>,
}

impl PlotSpec {
    /// The `x` that stands for the embedding's run time.
    pub const SECONDS: &str = "seconds";
}

impl Spec {
    /// Reads the file at `path`, and applies `overrides` from the command line.
    pub fn read(path: &Path, overrides: &[(String, Value)]) -> Result<Self> {
        let source = Source::open(path)?;
        let mut spec = Self::parse(source.name(), &source.parse_text(|text| Ok(text.to_owned()))?)?;
        if spec.name.is_empty() {
            spec.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        let whole = std::path::absolute(path)?;
        spec.anchor_paths(whole.parent().unwrap_or(&whole));
        let expected_sha256 = tne_datasets::sha256(serde_json::to_vec(&spec.expected)?);
        spec.origin.source = Some(SpecFile { path: whole, expected_sha256 });
        spec.with_overrides(overrides)
    }

    /// The spec that a file with this content would give, in the current folder.
    pub fn from_table(table: Settings, overrides: &[(String, Value)]) -> Result<Self> {
        let (document, origin) = (Value::Table(table), Origin::new("the spec", ""));
        Self::check_keys(&document, &origin)?;
        let mut spec = Self { origin, ..keys::read("the spec", document)? };
        if spec.name.is_empty() {
            spec.name = "spec".into();
        }
        spec.with_overrides(overrides)
    }

    fn with_overrides(mut self, overrides: &[(String, Value)]) -> Result<Self> {
        overrides.iter().try_for_each(|(key, value)| {
            self.set(key, value).with_context(|| format!("can't set `{key}`"))
        })?;
        self.anchor_paths(&std::env::current_dir()?);
        if self.name.contains(['/', '\\']) || self.name.starts_with('.') {
            return Err(self.origin.error(&["name"], "a name can't hold a slash or start with a dot"));
        }
        if self.seeds.is_empty() {
            self.seeds.push(0);
        }
        if self.methods.is_empty() {
            self.methods.push(Settings::new());
        }
        Ok(self)
    }

    fn parse(file: &str, text: &str) -> Result<Self> {
        let origin = Origin::new(file, text);
        let located = |error: toml::de::Error| {
            Fault::at(error.span().map_or(0, |span| span.start), error.message().trim()).locate(file, text)
        };
        Self::check_keys(&Value::Table(text.parse().map_err(located)?), &origin)?;
        Ok(Self { origin, ..toml::from_str(text).map_err(located)? })
    }

    /// Refuses a misspelt key in any table of `document` that stands for a struct.
    fn check_keys(document: &Value, origin: &Origin) -> Result<()> {
        type Check = fn(&Value) -> tne_context::Result<()>;
        let check_data: Check = |data| {
            check_keys::<DataSpec>(data).and(data.get("generate").map_or(Ok(()), check_keys::<Planted>))
        };
        let tables: [(&str, Check); 6] = [
            ("datasets", check_data),
            ("expected", check_keys::<Expected>),
            ("claims", check_keys::<Claim>),
            ("tables", check_keys::<TableSpec>),
            ("plots", check_keys::<PlotSpec>),
            ("slurm", check_keys::<crate::slurm::Resources>),
        ];
        check_keys::<Self>(document).map_err(|error| origin.error(&[key_of(&error)], &error))?;
        for (name, check) in tables {
            match document.get(name) {
                Some(Value::Array(items)) => items.iter().enumerate().try_for_each(|(index, item)| {
                    check(item)
                        .map_err(|error| origin.error(&[name, &index.to_string(), key_of(&error)], &error))
                })?,
                Some(table) => check(table).map_err(|error| origin.error(&[name, key_of(&error)], &error))?,
                None => {}
            }
        }
        Ok(())
    }

    /// The spec files among `paths`, where a folder stands for the `.toml` files in it.
    pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in paths {
            let Ok(entries) = path.read_dir() else {
                files.push(path.clone());
                continue;
            };
            let mut inside: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            inside.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
            ensure!(!inside.is_empty(), "{} has no .toml files", path.display());
            inside.sort();
            files.extend(inside);
        }
        Ok(files)
    }

    /// The table of the data set that is called `name` in results, if it has one.
    pub fn dataset(&self, name: &str) -> Option<&Value> {
        self.datasets
            .iter()
            .find(|&table| table.clone().try_into().is_ok_and(|data: DataSpec| data.name() == name))
    }

    /// The columns that its baseline, tables, plots, claims and expected values name.
    pub(crate) fn named_columns(&self) -> impl Iterator<Item = &String> {
        let tables = self.tables.iter().flat_map(|table| {
            table.filters.iter().flat_map(Filter::keys).chain(&table.blocks).chain(&table.columns)
        });
        let plots = self.plots.iter().flat_map(|plot| plot.filter.keys().chain(&plot.panels).chain(&plot.x));
        let filters = self
            .claims
            .iter()
            .flat_map(|claim| [&claim.filter, &claim.better, &claim.than])
            .chain(&self.baseline);
        tables
            .chain(plots)
            .chain(filters.flat_map(Filter::keys))
            .chain(self.expected.iter().flat_map(|expected| &expected.columns))
    }

    /// Each task that the spec runs, with its settings.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = (TaskKind, &Settings)> {
        let tables = TaskKind::VARIANTS.iter().copied().zip([&self.classify, &self.links, &self.cluster]);
        tables.filter_map(|(name, settings)| Some((name, settings.as_ref()?)))
    }

    pub(crate) fn tasks_mut(&mut self) -> impl Iterator<Item = (TaskKind, &mut Option<Settings>)> {
        TaskKind::VARIANTS.iter().copied().zip([&mut self.classify, &mut self.links, &mut self.cluster])
    }
}
