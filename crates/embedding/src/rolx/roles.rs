//! Roles that people can read.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use tne_graph::Graph;
use tne_numeric::{Result, Seed};

use super::{Reduction, Rolx, local_features};

/// The NMF roles of a graph's nodes.
#[derive(Debug, Clone)]
pub struct Roles {
    /// Nodes by roles; a node's shares sum to 1, unless it has none.
    pub shares: Array2<f32>,
    /// Each node's largest role.
    pub main: Vec<usize>,
    /// For each role, the mean of each local feature over the nodes, weighted by their squared shares.
    pub meanings: Vec<Vec<f64>>,
}

impl Roles {
    /// Finds `count` roles, or as many as the description length favours.
    pub fn new(graph: &Graph, count: Option<usize>, seed: Seed) -> Result<Self> {
        let mut shares = Rolx { reduction: Reduction::Nmf, dim: count.unwrap_or(0), ..Rolx::default() }
            .embed(graph, seed)?;
        shares /= &shares.sum_axis(Axis(1)).mapv(|total| total.max(1e-12)).insert_axis(Axis(1));
        let main = shares
            .rows()
            .into_iter()
            .map(|row| row.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0))
            .collect();
        let features = local_features(&graph.simple()).map(ndarray::Array1::from);
        let weights = shares.mapv(|share| f64::from(share * share));
        let meaning = |weights: ndarray::ArrayView1<f64>| {
            features.iter().map(|feature| feature.dot(&weights) / weights.sum().max(1e-12)).collect()
        };
        Ok(Self { main, meanings: weights.columns().into_iter().map(meaning).collect(), shares })
    }
}
