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
    /// The share of the nodes that get exactly their labels.
    Accuracy,
    /// The mean of the labels' areas under the ROC curve.
    RocAuc,
    /// The area under the ROC curve of links.
    Auc,
    /// The share of held-out edges among the 100 best pairs.
    #[strum(serialize = "precision_at_100")]
    PrecisionAt100,
    /// The mean, over the held-out edges, of the precision down to each.
    AveragePrecision,
    /// The share of a node's held-out edges among its 20 best pairs.
    #[strum(serialize = "recall_at_20")]
    RecallAt20,
    /// The same, with higher places counting more.
    #[strum(serialize = "ndcg_at_20")]
    NdcgAt20,
    /// The share of nodes that have a held-out edge among their 10 best pairs.
    #[strum(serialize = "hits_at_10")]
    HitsAt10,
    /// The mean of 1 over the place of a node's first held-out edge.
    Mrr,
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
            Self::Accuracy => "accuracy",
            Self::RocAuc => "ROC-AUC",
            Self::Auc => "AUC",
            Self::PrecisionAt100 => "precision at 100",
            Self::AveragePrecision => "average precision",
            Self::RecallAt20 => "recall at 20",
            Self::NdcgAt20 => "NDCG at 20",
            Self::HitsAt10 => "hits at 10",
            Self::Mrr => "MRR",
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
