//! Node classification: random splits of the labelled nodes, and F1 of a linear classifier.

use linfa::traits::Predict;
use ndarray::{Array2, ArrayView1, ArrayView2};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use strum::{IntoStaticStr, VariantArray};
use tne_context::{Error, Progress, Result};
use tne_graph::JoinedLabels;
use tne_numeric::{Seed, check};

use crate::logistic::OneVsRest;
use crate::{Measure, Metric, select_rows};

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
    /// The number of random splits.
    pub repeats: usize,
    /// How scores become predicted labels.
    pub protocol: Protocol,
    /// Score on a third of the training nodes, held back, and leave the test nodes unseen.
    pub validation: bool,
    /// The classifier.
    pub classifier: OneVsRest,
}

impl Default for Classify {
    fn default() -> Self {
        Self {
            train_ratio: 0.5,
            repeats: 50,
            protocol: Protocol::TopK,
            validation: false,
            classifier: OneVsRest::default(),
        }
    }
}

/// The scores of one split.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct F1 {
    /// F1 of all decisions together.
    pub micro: f64,
    /// The mean of the labels' F1. A label that is neither true nor predicted anywhere scores 0.
    pub macro_average: f64,
}

impl F1 {
    /// The scores as those of a `repeat`.
    pub fn measures(&self, repeat: usize) -> [Measure; 2] {
        [(Metric::MicroF1, self.micro), (Metric::MacroF1, self.macro_average)]
            .map(|(metric, value)| Measure { metric, repeat, value })
    }
}

impl Classify {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::share("train_ratio", self.train_ratio)?;
        check::within("repeats", self.repeats, 1..=100_000)?;
        self.classifier.check()
    }

    /// The scores of each repeat. The splits depend on the seed and the labelled nodes alone.
    pub fn score(&self, vectors: ArrayView2<f32>, labels: &JoinedLabels, seed: Seed) -> Result<Vec<F1>> {
        self.check()?;
        let progress = Progress::start("classifying", self.repeats);
        let repeat = |repeat: usize| {
            let (train, test) = self.split(labels.nodes.len(), seed, repeat)?;
            let rows: Vec<u32> = test.iter().map(|&i| labels.nodes[i]).collect();
            let odds = label_odds(&self.classifier, vectors, labels, &train, &rows)?;
            let truth = test.iter().map(|&i| &labels.sets[i]);
            let decisions = odds
                .rows()
                .into_iter()
                .zip(truth)
                .map(|(odds, truth)| (self.protocol.decide(odds, truth.len()), truth));
            progress.advance(1)?;
            Ok(f1(decisions, labels.classes.len()))
        };
        // Each repeat copies the vectors, so large embeddings take their turns.
        let together = ((1 << 26) / vectors.len().max(1)).max(1);
        let waves = (0..self.repeats)
            .step_by(together)
            .map(|first| (first..self.repeats.min(first + together)).into_par_iter());
        Ok(waves.map(|wave| wave.map(repeat).collect()).collect::<Result<Vec<Vec<F1>>>>()?.concat())
    }

    /// A note on the labels that too few nodes have to be both learnt and scored, if there are any.
    pub fn caveat(&self, labels: &JoinedLabels) -> Option<String> {
        let mut sizes = vec![0.0; labels.classes.len()];
        labels.sets.items().iter().for_each(|&label| sizes[label as usize] += 1.0);
        let smaller_part = self.train_ratio.min(1.0 - self.train_ratio);
        let small: Vec<_> =
            labels.classes.iter().zip(sizes).filter(|(_, size)| size * smaller_part < 1.0 - 1e-9).collect();
        small.first().map(|(name, size)| {
            format!(
                "{} classes are too small to be split, such as {name:?} with {size} nodes; each counts as 0 in \
                 macro-F1 when a part lacks it",
                small.len()
            )
        })
    }

    /// The same scores, one to an item.
    pub fn measures(
        &self,
        vectors: ArrayView2<f32>,
        labels: &JoinedLabels,
        seed: Seed,
    ) -> Result<Vec<Measure>> {
        let scores = self.score(vectors, labels, seed)?;
        Ok(scores.iter().enumerate().flat_map(|(repeat, f1)| f1.measures(repeat)).collect())
    }

    /// The positions among `count` labelled nodes to train on and to score.
    pub fn split(&self, count: usize, seed: Seed, repeat: usize) -> Result<(Vec<usize>, Vec<usize>)> {
        let mut train: Vec<usize> = (0..count).collect();
        train.shuffle(&mut seed.derive("label splits").stream(repeat));
        // The margin keeps 0.29 * 100 from being rounded down to 28.
        let mut test = train.split_off((self.train_ratio * count as f64 + 1e-9) as usize);
        if self.validation {
            test = train.split_off(train.len() * 2 / 3);
        }
        if train.is_empty() || test.is_empty() {
            return Err(Error::unsuitable(format!(
                "{count} labelled nodes are too few for a train_ratio of {}",
                self.train_ratio
            )));
        }
        Ok((train, test))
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
    let (nodes, classes) = (train.len() + rows.len(), labels.classes.len());
    if nodes * classes > MAX_CELLS {
        return Err(Error::unsuitable(format!(
            "{nodes} nodes by {classes} labels are more than the limit of {MAX_CELLS} cells"
        )));
    }
    let mut has = Array2::from_elem((train.len(), classes), false);
    for (row, &i) in train.iter().enumerate() {
        labels.sets[i].iter().for_each(|&label| has[(row, label as usize)] = true);
    }
    let fitted =
        classifier.train(select_rows(vectors, train.iter().map(|&i| labels.nodes[i])).view(), has.view())?;
    Ok(fitted.predict(&select_rows(vectors, rows.iter().copied())))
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
        let mut labels: Vec<u32> = (0..odds.len() as u32).collect();
        if count < labels.len() {
            labels.select_nth_unstable_by(count, likelier);
            labels.truncate(count);
        }
        labels.sort_unstable_by(likelier);
        labels
    }
}

/// F1 from each node's predicted and true labels.
pub fn f1<'a>(decisions: impl Iterator<Item = (Vec<u32>, &'a [u32])>, classes: usize) -> F1 {
    // F1 is twice the hits over the number of predicted and true labels.
    let (mut hits, mut mentions) = (vec![0.0; classes], vec![0.0; classes]);
    for (predicted, truth) in decisions {
        predicted.iter().chain(truth).for_each(|&label| mentions[label as usize] += 1.0);
        predicted.iter().filter(|label| truth.contains(label)).for_each(|&label| hits[label as usize] += 2.0);
    }
    let ratio = |hits: f64, mentions: f64| hits / mentions.max(1.0);
    F1 {
        micro: ratio(hits.iter().sum(), mentions.iter().sum()),
        macro_average: hits.iter().zip(&mentions).map(|(&h, &m)| ratio(h, m)).sum::<f64>() / classes as f64,
    }
}
