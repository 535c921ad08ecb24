//! Means and confidence intervals. A sample is a seed: splits of one embedding are not independent.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean with its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Half the width of Student's interval. One sample has none.
    pub margin: Option<f64>,
}

impl Estimate {
    /// From independent samples, unless there are none.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let samples: Vec<f64> = samples.into_iter().collect();
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let margin = StudentsT::new(0.0, 1.0, count - 1.0)
            .ok()
            .map(|t| t.inverse_cdf(0.975) * (variance / count).sqrt());
        (count > 0.0).then_some(Self { mean, margin })
    }

    /// Whether the interval leaves out zero.
    pub fn differs_from_zero(&self) -> bool {
        self.margin.is_some_and(|margin| self.mean.abs() > margin)
    }
}
