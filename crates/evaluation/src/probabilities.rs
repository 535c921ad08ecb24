//! Probabilities of labels that mean what they say.
//!
//! One classifier for each label gives scores that neither sum to 1 nor match how often they are
//! right. So they are stretched by one factor, and for nodes with several labels also shifted, to fit
//! the labels of nodes that the classifier had not seen (Platt 1999; Guo et al. 2017).

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use tne_context::Result;
use tne_graph::JoinedLabels;
use tne_numeric::Auto;

use crate::classify::label_odds;
use crate::logistic::{OneVsRest, folds};

/// Further folds are held back until this many nodes have been.
const ENOUGH_HELD_BACK: usize = 20_000;
/// Beyond this, log-odds say only that the training nodes lacked a label.
const MAX_ODDS: f32 = 30.0;

/// The probability of each label for the `rows` of `vectors`. If no node has several, a row sums to 1.
pub fn label_probabilities(
    classifier: &OneVsRest,
    vectors: ArrayView2<f32>,
    labels: &JoinedLabels,
    rows: &[u32],
) -> Result<Array2<f32>> {
    let odds = |train: &[usize], rows: &[u32]| {
        label_odds(classifier, vectors, labels, train, rows).map(|odds| odds.clamp(-MAX_ODDS, MAX_ODDS))
    };
    let all = (0..labels.nodes.len()).collect_vec();
    let mut unseen = Array2::zeros((0, labels.classes.len()));
    let mut truths = Vec::new();
    for [train, held_back] in folds(&all, ENOUGH_HELD_BACK) {
        let own = odds(&train, &held_back.iter().map(|&index| labels.nodes[index]).collect_vec())?;
        unseen = concatenate![Axis(0), unseen, own];
        truths.extend(held_back.iter().map(|&index| &labels.sets[index]));
    }
    let odds = odds(&all, rows)?;
    if !labels.has_several_a_node() {
        return Ok(softmax(&odds, best_factor(&unseen, &truths)));
    }
    let has = Array2::from_shape_fn(unseen.dim(), |(row, label)| truths[row].contains(&(label as u32)));
    let line = OneVsRest { c: Auto::Fixed(1.0), ..OneVsRest::default() };
    let line =
        line.train(unseen.flatten().insert_axis(Axis(1)).view(), has.flatten().insert_axis(Axis(1)).view())?;
    Ok(odds.mapv(|odds| 1.0 / (1.0 + (-line.weights[(0, 0)] * odds - line.intercepts[0]).exp())))
}

fn softmax(odds: &Array2<f32>, factor: f32) -> Array2<f32> {
    let mut shares = odds.clone();
    for mut row in shares.rows_mut() {
        let highest = row.fold(f32::MIN, |highest, &odds| highest.max(odds));
        row.mapv_inplace(|odds| (factor * (odds - highest)).exp());
        row /= row.sum();
    }
    shares
}

/// The factor under which the true labels are likeliest, by bisection: the likelihood is concave in it.
fn best_factor(odds: &Array2<f32>, truths: &[&[u32]]) -> f32 {
    // As if one more node had a label at random, so that no run of luck ends in certainty.
    let doubt = 1.0 / (truths.len() + 1) as f32;
    let slope = |factor: f32| {
        let expected = (softmax(odds, factor) * odds).sum_axis(Axis(1));
        let rows = odds
            .rows()
            .into_iter()
            .zip(truths)
            .zip(expected)
            .filter(|((odds, truth), _)| odds[truth[0] as usize] > -MAX_ODDS);
        let gap = rows.map(|((odds, truth), expected)| {
            (1.0 - doubt) * odds[truth[0] as usize] + doubt * odds.mean().unwrap_or(0.0) - expected
        });
        gap.map(f64::from).sum::<f64>()
    };
    let (mut low, mut high) = (0.01f32, 100.0);
    for _ in 0..16 {
        let middle = (low * high).sqrt();
        (low, high) = if slope(middle) > 0.0 { (middle, high) } else { (low, middle) };
    }
    low
}
