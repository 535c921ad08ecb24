//! How well a partition fits a graph (Newman and Girvan 2004). Direction is ignored.

use tne_graph::Graph;

/// Each node's strength, in which a self-loop counts at both its ends.
fn volumes(graph: &Graph) -> Vec<f64> {
    graph
        .nodes()
        .map(|u| graph.arcs(u).map(|(v, w)| f64::from(if u == v { 2.0 * w } else { w })).sum())
        .collect()
}

/// The modularity of `partition`, which gives each node's community.
pub fn modularity(graph: &Graph, partition: &[u32]) -> f64 {
    let graph = graph.undirected();
    let mut totals = vec![0.0; partition.iter().max().map_or(0, |&last| last as usize + 1)];
    volumes(&graph)
        .iter()
        .zip(partition)
        .for_each(|(volume, &community)| totals[community as usize] += volume);
    let whole: f64 = totals.iter().sum();
    let inside = graph.edges().filter(|&(u, v, _)| partition[u as usize] == partition[v as usize]);
    let inside: f64 = inside.map(|(_, _, weight)| 2.0 * f64::from(weight)).sum();
    inside / whole - totals.iter().map(|total| (total / whole).powi(2)).sum::<f64>()
}

/// How real the communities of `partition` are, from 0 to 1: the square of its modularity, since
/// even a random graph has partitions with a modularity of about 0.3.
pub fn community_strength(graph: &Graph, partition: &[u32]) -> f64 {
    modularity(graph, partition).max(0.0).powi(2)
}
