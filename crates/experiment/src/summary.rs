//! Scores by cell: means, intervals over seeds, and paired differences from a baseline.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tne_context::Usage;
use tne_evaluation::stats::{Estimate, holm};
use tne_pipeline::Settings;
use tne_pipeline::settings::number;
use toml::Value;

use crate::{Cell, Row, Scores, Spec, Timing};

/// The columns that say what is measured and on what, rather than how the embedding was made.
pub const CONDITIONS: [&str; 10] = [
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
    /// The number of repeats of a seed.
    pub repeats: usize,
    /// What `select` chose, and how often, the commonest first.
    pub choices: Vec<(String, usize)>,
    /// What its embedding took: the mean time over the seeds, and the most threads and memory.
    pub usage: Option<Usage>,
}

/// How a group differs from its baseline.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    /// The difference, paired by seed.
    pub estimate: Estimate,
    /// Its p-value, corrected for the other comparisons of its table.
    pub corrected_p: Option<f64>,
}

impl Group {
    fn new(rows: Vec<&Row>) -> Self {
        let seeds = rows.iter().map(|row| (row.seed, row.value)).into_group_map();
        let mean =
            |(&seed, values): (&u32, &Vec<f64>)| (seed, values.iter().sum::<f64>() / values.len() as f64);
        let choices = rows.iter().filter_map(|row| row.selected.clone()).counts().into_iter();
        Self {
            cell: rows[0].cell.clone(),
            by_seed: seeds.iter().map(mean).collect(),
            repeats: rows.len() / seeds.len(),
            choices: choices.sorted_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0))).collect(),
            usage: None,
        }
    }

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
        let mut cells: IndexMap<String, Vec<&Row>> = IndexMap::new();
        scores.0.iter().for_each(|row| cells.entry(row.cell.identity()).or_default().push(row));
        let groups = cells.into_values().map(Group::new).collect_vec();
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

    /// Gives each group what its embedding took.
    pub fn with_timings(mut self, timings: &[Timing]) -> Self {
        let by_run = timings.iter().map(|own| (Cell::from(own.run.clone()).identity(), own.usage));
        let by_run: HashMap<String, Vec<Usage>> = by_run.into_group_map();
        for group in &mut self.groups {
            group.usage = by_run.get(&group.cell.of_embedding().identity()).and_then(|seeds| {
                let all = seeds.iter().copied().reduce(Usage::then)?;
                Some(Usage { seconds: all.seconds / seeds.len() as f64, ..all })
            });
        }
        self
    }

    /// What the others are compared with.
    pub fn baseline(&self) -> &Filter {
        &self.baseline
    }

    /// How each of `groups` that has a baseline differs from it. They are one family of tests.
    pub fn differences(&self, groups: &[&Group]) -> Vec<Option<Difference>> {
        let estimates = groups.iter().map(|group| group.minus(self.baseline_of(group)?)).collect_vec();
        let corrected = holm(estimates.iter().map(|estimate| estimate.as_ref()?.p));
        let pairs = estimates.into_iter().zip(corrected);
        pairs.map(|(estimate, corrected_p)| Some(Difference { estimate: estimate?, corrected_p })).collect()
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
