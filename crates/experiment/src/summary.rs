//! Scores by cell: means, intervals over seeds, and paired differences from a baseline.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tne_evaluation::stats::Estimate;
use tne_pipeline::Settings;
use tne_pipeline::settings::number;
use toml::Value;

use crate::{Cell, Scores, Spec};

/// The columns that say what is measured and on what, rather than how the embedding was made.
const CONDITIONS: [&str; 10] = [
    "dataset",
    "task",
    "metric",
    "operator",
    "train_ratio",
    "train_per_class",
    "protocol",
    "test_ratio",
    "validation",
    "repeats",
];

/// For some columns, a value or a list of values that they must have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter(pub Settings);

impl Filter {
    /// The columns that it names.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub(crate) fn values(&self, column: &str) -> &[Value] {
        self.0
            .get(column)
            .map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
    }

    /// Each value that it names, as a setting on its own.
    pub(crate) fn singles(&self) -> impl Iterator<Item = Settings> {
        self.keys().flat_map(|key| {
            self.values(key).iter().map(|value| Settings::from_iter([(key.clone(), value.clone())]))
        })
    }

    /// Whether `settings` pass.
    pub fn matches(&self, settings: &Settings) -> bool {
        // A column that also holds a word, such as `auto`, stores its numbers as texts.
        let amount = |value: &Value| number(value).or_else(|| value.as_str()?.parse().ok());
        let same = |a: &Value, b: &Value| {
            a == b || !(a.is_str() && b.is_str()) && amount(a).is_some_and(|a| amount(b) == Some(a))
        };
        self.keys().all(|key| {
            settings.get(key).is_some_and(|value| self.values(key).iter().any(|wanted| same(wanted, value)))
        })
    }
}

/// The scores of one cell.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// What was measured.
    pub cell: Cell,
    /// Each seed's mean over the repeats.
    pub by_seed: BTreeMap<u32, f64>,
}

impl Group {
    /// The mean over seeds.
    pub fn estimate(&self) -> Estimate {
        Estimate::of(self.by_seed.values().copied()).expect("a group has a seed")
    }

    /// The difference from `other`, paired by seed, if they share any.
    pub fn minus(&self, other: &Self) -> Option<Estimate> {
        Estimate::of(self.by_seed.iter().filter_map(|(seed, value)| Some(value - other.by_seed.get(seed)?)))
    }

    /// The same in percent of `other`, unless that is zero.
    pub fn gain(&self, other: &Self) -> Option<Estimate> {
        let scale = Some(100.0 / other.estimate().mean.abs()).filter(|scale| scale.is_finite())?;
        self.minus(other).map(|Estimate { mean, margin, p }| Estimate {
            p,
            mean: mean * scale,
            margin: margin.map(|margin| margin * scale),
        })
    }

    /// Whether the two cells agree on every column that both have, except those that `differ`.
    pub(crate) fn is_comparable(&self, other: &Self, differ: &[&String]) -> bool {
        self.cell.iter().all(|(key, value)| {
            differ.contains(&key) || other.cell.get(key).is_none_or(|theirs| theirs == value)
        })
    }

    /// Whether this is a link heuristic, which has no embedding.
    pub fn is_heuristic(&self) -> bool {
        self.cell.heuristic().is_some()
    }
}

/// The scores of a run, by cell.
#[derive(Debug, Clone)]
pub struct Summary {
    /// The cells in the order of the spec.
    pub groups: Vec<Group>,
    baseline: Filter,
    /// The groups that pass `baseline`.
    baselines: Vec<usize>,
    expected: Vec<(Filter, f64)>,
}

impl Summary {
    /// Groups `scores`, with the baseline and expected values of `spec`.
    pub fn new(scores: &Scores, spec: &Spec) -> Self {
        let mut cells: IndexMap<String, (&Cell, BTreeMap<u32, Vec<f64>>)> = IndexMap::new();
        for row in &scores.0 {
            cells
                .entry(row.cell.identity())
                .or_insert((&row.cell, BTreeMap::new()))
                .1
                .entry(row.seed)
                .or_default()
                .push(row.value);
        }
        let mean = |(seed, values): (u32, Vec<f64>)| (seed, values.iter().sum::<f64>() / values.len() as f64);
        let groups = cells
            .into_values()
            .map(|(cell, seeds)| Group { cell: cell.clone(), by_seed: seeds.into_iter().map(mean).collect() })
            .collect_vec();
        let baseline = spec.baseline.clone().unwrap_or_else(|| default_baseline(&groups));
        let baselines = groups
            .iter()
            .positions(|group| baseline.keys().next().is_some() && baseline.matches(&group.cell))
            .collect();
        let rows = spec
            .expected
            .iter()
            .flat_map(|expected| expected.rows.iter().map(|row| (&expected.columns, row)));
        let expected = rows.filter_map(|(columns, row)| {
            let (value, keys) = row.split_last()?;
            Some((Filter(columns.iter().cloned().zip(keys.iter().cloned()).collect()), number(value)?))
        });
        Self { groups, baseline, baselines, expected: expected.collect() }
    }

    /// The groups that pass `filter`.
    pub fn select(&self, filter: &Filter) -> Vec<&Group> {
        self.groups.iter().filter(|group| filter.matches(&group.cell)).collect()
    }

    /// The columns whose value isn't the same in all of `groups` that have one.
    pub fn varying(groups: &[&Group]) -> Vec<String> {
        let columns = groups.iter().flat_map(|group| group.cell.keys()).unique();
        columns
            .filter(|column| !groups.iter().filter_map(|group| group.cell.get(*column)).all_equal())
            .cloned()
            .collect()
    }

    /// The group that `group` is compared with.
    pub fn baseline_of(&self, group: &Group) -> Option<&Group> {
        let differ = self.baseline.keys().collect_vec();
        let baseline = self
            .baselines
            .iter()
            .map(|&index| &self.groups[index])
            .find(|other| group.is_comparable(other, &differ));
        baseline.filter(|baseline| baseline.cell != group.cell)
    }

    /// The spec's expected values, each with the cells that it is about.
    pub fn expected(&self) -> &[(Filter, f64)] {
        &self.expected
    }

    /// The expected value of `group`.
    pub fn expected_of(&self, group: &Group) -> Option<f64> {
        self.expected.iter().find(|(filter, _)| filter.matches(&group.cell)).map(|&(_, value)| value)
    }
}

/// Each method without topics, if all are run that way; else the first method and its settings.
fn default_baseline(groups: &[Group]) -> Filter {
    let groups = groups.iter().filter(|group| !group.is_heuristic()).collect_vec();
    let varying = Summary::varying(&groups)
        .into_iter()
        .filter(|column| !CONDITIONS.contains(&column.as_str()))
        .collect_vec();
    let methods = |plain: bool| {
        groups
            .iter()
            .filter(move |g| (g.cell.text("topics") == "none") == plain)
            .map(|g| g.cell.text("method"))
            .unique()
            .sorted()
    };
    if varying.iter().any(|column| column == "topics") && methods(true).eq(methods(false)) {
        return Filter(toml::toml! { topics = "none" });
    }
    Filter(
        varying
            .into_iter()
            .filter_map(|column| Some((column.clone(), groups[0].cell.get(&column)?.clone())))
            .collect(),
    )
}
