use itertools::Itertools;
use tne_context::{Context, Error, Result};
use tne_embedding::Embedding;
use tne_evaluation::Measure;
use tne_evaluation::classify::{Classify, Protocol, label_odds};
use tne_evaluation::logistic::OneVsRest;
use tne_graph::JoinedLabels;
use tne_numeric::Seed;

/// A label that a node probably has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PredictedLabel {
    /// The node's row.
    pub node: u32,
    /// The label's position among the classes.
    pub label: u32,
    /// The chance that the node has it.
    pub probability: f32,
}

/// An estimate of the bytes that classifying vectors of this shape takes.
pub fn classifying_memory((nodes, dim): (usize, usize), classes: usize) -> u64 {
    4 * nodes as u64 * (3 * dim + 2 * classes) as u64
}

/// The F1 of a linear classifier on each of the task's splits of the labelled nodes.
pub fn evaluate_labels(
    embedding: &Embedding,
    labels: &JoinedLabels,
    task: &Classify,
    context: &Context,
) -> Result<Vec<Measure>> {
    context.admit("classifying", classifying_memory(embedding.vectors().dim(), labels.classes.len()))?;
    context.run(|| task.measures(embedding.vectors(), labels, Seed::new(context.seed)))
}

/// The best label of each node that has none and, where nodes have several, every other that is
/// more likely than not.
pub fn predict_labels(
    embedding: &Embedding,
    labels: &JoinedLabels,
    context: &Context,
) -> Result<Vec<PredictedLabel>> {
    let nodes = 0..embedding.names().len() as u32;
    let unlabelled = nodes.filter(|node| labels.nodes.binary_search(node).is_err()).collect_vec();
    if unlabelled.is_empty() {
        return Err(Error::unsuitable("every node has a label already"));
    }
    context.admit("classifying", classifying_memory(embedding.vectors().dim(), labels.classes.len()))?;
    let all = (0..labels.nodes.len()).collect_vec();
    let odds =
        context.run(|| label_odds(&OneVsRest::default(), embedding.vectors(), labels, &all, &unlabelled))?;
    let several = labels.sets.iter().any(|set| set.len() > 1);
    let mut predicted = Vec::new();
    for (&node, odds) in unlabelled.iter().zip(odds.rows()) {
        let count = if several { Protocol::Threshold.decide(odds, 0).len().max(1) } else { 1 };
        for label in Protocol::TopK.decide(odds, count) {
            predicted.push(PredictedLabel {
                node,
                label,
                probability: 1.0 / (1.0 + (-odds[label as usize]).exp()),
            });
        }
    }
    Ok(predicted)
}
