//! The tidy table of scores, one measurement a row, and its Parquet file.

use std::ops::Deref;
use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use polars::prelude::{AnyValue, Column, DataFrame};
use tne_pipeline::Settings;
use tne_pipeline::files::parquet;
use tne_pipeline::settings::{number, text};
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

impl Cell {
    /// The fixed columns and the `swept` ones, out of all the `settings` of a run.
    pub(crate) fn new(dataset: &str, task: &str, settings: &Settings, swept: &[String]) -> Self {
        let mut all = toml::toml! { dataset = dataset task = task };
        all.extend(settings.clone());
        let names = FIXED.into_iter().chain(swept.iter().map(String::as_str));
        Self(Arc::new(names.filter_map(|name| all.remove_entry(name)).collect()))
    }

    pub(crate) fn with_metric(&self, metric: &str) -> Self {
        let mut cell = Settings::clone(self);
        cell.insert("metric".into(), metric.into());
        Self(Arc::new(cell))
    }

    /// The value of `column` as text, which is empty if it doesn't apply.
    pub fn text(&self, column: &str) -> String {
        self.get(column).map(text).unwrap_or_default()
    }

    /// A text that is equal for equal cells.
    pub(crate) fn identity(&self) -> String {
        self.iter().map(|(name, value)| format!("{name}={value}")).sorted().join(" ")
    }

    /// The values of `columns` in words: names as they are, and other settings as `name=value`.
    pub fn label(&self, columns: &[String]) -> String {
        let word = |column: &String| match (column.as_str(), self.get(column)?) {
            ("topics", topics)
                if columns.iter().take_while(|&other| other != column).any(|other| other == "method") =>
            {
                (text(topics) != "none").then(|| format!("+ {}", text(topics)))
            }
            ("topics", topics) if text(topics) == "none" => Some("no topics".into()),
            ("operator", operator)
                if Some(operator) == self.get("method") && columns.iter().any(|other| other == "method") =>
            {
                None
            }
            (_, value) if FIXED[..6].contains(&column.as_str()) => Some(text(value)),
            (_, value) => Some(format!("{column}={}", text(value))),
        };
        columns.iter().filter_map(word).join(" ")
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

impl Scores {
    /// The bytes of `scores.parquet`.
    pub(crate) fn to_parquet(&self) -> Result<Vec<u8>> {
        let rows = || self.0.iter();
        let setting = |name: &str| {
            let values = || rows().map(|row| row.cell.get(name));
            match values().flatten().next() {
                Some(Value::Integer(_)) => {
                    Column::new(name.into(), values().map(|value| value?.as_integer()).collect_vec())
                }
                Some(Value::Boolean(_)) => {
                    Column::new(name.into(), values().map(|value| value?.as_bool()).collect_vec())
                }
                first if first.is_some_and(Value::is_float) || name == "train_ratio" => {
                    Column::new(name.into(), values().map(|value| number(value?)).collect_vec())
                }
                _ => Column::new(name.into(), values().map(|value| value?.as_str()).collect_vec()),
            }
        };
        let mut columns = FIXED.map(setting).to_vec();
        columns.push(Column::new("seed".into(), rows().map(|row| i64::from(row.seed)).collect_vec()));
        columns.push(Column::new("repeat".into(), rows().map(|row| i64::from(row.repeat)).collect_vec()));
        columns.push(Column::new("value".into(), rows().map(|row| row.value).collect_vec()));
        let swept =
            rows().flat_map(|row| row.cell.keys()).map(String::as_str).filter(|name| !FIXED.contains(name));
        columns.extend(swept.unique().map(setting));
        if rows().any(|row| row.selected.is_some()) {
            columns.push(Column::new(
                "selected".into(),
                rows().map(|row| row.selected.as_deref()).collect_vec(),
            ));
        }
        // One batch is one row group, however many threads polars has.
        let (table, mut bytes) = (DataFrame::new(self.0.len(), columns)?, Vec::new());
        let mut writer = parquet::writer(&mut bytes).batched(table.schema())?;
        writer.write_batch(&table)?;
        writer.finish()?;
        drop(writer);
        Ok(bytes)
    }

    /// Reads the bytes of `scores.parquet`.
    pub(crate) fn from_parquet(bytes: &[u8]) -> Result<Self> {
        let table = parquet::read(bytes)?;
        let value = |column: &Column, row: usize| match column.get(row).ok()? {
            AnyValue::Boolean(flag) => Some(Value::from(flag)),
            AnyValue::Float64(number) => Some(number.into()),
            other => other.get_str().map(Value::from).or_else(|| other.extract::<i64>().map(Value::from)),
        };
        let settings =
            table.columns().iter().filter(|column| !OF_ROW.contains(&column.name().as_str())).collect_vec();
        let row = |row: usize| {
            let field = |name: &str| value(table.column(name).ok()?, row);
            let cell =
                settings.iter().filter_map(|column| Some((column.name().to_string(), value(column, row)?)));
            Some(Row {
                cell: Cell(Arc::new(cell.collect())),
                seed: field("seed")?.as_integer()? as u32,
                repeat: field("repeat")?.as_integer()? as u32,
                value: field("value")?.as_float().filter(|value| value.is_finite())?,
                selected: field("selected").as_ref().map(text),
            })
        };
        (0..table.height())
            .map(row)
            .collect::<Option<_>>()
            .map(Self)
            .context("a row lacks its seed, repeat or value")
    }
}
