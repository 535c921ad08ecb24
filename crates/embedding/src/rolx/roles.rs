//! Roles that people can read.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Auto, Seed};

use super::{Reduction, Rolx, local_features};

/// The NMF roles of a graph's nodes.
#[derive(Debug, Clone)]
pub struct Roles {
    /// Nodes by roles; a node's shares sum to 1, unless it has none.
    pub shares: Array2<f32>,
    /// Each node's largest role.
    pub main: Vec<usize>,
    /// For each role, the mean of each local feature over the nodes whose main role it is.
    pub meanings: Vec<Vec<f64>>,
}

impl Roles {
    /// Finds `count` roles, or as many as the description length favours, and keeps those that are
    /// some node's main role.
    pub fn new(graph: &Graph, count: Auto<usize>, seed: Seed) -> Result<Self> {
        let mut strengths =
            Rolx { reduction: Reduction::Nmf, dim: count, ..Rolx::default() }.embed(graph, seed)?;
        // A factor that all nodes have much of would otherwise be everyone's main role.
        strengths /= &strengths.pow2().sum_axis(Axis(0)).mapv(|squared| squared.sqrt().max(1e-12));
        let mut shares =
            strengths.select(Axis(1), &largest(&strengths).into_iter().sorted().dedup().collect_vec());
        let main = largest(&shares);
        shares /= &shares.sum_axis(Axis(1)).mapv(|total| total.max(1e-12)).insert_axis(Axis(1));
        let features = local_features(&graph.simple())?;
        let meaning = |role: usize| {
            let members = main.iter().positions(|&own| own == role).collect_vec();
            let mean = |feature: &Vec<f64>| {
                members.iter().map(|&node| feature[node]).sum::<f64>() / members.len() as f64
            };
            features.iter().map(mean).collect()
        };
        Ok(Self { meanings: (0..shares.ncols()).map(meaning).collect(), main, shares })
    }
}

/// The column of each row's largest value.
fn largest(matrix: &Array2<f32>) -> Vec<usize> {
    matrix
        .rows()
        .into_iter()
        .map(|row| row.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0))
        .collect()
}
