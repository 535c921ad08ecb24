use itertools::Itertools;
use tne_context::{Context, Error, Result, note};
use tne_embedding::Embedding;
use tne_evaluation::Measure;
use tne_evaluation::classify::Classify;
use tne_evaluation::logistic::OneVsRest;
use tne_evaluation::probabilities::label_probabilities;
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

/// Which of a node's labels are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    /// The best and, where nodes have several, every other that is more likely than not.
    Likely,
    /// Every class.
    All,
}

/// An estimate of the bytes that classifying vectors of this shape takes.
pub fn classifying_memory((nodes, dim): (usize, usize), classes: usize) -> u64 {
    4 * nodes as u64 * (4 * dim + 2 * classes) as u64
}

/// The scores of a linear classifier on each of the task's splits of the labelled nodes.
pub fn evaluate_labels(
    embedding: &Embedding,
    labels: &JoinedLabels,
    task: &Classify,
    context: &Context,
) -> Result<Vec<Measure>> {
    let labelled = (labels.nodes.len(), embedding.vectors().ncols());
    context.admit("classifying", classifying_memory(labelled, labels.classes.len()))?;
    context.run(|| {
        task.caveat(labels).into_iter().for_each(note);
        task.measures(embedding.vectors(), labels, Seed::new(context.seed))
    })
}

/// The labels of each node that has none, the likeliest first.
pub fn predict_labels(
    embedding: &Embedding,
    labels: &JoinedLabels,
    listed: Listed,
    context: &Context,
) -> Result<Vec<PredictedLabel>> {
    let nodes = 0..embedding.names().len() as u32;
    let unlabelled = nodes.filter(|node| labels.nodes.binary_search(node).is_err()).collect_vec();
    if unlabelled.is_empty() {
        return Err(Error::unsuitable("every node has a label already"));
    }
    context.admit("classifying", classifying_memory(embedding.vectors().dim(), labels.classes.len()))?;
    let chances = context
        .run(|| label_probabilities(&OneVsRest::default(), embedding.vectors(), labels, &unlabelled))?;
    let mut predicted = Vec::new();
    for (&node, chances) in unlabelled.iter().zip(chances.rows()) {
        let own =
            chances.iter().zip(0..).map(|(&probability, label)| PredictedLabel { node, label, probability });
        let ranked = own.sorted_by(|a, b| b.probability.total_cmp(&a.probability)).enumerate();
        let is_listed = |(rank, own): &(usize, PredictedLabel)| {
            listed == Listed::All || *rank == 0 || own.probability > 0.5
        };
        predicted.extend(ranked.take_while(is_listed).map(|(_, own)| own));
    }
    Ok(predicted)
}
