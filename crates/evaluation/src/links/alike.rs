//! The nodes whose neighbours are most like each node's own. Where a node has a near twin, the twin's
//! edges say more than any sum over paths.

use itertools::Itertools;
use rayon::prelude::*;
use tne_context::{Result, checkpoint};
use tne_graph::Graph;
use tne_numeric::Ragged;

use super::paths::{Paths, Steps};

const COUNT: usize = 8;
/// A node's vote is this power of its similarity.
const SHARPNESS: i32 = 4;

/// For each node of an undirected graph, the most similar others and their cosines, from the highest down.
pub(super) struct Alike(Ragged<(u32, f32)>);

impl Alike {
    /// The search follows at most `budget` edges from each node.
    pub fn new(graph: &Graph, steps: &Steps, budget: usize) -> Result<Self> {
        let rarity = |&node: &u32| (graph.degree(node) as f32).sqrt().recip();
        let inverse_length = |node| graph.neighbours(node).iter().map(rarity).sum::<f32>().sqrt().recip();
        let scales: Vec<f32> = graph.nodes().into_par_iter().map(inverse_length).collect();
        let of_node = |paths: &mut Paths, node: u32| {
            paths.two_steps(steps, node, budget);
            let others = paths.halfway.nodes().iter().filter(|&&other| other != node);
            let cosine = |&other: &u32| {
                (other, paths.halfway.sums[other as usize] * scales[node as usize] * scales[other as usize])
            };
            others.map(cosine).k_smallest_relaxed_by(COUNT, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)))
        };
        let part = |nodes: &[u32]| {
            let mut paths = Paths::new(graph.node_count());
            nodes.iter().map(|&node| checkpoint().map(|()| of_node(&mut paths, node))).collect()
        };
        let nodes = graph.nodes().collect_vec();
        let parts = nodes.par_chunks(nodes.len() / (16 * rayon::current_num_threads()) + 1).map(part);
        Ok(Self(Ragged::joined(parts.collect::<Result<_>>()?)))
    }

    /// The cosine with the most similar node.
    pub fn best(&self, node: u32) -> f32 {
        self.0[node as usize].first().map_or(0.0, |&(_, cosine)| cosine)
    }

    /// The nodes like `node`, each with its share of the vote.
    pub fn voters(&self, node: u32) -> impl Iterator<Item = (u32, f32)> {
        let own = &self.0[node as usize];
        let vote = |cosine: f32| cosine.powi(SHARPNESS).max(1e-12);
        let total: f32 = own.iter().map(|&(_, cosine)| vote(cosine)).sum();
        own.iter().map(move |&(other, cosine)| (other, vote(cosine) / total))
    }
}
