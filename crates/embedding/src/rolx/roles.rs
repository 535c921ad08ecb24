//! Roles that people can read.

use itertools::Itertools;
use ndarray::{Array2, Axis, concatenate, s};
use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Auto, Seed};

use super::{Reduction, Rolx, local_features};

/// The NMF roles of a graph's nodes.
#[derive(Debug, Clone)]
pub struct Roles {
    /// Nodes by roles; a node's shares sum to 1.
    pub shares: Array2<f32>,
    /// Each node's largest role.
    pub main: Vec<usize>,
    /// For each role, the mean of each local feature over the nodes whose main role it is.
    pub meanings: Vec<Vec<f64>>,
}

impl Roles {
    /// Finds at most `count` roles, or as many as the description length favours, and keeps those that
    /// are some node's main role. Isolated nodes have a role of their own.
    pub fn new(graph: &Graph, count: Auto<usize>, seed: Seed) -> Result<Self> {
        count.check("roles", 1..=tne_numeric::check::MAX_DIM)?;
        let simple = graph.simple();
        let (linked, isolated): (Vec<u32>, Vec<u32>) =
            simple.nodes().partition(|&node| simple.degree(node) > 0);
        let for_linked =
            count.fixed().map_or(count, |count| (count - usize::from(!isolated.is_empty())).max(1).into());
        let own = if linked.is_empty() {
            Array2::zeros((0, 0))
        } else {
            strengths(&simple.subgraph(&linked), for_linked, seed)?
        };
        let mut strengths = Array2::zeros((graph.node_count(), own.ncols() + 1));
        linked
            .iter()
            .zip(own.rows())
            .for_each(|(&node, row)| strengths.slice_mut(s![node as usize, ..-1]).assign(&row));
        isolated.iter().for_each(|&node| strengths[(node as usize, own.ncols())] = 1.0);
        let mut shares =
            strengths.select(Axis(1), &largest(&strengths).into_iter().sorted().dedup().collect_vec());
        let main = largest(&shares);
        shares /= &shares.sum_axis(Axis(1)).mapv(|total| total.max(1e-12)).insert_axis(Axis(1));
        let features = local_features(&simple)?;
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

/// Nodes by roles, on a graph without isolated nodes.
fn strengths(graph: &Graph, count: Auto<usize>, seed: Seed) -> Result<Array2<f32>> {
    if count == Auto::Fixed(1) {
        return Ok(Array2::ones((graph.node_count(), 1)));
    }
    let factors = |dim| Rolx { reduction: Reduction::Nmf, dim, ..Rolx::default() }.embed(graph, seed);
    // Nodes that are lowest in every feature, like a star's leaves, have no factor, and that is their role.
    let without_factor =
        |strengths: &Array2<f32>| strengths.sum_axis(Axis(1)).mapv(|sum| f32::from(sum < 1e-6));
    let mut strengths = factors(count)?;
    if let Auto::Fixed(count) = count
        && without_factor(&strengths).sum() > 0.0
    {
        strengths = factors((count - 1).into())?;
    }
    // A factor that all nodes have much of would otherwise be everyone's main role.
    let lengths = strengths.pow2().sum_axis(Axis(0)).mapv(|squared| squared.sqrt().max(1e-12));
    Ok(concatenate![Axis(1), &strengths / &lengths, without_factor(&strengths).insert_axis(Axis(1))])
}

/// The column of each row's largest value.
fn largest(matrix: &Array2<f32>) -> Vec<usize> {
    matrix
        .rows()
        .into_iter()
        .map(|row| row.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0))
        .collect()
}
