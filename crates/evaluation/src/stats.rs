//! Means, confidence intervals and tests. A sample is a seed: splits of one embedding are not independent.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance of any false finding that a family of tests may have.
pub const LEVEL: f64 = 0.05;
/// A standard error below this is rounding.
const NO_SPREAD: f64 = 1e-12;

/// A mean with its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Half the width of Student's interval. One sample has none.
    pub margin: Option<f64>,
    /// The two-sided p-value against a mean of zero. Samples that don't vary allow no test.
    pub p: Option<f64>,
}

/// The mean of `samples`, and the sum of their squared distances from it.
fn moments(samples: &[f64]) -> (f64, f64) {
    let mean = samples.iter().sum::<f64>() / samples.len() as f64;
    (mean, samples.iter().map(|sample| (sample - mean).powi(2)).sum())
}

impl Estimate {
    /// From independent samples, unless there are none.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let samples = samples.into_iter().collect_vec();
        let (count, (mean, squares)) = (samples.len() as f64, moments(&samples));
        (count > 0.0).then(|| Self::new(mean, (squares / (count - 1.0) / count).sqrt(), count - 1.0))
    }

    /// The mean of `first` less that of the independent `second`, which are taken to vary alike.
    pub fn of_difference(first: &[f64], second: &[f64]) -> Self {
        let [(first_mean, first_squares), (second_mean, second_squares)] = [first, second].map(moments);
        let freedom = (first.len() + second.len()) as f64 - 2.0;
        let variance = (first_squares + second_squares) / freedom;
        let error = (variance / first.len() as f64 + variance / second.len() as f64).sqrt();
        Self::new(first_mean - second_mean, error, freedom)
    }

    fn new(mean: f64, standard_error: f64, freedom: f64) -> Self {
        let student = StudentsT::new(0.0, 1.0, freedom).ok();
        let tested = student.filter(|_| standard_error > NO_SPREAD);
        Self {
            mean,
            margin: student.map(|t| t.inverse_cdf(1.0 - LEVEL / 2.0) * standard_error),
            p: tested.map(|t| 2.0 * t.sf(mean.abs() / standard_error)),
        }
    }
}

/// The p-values of a family of tests, corrected for their number by Holm's method (1979).
pub fn holm(p_values: impl IntoIterator<Item = Option<f64>>) -> Vec<Option<f64>> {
    let mut corrected = p_values.into_iter().collect_vec();
    let rising = corrected.iter_mut().flatten().sorted_by(|a, b| a.total_cmp(b));
    let mut highest = 0.0;
    for (remaining, p) in (1..=rising.len()).rev().zip(rising) {
        highest = (*p * remaining as f64).clamp(highest, 1.0);
        *p = highest;
    }
    corrected
}

/// Whether a corrected p-value is a finding.
pub fn is_significant(corrected: Option<f64>) -> bool {
    corrected.is_some_and(|p| p < LEVEL)
}

/// The rank of each score, from 1 for the highest. Ties share the mean of their ranks.
pub fn ranks(scores: &[f64]) -> Vec<f64> {
    let rank = |own: &f64| {
        let higher = scores.iter().filter(|&other| other > own).count();
        let equal = scores.iter().filter(|&other| other == own).count();
        higher as f64 + (equal + 1) as f64 / 2.0
    };
    scores.iter().map(rank).collect()
}
