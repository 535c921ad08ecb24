use tne_context::{Context, Error, Result};
use tne_embedding::Embedding;
use tne_evaluation::cluster::{Agreement, Cluster};
use tne_evaluation::{Measure, Metric};
use tne_graph::{Graph, JoinedLabels};
use tne_numeric::Seed;
use tne_topics::modularity;

/// How far k-means on `embedding` agrees with the labels and, if it is given, fits the graph.
pub fn evaluate_clusters(
    embedding: &Embedding,
    labels: &JoinedLabels,
    graph: Option<&Graph>,
    task: &Cluster,
    context: &Context,
) -> Result<Vec<Measure>> {
    if graph.is_some_and(|graph| **graph.names() != **embedding.names()) {
        return Err(Error::unsuitable("the graph and the embedding have different nodes"));
    }
    context.admit("k-means", 8 * embedding.vectors().len() as u64)?;
    context.run(|| {
        let partition = task.partition(embedding.vectors(), labels.classes.len(), Seed::new(context.seed))?;
        evaluate_partition(&partition, labels, graph)
    })
}

/// The same scores for any partition of the nodes.
pub fn evaluate_partition(
    partition: &[u32],
    labels: &JoinedLabels,
    graph: Option<&Graph>,
) -> Result<Vec<Measure>> {
    let fit = graph.map(|graph| Measure::single(Metric::Modularity, modularity(graph, partition)));
    Ok(Agreement::with_labels(partition, labels)?.measures().into_iter().chain(fit).collect())
}
