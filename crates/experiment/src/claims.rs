//! Tests a spec's claims against its scores.

use itertools::Itertools;
use tne_evaluation::stats::Estimate;

use crate::Summary;
use crate::spec::Claim;

/// One comparison that a claim implies.
#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    /// The gain in percent.
    pub gain: Estimate,
    /// Whether the mean gain is as claimed.
    pub holds: bool,
}

impl Claim {
    /// Every comparison of a `better` cell with a `than` cell that is otherwise the same.
    pub fn comparisons(&self, summary: &Summary) -> Vec<Comparison> {
        let (groups, differ) =
            (summary.select(&self.filter), self.better.keys().chain(self.than.keys()).collect_vec());
        let side =
            |filter: &crate::Filter| groups.iter().filter(|group| filter.matches(&group.cell)).collect_vec();
        let pairs = side(&self.better).into_iter().cartesian_product(side(&self.than));
        let gains =
            pairs.filter(|(a, b)| a != b && a.is_comparable(b, &differ)).filter_map(|(a, b)| a.gain(b));
        let holds = |gain: f64| self.gain.map_or(gain > 0.0, |[low, high]| (low..=high).contains(&gain));
        gains.map(|gain| Comparison { gain, holds: holds(gain.mean) }).collect()
    }
}
