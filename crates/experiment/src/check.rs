//! Compares a run's mean scores with expected ones.

use itertools::Itertools;
use tne_pipeline::Settings;
use tne_pipeline::settings::text;

use crate::{Filter, Summary};

/// A cell that is not within the tolerance of its expected value.
#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    /// The cell, in words.
    pub cell: String,
    /// Its expected mean.
    pub expected: f64,
    /// Its mean, unless it is missing.
    pub found: Option<f64>,
}

impl Move {
    /// Whether the cell fell or is missing.
    pub fn is_loss(&self) -> bool {
        self.found.is_none_or(|found| found < self.expected)
    }
}

/// The means of an earlier run, as expected values.
pub fn as_expected(earlier: &Summary) -> Vec<(Filter, f64)> {
    earlier.groups.iter().map(|group| (Filter(Settings::clone(&group.cell)), group.estimate().mean)).collect()
}

/// The cells of `summary` that are missing, or further than `tolerance` from `expected`.
pub fn moves(summary: &Summary, expected: &[(Filter, f64)], tolerance: f64) -> Vec<Move> {
    let words =
        |cell: &Settings| cell.iter().map(|(column, value)| format!("{column}={}", text(value))).join(" ");
    let mut moves = Vec::new();
    for &(ref filter, expected) in expected {
        let groups = summary.select(filter);
        if groups.is_empty() {
            moves.push(Move { cell: words(&filter.0), expected, found: None });
        }
        let means = groups
            .iter()
            .map(|group| (group, group.estimate().mean))
            .filter(|(_, mean)| (mean - expected).abs() > tolerance);
        moves.extend(means.map(|(group, mean)| Move {
            cell: words(&group.cell),
            expected,
            found: Some(mean),
        }));
    }
    moves
}
