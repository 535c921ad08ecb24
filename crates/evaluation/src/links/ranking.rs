//! How high a score ranks the held-out edges among *all* pairs that could be edges.
//!
//! Tied pairs count as if they were in random order. Average precision treats a tie as one threshold,
//! as scikit-learn does.

use itertools::Itertools;
use ndarray::ArrayView2;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_geometry::nearest::directions;
use tne_graph::Graph;
use tne_numeric::kernel::{COLUMNS, dots};
use tne_numeric::{Ragged, Seed, vectorised};

use super::Split;
use crate::{Measure, Metric};

/// The length of the whole list, of a node's list, and of the part of that in which a hit counts.
pub(super) const TOP: usize = 100;
pub(super) const PER_NODE: usize = 20;
const HITS: usize = 10;
/// Asking nodes are sampled where they and the other nodes make more pairs than this.
const MAX_PAIRS: usize = 200_000_000;
const MIN_ASKERS: usize = 500;
const ASKERS_PER_TASK: usize = 16;

/// The nodes that ask for links, and the held-out edges that they should get.
pub struct Task<'a> {
    pub(super) graph: &'a Graph,
    /// In ascending order.
    pub askers: Vec<u32>,
    is_asker: Vec<bool>,
    held_out: Ragged<u32>,
}

/// Pairs with one score, some of them held-out edges, and the number of pairs above them.
#[derive(Debug, Clone, Copy)]
struct Tie {
    above: f64,
    size: f64,
    edges: f64,
}

impl Tie {
    /// How many of its pairs are among the first `count`.
    fn places_within(&self, count: usize) -> f64 {
        (count as f64 - self.above).clamp(0.0, self.size)
    }

    fn edges_within(&self, count: usize) -> f64 {
        self.places_within(count) * self.edges / self.size
    }
}

/// The nodes that links are listed for: all, or those of the first side.
pub(super) fn sources(graph: &Graph) -> Vec<u32> {
    graph.nodes().filter(|&node| !graph.names().is_second(node)).collect()
}

/// At most `count` of `nodes`, in ascending order.
pub(super) fn sample(mut nodes: Vec<u32>, count: usize, seed: Seed) -> Vec<u32> {
    nodes.shuffle(&mut seed.derive("asking nodes").stream(0));
    nodes.truncate(count);
    nodes.sort_unstable();
    nodes
}

impl Split {
    /// The held-out edges that start at each node, in ascending order.
    pub(super) fn held_out(&self) -> Ragged<u32> {
        let back = self.test.edges.iter().filter(|_| !self.graph.is_directed()).map(|&(u, v)| (v, u));
        Ragged::grouped(
            self.graph.node_count(),
            self.test.edges.iter().copied().chain(back).sorted_unstable(),
        )
    }
}

impl<'a> Task<'a> {
    /// The task of finding the test edges of `split`.
    pub fn new(split: &'a Split, seed: Seed) -> Self {
        let graph = &split.graph;
        let work_per_asker = graph.node_count().max(graph.arc_count() / 10);
        let askers = sample(sources(graph), (MAX_PAIRS / work_per_asker).max(MIN_ASKERS), seed);
        let mut is_asker = vec![false; graph.node_count()];
        askers.iter().for_each(|&node| is_asker[node as usize] = true);
        Self { graph, askers, is_asker, held_out: split.held_out() }
    }

    /// The ranking by the cosine of two vectors.
    pub fn by_cosine(&self, vectors: ArrayView2<f32>) -> Result<Vec<Measure>> {
        let directions = directions(vectors);
        let all = directions.iter().collect_vec();
        let stride = all.len().next_multiple_of(COLUMNS);
        self.measure(
            || vec![0.0; ASKERS_PER_TASK * stride],
            |tile, askers, scores| {
                let own = askers.iter().map(|&asker| all[asker as usize]).collect_vec();
                vectorised!(simd => dots(simd, &own, &all, tile));
                scores
                    .chunks_mut(all.len())
                    .zip(tile.chunks(stride))
                    .for_each(|(row, own)| row.copy_from_slice(&own[..all.len()]));
            },
        )
    }

    /// The measures of a ranking. `score` fills a row with a score for every node, for each of some askers.
    pub fn measure<S>(
        &self,
        scratch: impl Fn() -> S + Sync,
        score: impl Fn(&mut S, &[u32], &mut [f32]) + Sync,
    ) -> Result<Vec<Measure>> {
        let progress = Progress::start("ranking", 2 * self.askers.len());
        let rows = Rows { task: self, scratch: &scratch, score: &score, progress: &progress };
        let lists = rows.fold(Vec::new, |lists, asker, scores| {
            let own = &self.held_out[asker as usize];
            let in_whole_list = own
                .iter()
                .filter(|&&target| self.is_listed_by(asker, target))
                .map(|&target| scores[target as usize]);
            lists.extend((!own.is_empty()).then(|| (of_node(scores, own), in_whole_list.collect_vec())));
        })?;
        let (of_nodes, edge_scores): (Vec<[f64; 4]>, Vec<Vec<f32>>) = lists.into_iter().flatten().unzip();
        let thresholds = Thresholds::new(edge_scores.concat());
        let counts = rows.fold(
            || thresholds.empty_counts(),
            |counts, asker, scores| {
                (0..asker)
                    .filter(|&other| !self.is_listed_by(asker, other))
                    .for_each(|other| scores[other as usize] = f32::NAN);
                thresholds.count(scores, counts);
            },
        )?;
        let ties = thresholds.ties(&counts);
        let edges: f64 = ties.iter().map(|tie| tie.edges).sum();
        let mut found = 0.0;
        let precisions = ties.iter().map(|tie| {
            found += tie.edges;
            tie.edges * found / (tie.above + tie.size)
        });
        let average_precision = precisions.sum::<f64>() / edges.max(1.0);
        let listed = counts.iter().flatten().sum::<u64>().clamp(1, TOP as u64) as f64;
        let mean =
            |index: usize| of_nodes.iter().map(|own| own[index]).sum::<f64>() / of_nodes.len().max(1) as f64;
        Ok(vec![
            Measure::single(
                Metric::PrecisionAt100,
                ties.iter().map(|tie| tie.edges_within(TOP)).sum::<f64>() / listed,
            ),
            Measure::single(Metric::AveragePrecision, average_precision),
            Measure::single(Metric::RecallAt20, mean(0)),
            Measure::single(Metric::NdcgAt20, mean(1)),
            Measure::single(Metric::HitsAt10, mean(2)),
            Measure::single(Metric::Mrr, mean(3)),
        ])
    }

    /// Whether the whole list has this pair from `asker`, as it has each just once.
    fn is_listed_by(&self, asker: u32, other: u32) -> bool {
        self.graph.is_directed() || asker < other || !self.is_asker[other as usize]
    }
}

/// The askers' rows of scores, with NaN for a pair that is an edge already or can't be one.
struct Rows<'a, N, F> {
    task: &'a Task<'a>,
    scratch: &'a N,
    score: &'a F,
    progress: &'a Progress,
}

impl<S, N: Fn() -> S + Sync, F: Fn(&mut S, &[u32], &mut [f32]) + Sync> Rows<'_, N, F> {
    /// Shows each row to `visit`, in parts that each fill a `T`.
    fn fold<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, u32, &mut [f32]) + Sync,
    ) -> Result<Vec<T>> {
        let Task { graph, askers, .. } = self.task;
        let nodes = graph.node_count();
        let part = |askers: &[u32]| {
            let (mut result, mut scratch) = (start(), (self.scratch)());
            let mut scores = vec![0.0; ASKERS_PER_TASK * nodes];
            for askers in askers.chunks(ASKERS_PER_TASK) {
                (self.score)(&mut scratch, askers, &mut scores[..askers.len() * nodes]);
                for (&asker, scores) in askers.iter().zip(scores.chunks_mut(nodes)) {
                    graph
                        .neighbours(asker)
                        .iter()
                        .chain([&asker])
                        .for_each(|&known| scores[known as usize] = f32::NAN);
                    if let Some(sides) = graph.names().sides() {
                        scores.iter_mut().zip(&sides.is_second).for_each(|(score, &is_second)| {
                            *score = if is_second { *score } else { f32::NAN }
                        });
                    }
                    visit(&mut result, asker, scores);
                }
                self.progress.advance(askers.len())?;
            }
            Ok(result)
        };
        askers.par_chunks(askers.len().div_ceil(4 * rayon::current_num_threads()).max(1)).map(part).collect()
    }
}

/// Recall, NDCG, the chance of a hit, and the reciprocal of the first edge's expected rank.
fn of_node(scores: &[f32], held_out: &[u32]) -> [f64; 4] {
    let levels = held_out
        .iter()
        .map(|&target| scores[target as usize])
        .sorted_by(|a, b| b.total_cmp(a))
        .dedup_with_count();
    let tie = |(edges, level): (usize, f32)| {
        let (above, size) = vectorised!(_ => {
            scores.iter().fold((0u32, 0u32), |(above, size), &score| (above + u32::from(score > level), size + u32::from(score == level)))
        });
        Tie { above: above.into(), size: size.max(1).into(), edges: edges as f64 }
    };
    let ties = levels.map(tie).take_while_inclusive(|tie| tie.above < PER_NODE as f64).collect_vec();
    let gain = |first: f64, places: f64| {
        (0..places as usize).map(|place| 1.0 / (first + place as f64 + 2.0).log2()).sum::<f64>()
    };
    let recall = ties.iter().map(|tie| tie.edges_within(PER_NODE)).sum::<f64>() / held_out.len() as f64;
    let gained: f64 =
        ties.iter().map(|tie| gain(tie.above, tie.places_within(PER_NODE)) * tie.edges / tie.size).sum();
    let first = ties[0];
    let misses = (0..first.places_within(HITS) as usize)
        .map(|place| (1.0 - first.edges / (first.size - place as f64)).max(0.0));
    let expected_rank = first.above + (first.size + 1.0) / (first.edges + 1.0);
    [
        recall,
        gained / gain(0.0, held_out.len().min(PER_NODE) as f64),
        1.0 - misses.product::<f64>(),
        1.0 / expected_rank,
    ]
}

/// The distinct scores of the held-out edges, between and at which all pairs are counted.
struct Thresholds {
    /// In ascending order, as keys.
    levels: Vec<u32>,
    edges: Vec<usize>,
    /// For the highest bits of a key, the first level that has them or higher ones.
    starts: Vec<usize>,
}

impl Thresholds {
    const LOW_BITS: u32 = 12;

    /// A whole number with the order of `score`.
    fn key(score: f32) -> u32 {
        let bits = (score + 0.0).to_bits();
        if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
    }

    fn new(scores: Vec<f32>) -> Self {
        let (edges, levels): (Vec<usize>, Vec<u32>) =
            scores.into_iter().map(Self::key).sorted_unstable().dedup_with_count().unzip();
        let mut starts = vec![0; (1 << (32 - Self::LOW_BITS)) + 1];
        levels.iter().for_each(|level| starts[(level >> Self::LOW_BITS) as usize + 1] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        Self { levels, edges, starts }
    }

    /// Place 2i counts the pairs just below level i, and place 2i + 1 those at it.
    fn empty_counts(&self) -> Vec<u64> {
        vec![0; 2 * self.levels.len() + 1]
    }

    fn count(&self, scores: &[f32], counts: &mut [u64]) {
        for (repeats, key) in
            scores.iter().filter(|score| !score.is_nan()).map(|&score| Self::key(score)).dedup_with_count()
        {
            let high = (key >> Self::LOW_BITS) as usize;
            let level = self.starts[high]
                + self.levels[self.starts[high]..self.starts[high + 1]].partition_point(|&level| level < key);
            counts[2 * level + usize::from(self.levels.get(level) == Some(&key))] += repeats as u64;
        }
    }

    /// From the highest level down.
    fn ties(&self, counts: &[Vec<u64>]) -> Vec<Tie> {
        let total = |place: usize| counts.iter().map(|own| own[place]).sum::<u64>() as f64;
        let mut passed = 0.0;
        let tie = |level: usize| {
            let tie = Tie {
                above: passed + total(2 * level + 2),
                size: total(2 * level + 1),
                edges: self.edges[level] as f64,
            };
            passed = tie.above + tie.size;
            tie
        };
        (0..self.levels.len()).rev().map(tie).collect()
    }
}
