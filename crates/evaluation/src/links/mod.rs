//! Link prediction: held-out edges against as many random non-edges, scored by the area under the
//! ROC curve, and against all non-edges, scored by their [`ranking`].

mod alike;
mod candidates;
mod heuristic;
mod pair_classifier;
mod paths;
mod ranker;
pub mod ranking;
mod split;

use linfa::traits::Predict;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, Zip};
use rayon::prelude::*;
use strum::{IntoStaticStr, VariantArray};
use tne_context::Result;

pub use candidates::Scene;
pub use heuristic::Heuristic;
pub use pair_classifier::PairClassifier;
pub use ranker::{Link, Listing, Ranker, Trial};
pub use split::{HeldOut, Pairs, Split};

use crate::logistic::{Classifier, OneVsRest};

/// Two nodes. Without direction, the lower comes first.
pub type Pair = (u32, u32);

/// The most edges, and the most non-edges, that a classifier learns from.
const MAX_TRAINING: usize = 200_000;
const PAIRS_PER_TASK: usize = 2048;

/// How a pair of vectors u, v becomes the features of a classifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Operator {
    /// u * v.
    Hadamard,
    /// (u + v) / 2.
    Average,
    /// |u - v|.
    L1,
    /// (u - v)^2.
    L2,
}

impl Operator {
    fn features(self, u: ArrayView1<f32>, v: ArrayView1<f32>, out: ArrayViewMut1<f32>) {
        let cells = Zip::from(out).and(u).and(v);
        match self {
            Self::Hadamard => cells.for_each(|out, u, v| *out = u * v),
            Self::Average => cells.for_each(|out, u, v| *out = (u + v) / 2.0),
            Self::L1 => cells.for_each(|out, u, v| *out = (u - v).abs()),
            Self::L2 => cells.for_each(|out, u, v| *out = (u - v) * (u - v)),
        }
    }

    /// The test AUC of a classifier fitted to the training pairs. `vectors` embed `split.graph`.
    pub fn auc(self, split: &Split, vectors: ArrayView2<f32>, classifier: &OneVsRest) -> Result<f64> {
        let features = |pairs: &[Pair]| {
            let mut table = Array2::zeros((pairs.len(), vectors.ncols()));
            let rows = table.axis_iter_mut(Axis(0)).into_par_iter().zip(pairs);
            rows.for_each(|(row, &(u, v))| {
                self.features(vectors.row(u as usize), vectors.row(v as usize), row)
            });
            table
        };
        let (pairs, is_edge) = split.train.sample();
        let fitted = classifier.train(features(&pairs).view(), is_edge.view())?;
        Ok(split.test.auc(|pairs| odds(&fitted, pairs, features)))
    }
}

/// The log-odds of each pair, without a table of all their features.
fn odds(fitted: &Classifier, pairs: &[Pair], features: impl Fn(&[Pair]) -> Array2<f32> + Sync) -> Vec<f32> {
    pairs
        .par_chunks(PAIRS_PER_TASK)
        .flat_map_iter(|pairs| -> Array2<f32> { fitted.predict(&features(pairs)) })
        .collect()
}

impl Pairs {
    /// The AUC of the scores that `score` gives a list of pairs.
    pub fn auc(&self, score: impl Fn(&[Pair]) -> Vec<f32>) -> f64 {
        auc(&score(&self.edges), score(&self.non_edges))
    }

    /// Pairs to learn from, and a column that says which are edges. Both lists are in random order.
    fn sample(&self) -> (Vec<Pair>, Array2<bool>) {
        let count = self.edges.len().min(self.non_edges.len()).min(MAX_TRAINING);
        let pairs = [&self.edges[..count], &self.non_edges[..count]].concat();
        (pairs, Array2::from_shape_fn((2 * count, 1), |(row, _)| row < count))
    }
}

/// The chance that a positive outscores a negative, with ties counted as half.
pub fn auc(positives: &[f32], mut negatives: Vec<f32>) -> f64 {
    negatives.par_sort_unstable_by(f32::total_cmp);
    let beaten =
        |&score: &f32| negatives.partition_point(|&n| n < score) + negatives.partition_point(|&n| n <= score);
    positives.par_iter().map(beaten).sum::<usize>() as f64 / (2 * positives.len() * negatives.len()) as f64
}

impl Split {
    /// The test AUC of a score that needs no training.
    pub fn auc_of(&self, score: impl Fn(Pair) -> f32 + Sync) -> f64 {
        self.test.auc(|pairs| pairs.par_iter().map(|&pair| score(pair)).collect())
    }
}
