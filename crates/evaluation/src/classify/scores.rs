//! How well predicted labels match the true ones.

use itertools::{Either, Itertools};
use ndarray::ArrayView2;

use super::Protocol;
use crate::links::auc;

/// The log-odds of each label for some nodes, with the labels that they get and those that they have.
pub struct Predictions<'a> {
    odds: ArrayView2<'a, f32>,
    predicted: Vec<Vec<u32>>,
    truths: &'a [&'a [u32]],
}

impl<'a> Predictions<'a> {
    /// `odds` has a row for each of `truths`.
    pub fn new(odds: ArrayView2<'a, f32>, truths: &'a [&'a [u32]], protocol: Protocol) -> Self {
        let rows = odds.rows().into_iter().zip(truths);
        Self {
            predicted: rows.map(|(odds, truth)| protocol.decide(odds, truth.len())).collect(),
            odds,
            truths,
        }
    }

    /// For each label, twice the hits, and how often it is predicted or true. F1 is their ratio.
    fn tallies(&self) -> Vec<(f64, f64)> {
        let mut tallies = vec![(0.0, 0.0); self.odds.ncols()];
        for (predicted, truth) in self.predicted.iter().zip(self.truths) {
            predicted.iter().chain(*truth).for_each(|&label| tallies[label as usize].1 += 1.0);
            let hits = predicted.iter().filter(|label| truth.contains(label));
            hits.for_each(|&label| tallies[label as usize].0 += 2.0);
        }
        tallies
    }

    /// F1 of all decisions together.
    pub fn micro_f1(&self) -> f64 {
        let (hits, mentions) = self.tallies().iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        hits / mentions.max(1.0)
    }

    /// The mean of the labels' F1. A label that is neither true nor predicted anywhere scores 0.
    pub fn macro_f1(&self) -> f64 {
        let scores = self.tallies().into_iter().map(|(hits, mentions)| hits / mentions.max(1.0));
        scores.sum::<f64>() / self.odds.ncols() as f64
    }

    /// The share of the nodes that get exactly their labels.
    pub fn accuracy(&self) -> f64 {
        let is_right = |(predicted, truth): &(&Vec<u32>, &&[u32])| {
            predicted.len() == truth.len() && predicted.iter().all(|label| truth.contains(label))
        };
        self.predicted.iter().zip(self.truths).filter(is_right).count() as f64 / self.truths.len() as f64
    }

    /// The mean ROC-AUC of the labels that some nodes have and some lack. Without any, it is chance's.
    pub fn roc_auc(&self) -> f64 {
        let of_label = |label: usize| {
            let nodes = self.odds.column(label).into_iter().zip(self.truths);
            let (with, without): (Vec<f32>, Vec<f32>) = nodes.partition_map(|(&odds, truth)| {
                if truth.contains(&(label as u32)) { Either::Left(odds) } else { Either::Right(odds) }
            });
            (!with.is_empty() && !without.is_empty()).then(|| auc(&with, without))
        };
        let scores = (0..self.odds.ncols()).filter_map(of_label).collect_vec();
        if scores.is_empty() { 0.5 } else { scores.iter().sum::<f64>() / scores.len() as f64 }
    }
}
