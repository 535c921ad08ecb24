//! What is measured.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A kind of score. Each is finite, and better when higher.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Metric {
    /// F1 of all decisions together.
    MicroF1,
    /// The mean of the labels' F1.
    MacroF1,
    /// The area under the ROC curve.
    Auc,
    /// Normalised mutual information.
    Nmi,
    /// The adjusted Rand index.
    Ari,
    /// The modularity of a partition.
    Modularity,
}

impl Metric {
    /// Its name in a table or a plot.
    pub fn title(self) -> &'static str {
        match self {
            Self::MicroF1 => "micro-F1",
            Self::MacroF1 => "macro-F1",
            Self::Auc => "AUC",
            Self::Nmi => "NMI",
            Self::Ari => "ARI",
            Self::Modularity => "modularity",
        }
    }
}

/// One measured number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// What was measured.
    pub metric: Metric,
    /// The split that it was measured on, from 0.
    pub repeat: usize,
    /// The number.
    pub value: f64,
}

impl Measure {
    /// A number from a task that has one split.
    pub fn single(metric: Metric, value: f64) -> Self {
        Self { metric, repeat: 0, value }
    }

    /// Each metric's mean over the repeats, in order of appearance.
    pub fn means(measures: &[Self]) -> Vec<(Metric, f64)> {
        let mean = |metric: Metric| {
            let own = measures.iter().filter(|measure| measure.metric == metric);
            (metric, own.clone().map(|measure| measure.value).sum::<f64>() / own.count() as f64)
        };
        itertools::Itertools::unique(measures.iter().map(|measure| measure.metric)).map(mean).collect()
    }
}
