//! Recursive structural features (Henderson et al. 2011, *ReFeX*).

use ndarray::{Array1, Array2};
use rayon::prelude::*;
use tne_context::{Result, checkpoint};
use tne_graph::Graph;

/// The names of the features that [`local_features`] returns.
pub const FEATURE_NAMES: [&str; 6] =
    ["degree", "squared degree", "triangles", "PageRank", "ego edges", "edges leaving ego"];

const DAMPING: f64 = 0.85;
/// A new feature that correlates more than this with a kept one is dropped.
const MAX_CORRELATION: f64 = 0.995;

/// A column for each of [`FEATURE_NAMES`], on an undirected graph without self-loops.
/// PageRank is scaled to a mean of 1.
pub fn local_features(graph: &Graph) -> Result<[Vec<f64>; 6]> {
    let degrees: Vec<f64> = graph.nodes().map(|node| graph.degree(node) as f64).collect();
    let triangles: Vec<f64> = graph.triangles()?.into_iter().map(|count| count as f64).collect();
    let inside: Vec<f64> =
        degrees.iter().zip(&triangles).map(|(degree, triangles)| degree + triangles).collect();
    let around = neighbour_sums(graph, &degrees);
    let leaving = (0..degrees.len()).map(|node| degrees[node] + around[node] - 2.0 * inside[node]).collect();
    let squares = degrees.iter().map(|degree| degree * degree).collect();
    let ranks = page_rank(graph, &degrees)?;
    Ok([degrees, squares, triangles, ranks, inside, leaving])
}

fn neighbour_sums(graph: &Graph, values: &[f64]) -> Vec<f64> {
    let sum = |node| graph.neighbours(node).iter().map(|&other| values[other as usize]).sum();
    graph.nodes().into_par_iter().with_min_len(4096).map(sum).collect()
}

fn page_rank(graph: &Graph, degrees: &[f64]) -> Result<Vec<f64>> {
    let mut ranks = vec![1.0; degrees.len()];
    // The error shrinks by at least the damping factor each round, to below 1e-7.
    for _ in 0..100 {
        checkpoint()?;
        let stuck: f64 =
            ranks.iter().zip(degrees).filter(|&(_, &degree)| degree == 0.0).map(|(rank, _)| rank).sum();
        let shares: Vec<f64> =
            ranks.iter().zip(degrees).map(|(rank, degree)| rank / degree.max(1.0)).collect();
        let everyone = 1.0 - DAMPING + DAMPING * stuck / degrees.len() as f64;
        let next = neighbour_sums(graph, &shares).into_iter().map(|sum| everyone + DAMPING * sum).collect();
        let before = std::mem::replace(&mut ranks, next);
        if before.iter().zip(&ranks).all(|(before, rank)| (rank - before).abs() < 1e-8 * rank) {
            break;
        }
    }
    Ok(ranks)
}

/// Nodes by features, as ln(1 + x), after `depth` rounds of adding neighbours' sums and means.
pub(super) fn recursive(graph: &Graph, depth: usize) -> Result<Array2<f64>> {
    // Each kept feature, and its centred direction.
    let mut kept: Vec<(Array1<f64>, Array1<f64>)> = Vec::new();
    let mut candidates = local_features(graph)?.to_vec();
    for round in 0..=depth {
        checkpoint()?;
        candidates.retain(|feature| {
            // Rounding hides the order of sums, so nodes that mirror each other get equal features.
            let logs: Array1<f64> = feature.iter().map(|x| f64::from(x.ln_1p() as f32)).collect();
            let centred = &logs - logs.sum() / logs.len() as f64;
            let length = centred.dot(&centred).sqrt();
            let direction = centred / length.max(1e-9);
            let is_new =
                length > 1e-9 && kept.iter().all(|(_, other)| other.dot(&direction).abs() < MAX_CORRELATION);
            if is_new || kept.is_empty() {
                kept.push((logs, direction));
            }
            is_new
        });
        let aggregates = |feature: &Vec<f64>| {
            let sums = neighbour_sums(graph, feature);
            [
                graph.nodes().zip(&sums).map(|(node, sum)| sum / graph.degree(node).max(1) as f64).collect(),
                sums,
            ]
        };
        candidates = candidates.iter().filter(|_| round < depth).flat_map(aggregates).collect();
    }
    Ok(Array2::from_shape_fn((graph.node_count(), kept.len()), |(node, feature)| kept[feature].0[node]))
}
