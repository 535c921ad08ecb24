//! Node classification: splits of the labelled nodes, and the scores of a linear classifier.

mod scores;
mod split;

use std::sync::Arc;

use itertools::Itertools;
use linfa::traits::Predict;
use ndarray::{Array2, ArrayView1, ArrayView2, ShapeBuilder};
use rayon::prelude::*;
use strum::{IntoStaticStr, VariantArray};
use tne_context::{Error, Progress, Result};
use tne_graph::JoinedLabels;
use tne_numeric::dense::select_rows;
use tne_numeric::{Auto, Seed, check};

pub use self::scores::Predictions;
pub use self::split::{NodeSplit, Part, Parts};
use crate::logistic::OneVsRest;
use crate::{Measure, Metric};

/// The largest table of labelled nodes by labels.
const MAX_CELLS: usize = 1 << 30;

/// How scores become predicted labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Protocol {
    /// A node with m true labels gets its m best. This is the paper's, and it tells the classifier m.
    TopK,
    /// A node gets every label that is more likely than not.
    Threshold,
}

/// The parameters of node classification.
#[derive(Debug, Clone, PartialEq)]
pub struct Classify {
    /// The share of the labelled nodes that the classifier learns from.
    pub train_ratio: f64,
    /// In its place, the number of training nodes of each class.
    pub train_per_class: Auto<usize>,
    /// The number of random splits.
    pub repeats: usize,
    /// The user's own splits, which replace the random ones.
    pub splits: Arc<[NodeSplit]>,
    /// What is measured, out of [`Self::METRICS`].
    pub metrics: Vec<Metric>,
    /// How scores become predicted labels.
    pub protocol: Protocol,
    /// Score on validation nodes, or a third of the training nodes, and leave the test nodes unseen.
    pub validation: bool,
    /// The classifier.
    pub classifier: OneVsRest,
}

impl Default for Classify {
    fn default() -> Self {
        Self {
            train_ratio: 0.5,
            train_per_class: Auto::Automatic,
            repeats: 50,
            splits: Arc::default(),
            metrics: vec![Metric::MicroF1, Metric::MacroF1],
            protocol: Protocol::TopK,
            validation: false,
            classifier: OneVsRest::default(),
        }
    }
}

impl Classify {
    /// All that it can measure.
    pub const METRICS: [Metric; 4] = [Metric::MicroF1, Metric::MacroF1, Metric::Accuracy, Metric::RocAuc];

    /// The same task on the user's own `splits`, if there are any.
    pub fn on_splits(self, splits: Arc<[NodeSplit]>) -> Self {
        if splits.is_empty() {
            return self;
        }
        let Self { metrics, protocol, validation, classifier, .. } = self;
        Self { splits, metrics, protocol, validation, classifier, ..Self::default() }
    }

    /// Whether it asks for random splits other than the default ones.
    pub fn shapes_splits(&self) -> bool {
        let shape = |task: &Self| (task.train_ratio, task.train_per_class, task.repeats);
        shape(self) != shape(&Self::default())
    }

    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::share("train_ratio", self.train_ratio)?;
        self.train_per_class.check("train_per_class", 1..=1_000_000)?;
        check::within("repeats", self.repeats, 1..=100_000)?;
        if self.metrics.is_empty() || self.metrics.iter().any(|metric| !Self::METRICS.contains(metric)) {
            let names = Self::METRICS.map(<&str>::from).join(", ");
            return Err(Error::setting("metrics", format!("`metrics` must list some of {names}")));
        }
        self.classifier.check()
    }

    /// The scores of each repeat. Random splits depend on the seed and the labels alone.
    pub fn measures(
        &self,
        vectors: ArrayView2<f32>,
        labels: &JoinedLabels,
        seed: Seed,
    ) -> Result<Vec<Measure>> {
        self.check()?;
        self.splits.iter().try_for_each(NodeSplit::check)?;
        let repeats = self.split_count();
        let progress = Progress::start("classifying", repeats);
        // Random splits draw alike from the same rows, which the user's own need not.
        let prepared =
            self.splits.is_empty().then(|| self.classifier.prepare(vectors, &labels.nodes)).flatten();
        let repeat = |repeat: usize| {
            let Parts { train, scored } = self.split(labels, seed, repeat)?;
            let odds = match &prepared {
                Some(problem) => {
                    let has = label_table(labels, &train, scored.len())?;
                    problem.odds(&self.classifier.train_on(problem, &train, has.view())?, &scored)
                }
                None => {
                    let rows: Vec<u32> = scored.iter().map(|&i| labels.nodes[i]).collect();
                    label_odds(&self.classifier, vectors, labels, &train, &rows)?
                }
            };
            let truths: Vec<&[u32]> = scored.iter().map(|&i| &labels.sets[i]).collect();
            let predictions = Predictions::new(odds.view(), &truths, self.protocol);
            let value = |metric: Metric| match metric {
                Metric::MicroF1 => predictions.micro_f1(),
                Metric::MacroF1 => predictions.macro_f1(),
                Metric::Accuracy => predictions.accuracy(),
                _ => predictions.roc_auc(),
            };
            progress.advance(1)?;
            let wanted = Self::METRICS.into_iter().filter(|metric| self.metrics.contains(metric));
            Ok(wanted.map(|metric| Measure { metric, repeat, value: value(metric) }).collect())
        };
        // Each repeat copies the vectors, so large embeddings take their turns.
        let together = ((1 << 26) / vectors.len().max(1)).max(1);
        let mut measures = Vec::new();
        for first in (0..repeats).step_by(together) {
            let wave = (first..repeats.min(first + together)).into_par_iter().map(repeat);
            measures.extend(wave.collect::<Result<Vec<Vec<Measure>>>>()?.concat());
        }
        Ok(measures)
    }

    /// A note on the nodes or labels that the splits can't use, if there are any.
    pub fn caveat(&self, labels: &JoinedLabels) -> Option<String> {
        if !self.splits.is_empty() {
            let listed = self
                .splits
                .iter()
                .flat_map(|own| own.train.iter().chain(&own.validation).chain(&own.test))
                .unique();
            let unlabelled = listed.filter(|node| labels.nodes.binary_search(node).is_err()).count();
            let unlabelled =
                (unlabelled > 0).then(|| format!("{unlabelled} nodes of the split have no label"));
            let unlearnt =
                self.splits.iter().find_map(|own| own.unlearnt_class(labels)).map(|name| {
                    format!("a split tests the class {name:?}, but has no node of it to train on")
                });
            return unlabelled
                .into_iter()
                .chain(unlearnt)
                .reduce(|first, second| format!("{first}; {second}"));
        }
        let smaller_part = self.train_ratio.min(1.0 - self.train_ratio);
        let is_small = |&(_, size): &(&str, usize)| size as f64 * smaller_part < 1.0 - 1e-9;
        let small: Vec<_> = labels.class_sizes().filter(is_small).collect();
        small.first().map(|(name, size)| {
            format!(
                "{} classes are too small to be split, such as {name:?} with {size} nodes; each counts as 0 in \
                 macro-F1 when a part lacks it",
                small.len()
            )
        })
    }
}

/// The log-odds of each label for the `rows` of `vectors`, learnt from the labelled nodes at the
/// positions `train`.
pub fn label_odds(
    classifier: &OneVsRest,
    vectors: ArrayView2<f32>,
    labels: &JoinedLabels,
    train: &[usize],
    rows: &[u32],
) -> Result<Array2<f32>> {
    let has = label_table(labels, train, rows.len())?;
    let fitted =
        classifier.train(select_rows(vectors, train.iter().map(|&i| labels.nodes[i])).view(), has.view())?;
    Ok(fitted.predict(&select_rows(vectors, rows.iter().copied())))
}

/// Which labels the nodes at the positions `train` have, unless they are too many with `scored` more nodes.
fn label_table(labels: &JoinedLabels, train: &[usize], scored: usize) -> Result<Array2<bool>> {
    let (nodes, classes) = (train.len() + scored, labels.classes.len());
    if nodes * classes > MAX_CELLS {
        return Err(Error::unsuitable(format!(
            "{nodes} nodes by {classes} labels are more than the limit of {MAX_CELLS} cells"
        )));
    }
    let mut has = Array2::from_elem((train.len(), classes).f(), false);
    for (row, &i) in train.iter().enumerate() {
        labels.sets[i].iter().for_each(|&label| has[(row, label as usize)] = true);
    }
    Ok(has)
}

impl Protocol {
    /// The labels predicted from `odds` for a node with `count` true ones, the likeliest first.
    pub fn decide(self, odds: ArrayView1<f32>, count: usize) -> Vec<u32> {
        let likelier = |a: &u32, b: &u32| odds[*b as usize].total_cmp(&odds[*a as usize]).then(a.cmp(b));
        let count = if self == Self::TopK {
            count.min(odds.len())
        } else {
            odds.iter().filter(|&&odds| odds > 0.0).count()
        };
        (0..odds.len() as u32).k_smallest_by(count, likelier).collect()
    }
}
