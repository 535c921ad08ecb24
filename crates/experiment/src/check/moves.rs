//! The cells whose mean is not where it should be.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};

use itertools::Itertools;
use tne_evaluation::stats::{Estimate, holm, is_significant};
use tne_pipeline::Settings;
use tne_pipeline::settings::text;

use crate::{Filter, Group, Summary};

/// A cell beside what was expected of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    /// The cell, in words.
    pub cell: String,
    /// Its expected mean.
    pub expected: f64,
    /// How far its mean is above that, unless the cell is missing.
    pub change: Option<Estimate>,
    /// Whether chance can explain the change.
    pub evidence: Evidence,
}

/// Whether a change is more than chance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// The seeds are the same, or the change is too large for the luck of other seeds.
    Real,
    /// Other seeds can explain it.
    Noise,
    /// Each side has one seed, and they differ.
    Unknown,
}

impl Move {
    /// One word or two on what happened.
    pub fn kind(&self) -> &'static str {
        match (self.change, self.evidence) {
            (None, _) => "missing",
            (Some(_), Evidence::Noise) => "within noise",
            (Some(_), Evidence::Unknown) => "untested",
            (Some(change), Evidence::Real) if change.mean < 0.0 => "DROP",
            (Some(_), Evidence::Real) => "rise",
        }
    }
}

impl Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { cell, expected, .. } = self;
        write!(out, "{}", self.kind())?;
        if let Some(Estimate { mean, margin, .. }) = self.change {
            let margin = margin.map(|margin| format!(" ± {margin:.6}")).unwrap_or_default();
            write!(out, " {mean:+.6}{margin} to {:.6}", expected + mean)?;
        }
        write!(out, ", expected {expected:.6}: {cell}")
    }
}

/// Every cell that the spec has an expected value for.
pub(super) fn from_expected(summary: &Summary) -> Vec<Move> {
    let of_row = |&(ref filter, expected): &(Filter, f64)| {
        compare(&filter.0, expected, summary.select(filter), |group| {
            let own = group.estimate();
            (expected, Estimate { mean: own.mean - expected, p: None, ..own }, Evidence::Real)
        })
    };
    summary.expected().iter().flat_map(of_row).collect()
}

/// Every cell of an `earlier` run. If one run has all the other's seeds, those are compared with themselves.
/// Otherwise a change must pass a test, corrected for the number of cells. `settled` is what no longer varies.
pub(super) fn from_earlier(summary: &Summary, earlier: &Summary, settled: &Settings) -> Vec<Move> {
    let by_cell: HashMap<String, &Group> =
        summary.groups.iter().map(|group| (group.cell.identity(), group)).collect();
    let columns: HashSet<&str> =
        summary.groups.iter().flat_map(|group| group.cell.keys()).map(String::as_str).collect();
    let of_cell = |old: &Group| {
        // A run that sweeps a further setting has several cells for the old one, and a run that has stopped
        // sweeping one has no column for it.
        let mut wanted = Settings::clone(&old.cell);
        wanted.retain(|key, value| columns.contains(key) || settled.get(key) != Some(value));
        let successors = by_cell
            .get(&old.cell.identity())
            .map_or_else(|| summary.select(&Filter(wanted)), |&same| vec![same]);
        compare(&old.cell, old.estimate().mean, successors, |new| change(old, new))
    };
    let mut moves = earlier.groups.iter().flat_map(of_cell).collect_vec();
    let mut tested = moves.iter_mut().filter(|own| own.evidence == Evidence::Noise).collect_vec();
    let corrected = holm(tested.iter().map(|own| own.change?.p));
    for (own, _) in tested.iter_mut().zip(corrected).filter(|(_, p)| is_significant(*p)) {
        own.evidence = Evidence::Real;
    }
    moves
}

/// The old mean, and the change from it. What is called noise has yet to be tested.
fn change(old: &Group, new: &Group) -> (f64, Estimate, Evidence) {
    let shared = old.by_seed.iter().filter(|(seed, _)| new.by_seed.contains_key(seed));
    let is_paired = shared.clone().count() == old.by_seed.len().min(new.by_seed.len());
    if is_paired
        && let Some((before, change)) = Estimate::of(shared.map(|(_, &value)| value)).zip(new.minus(old))
    {
        return (before.mean, change, Evidence::Real);
    }
    let values = |group: &Group| group.by_seed.values().copied().collect_vec();
    let change = Estimate::of_difference(&values(new), &values(old));
    let evidence = match change {
        Estimate { margin: None, .. } => Evidence::Unknown,
        // The seeds make no difference to either side.
        Estimate { p: None, .. } => Evidence::Real,
        _ => Evidence::Noise,
    };
    (old.estimate().mean, change, evidence)
}

fn compare(
    wanted: &Settings,
    expected: f64,
    groups: Vec<&Group>,
    change: impl Fn(&Group) -> (f64, Estimate, Evidence),
) -> Vec<Move> {
    let words =
        |cell: &Settings| cell.iter().map(|(column, value)| format!("{column}={}", text(value))).join(" ");
    if groups.is_empty() {
        return vec![Move { cell: words(wanted), expected, change: None, evidence: Evidence::Real }];
    }
    let of_group = |group: &Group| {
        let (expected, change, evidence) = change(group);
        Move { cell: words(&group.cell), expected, change: Some(change), evidence }
    };
    groups.into_iter().map(of_group).collect()
}
