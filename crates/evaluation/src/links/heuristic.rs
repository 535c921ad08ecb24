//! Scores of a pair from the graph alone, which every embedding is shown beside. Weights and direction are ignored.

use itertools::Itertools;
use rayon::prelude::*;
use strum::{IntoStaticStr, VariantArray};
use tne_context::Result;
use tne_graph::Graph;

use super::paths::{Paths, Steps};
use super::ranking::Task;
use super::{Pair, Split};
use crate::Measure;

/// A score of a pair from the graph alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Heuristic {
    /// The product of the degrees.
    DegreeProduct,
    /// Shared neighbours, each over its degree.
    ResourceAllocation,
    /// Paths of three steps, each over the roots of its inner degrees.
    ThreeSteps,
}

impl Heuristic {
    /// The score of each of `pairs`.
    pub fn scores(self, graph: &Graph, pairs: &[Pair]) -> Vec<f32> {
        let graph = graph.undirected();
        let degree = |node: u32| graph.degree(node) as f32;
        match self {
            Self::DegreeProduct => pairs.iter().map(|&(u, v)| degree(u) * degree(v)).collect(),
            Self::ResourceAllocation => pairs
                .par_iter()
                .map(|&(u, v)| graph.common_neighbours(u, v).map(|shared| 1.0 / degree(shared)).sum())
                .collect(),
            Self::ThreeSteps => three_steps(&graph, pairs),
        }
    }

    /// The test AUC.
    pub fn auc(self, split: &Split) -> f64 {
        split.test.auc(|pairs| self.scores(&split.graph, pairs))
    }

    /// How high it ranks the test edges among all non-edges.
    pub fn ranking(self, task: &Task) -> Result<Vec<Measure>> {
        let graph = task.graph.undirected();
        let steps = Steps::new([&graph; 3], false);
        let degrees = graph.nodes().map(|node| graph.degree(node) as f32).collect_vec();
        task.measure(
            || Paths::new(graph.node_count()),
            |paths, askers, scores| {
                for (&asker, scores) in askers.iter().zip(scores.chunks_mut(graph.node_count())) {
                    match self {
                        Self::DegreeProduct => scores
                            .iter_mut()
                            .zip(&degrees)
                            .for_each(|(score, own)| *score = own * degrees[asker as usize]),
                        Self::ResourceAllocation => {
                            paths.two_steps(&steps, asker, usize::MAX);
                            scores.copy_from_slice(&paths.two.sums);
                        }
                        Self::ThreeSteps => {
                            paths.three_steps(&steps, asker, usize::MAX);
                            scores.copy_from_slice(&paths.three.sums);
                        }
                    }
                    // Equal sums that were added in another order must still tie.
                    scores
                        .iter_mut()
                        .for_each(|score| *score = f32::from_bits((score.to_bits() + 0x20) & !0x3f));
                }
            },
        )
    }
}

/// Pairs that start at one node share its first two steps.
fn three_steps(graph: &Graph, pairs: &[Pair]) -> Vec<f32> {
    let steps = Steps::new([graph; 3], false);
    let order = (0..pairs.len()).sorted_by_key(|&index| pairs[index].0).collect_vec();
    let groups = order.chunk_by(|&a, &b| pairs[a].0 == pairs[b].0).collect_vec();
    let of_group = |paths: &mut Paths, group: &&[usize]| {
        paths.two_steps(&steps, pairs[group[0]].0, usize::MAX);
        group.iter().map(|&index| paths.third_step_to(&steps, pairs[index].1)).collect_vec()
    };
    let tasks = groups.par_iter().with_min_len(groups.len() / 64 + 1);
    let found: Vec<Vec<f32>> = tasks.map_init(|| Paths::new(graph.node_count()), of_group).collect();
    let mut scores = vec![0.0; pairs.len()];
    order.iter().zip(found.concat()).for_each(|(&index, score)| scores[index] = score);
    scores
}
