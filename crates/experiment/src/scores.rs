//! The tidy table of scores, one measurement a row, and its Parquet file.

use std::io::Cursor;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use itertools::Itertools;
use polars::prelude::*;
use tne_io::version;
use tne_pipeline::recipe::NO_TOPICS;
use tne_pipeline::recipe::catalogue::setting_names;
use tne_pipeline::settings::{Choice, Setting, text};
use tne_pipeline::task::{Baseline, TaskKind};
use tne_pipeline::{Metric, Settings};
use toml::Value;

/// The columns that every table has and that say what was measured.
const FIXED: [&str; 8] =
    ["dataset", "method", "topics", "task", "metric", "operator", "train_ratio", "protocol"];
const OF_ROW: [&str; 4] = ["seed", "repeat", "value", "selected"];

/// What a score is a score of: the value of each column that applies.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cell(Arc<Settings>);

impl Deref for Cell {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.0
    }
}

impl From<Settings> for Cell {
    fn from(settings: Settings) -> Self {
        Self(Arc::new(settings))
    }
}

impl Cell {
    /// The fixed columns and the `swept` ones, out of all the `settings` of a run.
    pub(crate) fn new(dataset: &str, task: TaskKind, settings: &Settings, swept: &[String]) -> Self {
        let mut all = toml::toml! { dataset = dataset task = (task.name()) };
        all.extend(settings.clone());
        let names = FIXED.into_iter().chain(swept.iter().map(String::as_str));
        Self(Arc::new(names.filter_map(|name| all.remove_entry(name)).collect()))
    }

    pub(crate) fn with_metric(&self, metric: Metric) -> Self {
        let mut cell = Settings::clone(self);
        cell.insert("metric".into(), metric.to_string().into());
        Self(Arc::new(cell))
    }

    /// The columns that say which embedding is scored.
    pub fn of_embedding(&self) -> Self {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| ["dataset", "task", "test_ratio"].into_iter().chain(setting_names()).collect());
        let mut own = Settings::clone(self);
        own.retain(|column, _| NAMES.contains(&column));
        own.into()
    }

    /// Its task.
    pub fn task(&self) -> Option<TaskKind> {
        Setting::parse(self.get("task")?).ok()
    }

    /// Its metric.
    pub fn metric(&self) -> Option<Metric> {
        self.get("metric")?.as_str()?.parse().ok()
    }

    /// The link heuristic that it scores, if it is not about an embedding.
    pub fn heuristic(&self) -> Option<Baseline> {
        Setting::parse(self.get("operator")?).ok()
    }

    /// The value of `column` as text, which is empty if it doesn't apply.
    pub fn text(&self, column: &str) -> String {
        self.get(column).map(text).unwrap_or_default()
    }

    /// A text that is equal for equal cells, though a table may store 1 as 1.0 or, beside words, as a text.
    pub(crate) fn identity(&self) -> String {
        let entry = |(name, value): (&String, &Value)| {
            let is_name = matches!(name.as_str(), "dataset" | "method");
            let number = text(value).parse::<f64>().ok().filter(|_| !is_name);
            format!("{name}={:?}", number.map_or_else(|| text(value), |number| number.to_string()))
        };
        self.iter().map(entry).sorted().join(" ")
    }

    /// The values of `columns` in words: names as they are, and other settings as `name=value`.
    pub fn label(&self, columns: &[String]) -> String {
        self.label_by(columns, |column, value| match FIXED[..6].contains(&column) {
            true => text(value),
            false => format!("{column}={}", text(value)),
        })
    }

    /// The values of `columns`, each as `spell` has it.
    pub fn label_by(&self, columns: &[String], spell: impl Fn(&str, &Value) -> String) -> String {
        let method = columns.iter().position(|column| column == "method");
        let word = |(place, column): (usize, &String)| {
            let value = self.get(column)?;
            let has_no_topics = text(value) == NO_TOPICS;
            match column.as_str() {
                "topics" if method.is_some_and(|method| method < place) => {
                    (!has_no_topics).then(|| format!("+ {}", spell(column, value)))
                }
                "topics" if has_no_topics => Some("no topics".into()),
                "operator" if method.is_some() && self.heuristic().is_some() => None,
                _ => Some(spell(column, value)),
            }
        };
        columns.iter().enumerate().filter_map(word).join(" ")
    }
}

/// One measurement.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// What was measured.
    pub cell: Cell,
    /// The seed of the embedding and the splits.
    pub seed: u32,
    /// The split, from 0.
    pub repeat: u32,
    /// The score.
    pub value: f64,
    /// The settings that validation chose, if any.
    pub selected: Option<String>,
}

/// All measurements of a run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scores(pub Vec<Row>);

fn to_any(value: Option<&Value>) -> AnyValue<'_> {
    match value {
        Some(Value::Integer(whole)) => AnyValue::Int64(*whole),
        Some(Value::Float(number)) => AnyValue::Float64(*number),
        Some(Value::Boolean(flag)) => AnyValue::Boolean(*flag),
        Some(Value::String(text)) => AnyValue::String(text),
        Some(list) => AnyValue::StringOwned(list.to_string().into()),
        None => AnyValue::Null,
    }
}

fn from_any(value: AnyValue) -> Option<Value> {
    match value {
        AnyValue::Boolean(flag) => Some(flag.into()),
        AnyValue::Float64(number) => Some(number.into()),
        other => other.get_str().map(Value::from).or_else(|| other.extract::<i64>().map(Value::from)),
    }
}

/// Keeps polars from its own pool of threads, which a fork would leave dead. It also panics on some damaged files.
fn on_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let alone = || {
        polars_async::executor::ALLOW_RAYON_THREADS.set(false);
        work()
    };
    std::thread::scope(|scope| scope.spawn(alone).join()).ok().context("the table is damaged")?
}

impl Scores {
    /// Each column's name and values: one for each fixed or swept setting. What doesn't apply is `None`.
    pub fn columns(&self) -> Vec<(&str, Vec<Option<Value>>)> {
        let swept = self.0.iter().flat_map(|row| row.cell.keys()).map(String::as_str);
        let selected = self.0.iter().any(|row| row.selected.is_some()).then_some("selected");
        let names =
            FIXED.into_iter().chain(["seed", "repeat", "value"]).chain(swept).chain(selected).unique();
        let value = |row: &Row, name: &str| match name {
            "seed" => Some(row.seed.into()),
            "repeat" => Some(row.repeat.into()),
            "value" => Some(row.value.into()),
            "selected" => row.selected.as_deref().map(Into::into),
            setting => row.cell.get(setting).cloned(),
        };
        names.map(|name| (name, self.0.iter().map(|row| value(row, name)).collect())).collect()
    }

    /// The same as a data frame.
    pub fn to_frame(&self) -> Result<DataFrame> {
        let column = |(name, values): (&str, Vec<Option<Value>>)| {
            let values = values.iter().map(|value| to_any(value.as_ref())).collect_vec();
            let column = Series::from_any_values(name.into(), &values, false)?.into_column();
            match (column.dtype(), name) {
                (DataType::Null, "train_ratio" | "value") => column.cast(&DataType::Float64),
                (DataType::Null, "seed" | "repeat") => column.cast(&DataType::Int64),
                (DataType::Null, _) => column.cast(&DataType::String),
                _ => Ok(column),
            }
        };
        Ok(DataFrame::new(self.0.len(), self.columns().into_iter().map(column).try_collect()?)?)
    }

    /// The bytes of `scores.parquet`.
    pub(crate) fn to_parquet(&self) -> Result<Vec<u8>> {
        on_own_thread(|| self.encode())
    }

    fn encode(&self) -> Result<Vec<u8>> {
        let table = self.to_frame()?;
        let stamp =
            KeyValueMetadata::from_static(vec![(version::PARQUET_KEY.into(), version::FORMAT.to_string())]);
        let mut bytes = Vec::new();
        // One batch is one row group, however many threads polars has.
        let mut writer =
            ParquetWriter::new(&mut bytes).with_key_value_metadata(Some(stamp)).batched(table.schema())?;
        writer.write_batch(&table)?;
        writer.finish()?;
        drop(writer);
        Ok(bytes)
    }

    /// Reads the bytes of `scores.parquet`, whose format its folder's manifest vouches for.
    pub(crate) fn from_parquet(bytes: &[u8]) -> Result<Self> {
        on_own_thread(|| Self::decode(bytes))
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let table = ParquetReader::new(Cursor::new(bytes)).finish()?;
        let settings =
            table.get_column_names_owned().into_iter().filter(|name| !OF_ROW.contains(&name.as_str()));
        let mut rows = vec![None; table.height()];
        for (_, members) in table.group_by(settings.clone())?.get_groups().as_ref().clone().into_idx().iter()
        {
            let field = |name: &str, row: IdxSize| from_any(table.column(name).ok()?.get(row as usize).ok()?);
            let cell =
                settings.clone().filter_map(|name| Some((name.to_string(), field(&name, members[0])?)));
            let cell = Cell(Arc::new(cell.collect()));
            let row = |row: IdxSize| {
                Some(Row {
                    cell: cell.clone(),
                    seed: field("seed", row)?.as_integer()? as u32,
                    repeat: field("repeat", row)?.as_integer()? as u32,
                    value: field("value", row)?.as_float().filter(|value| value.is_finite())?,
                    selected: field("selected", row).as_ref().map(text),
                })
            };
            members.iter().for_each(|&member| rows[member as usize] = row(member));
        }
        rows.into_iter().collect::<Option<_>>().map(Self).context("a row lacks its seed, repeat or value")
    }
}
