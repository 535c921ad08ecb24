//! The pairs worth ranking for a node, and what is measured of each.
//!
//! No measure depends on the embedding's rotation, so a model of them applies to any other embedding.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_geometry::nearest::{Effort, directions, nearest};
use tne_graph::Graph;
use tne_numeric::kernel::{add_scaled, dot};
use tne_numeric::{Lanes, Ragged, Rows, prefetch, vectorised};

use super::alike::Alike;
use super::paths::{Paths, Steps, Tally};

/// The candidates that each kind of path proposes, unless longer lists are asked for.
const PER_SOURCE: usize = 50;
const BY_COSINE: usize = 30;
const BY_DEGREE: usize = 10;
/// The edges that the paths of all nodes may follow in one step, and the least for each.
const WORK: usize = 2_000_000_000;
const MIN_BUDGET: usize = 3000;
const ASKERS_PER_TASK: usize = 64;

/// The rows of the heuristics among the measures.
pub(super) const ALLOCATION: usize = 0;
pub(super) const THREE_STEPS: usize = 1;
pub(super) const DEGREE_PRODUCT: usize = 2;

/// One node's candidates.
pub(super) struct Candidates {
    pub asker: u32,
    pub targets: Vec<u32>,
    /// A column for each target.
    pub measures: Array2<f32>,
}

/// A graph without self-loops, and its embedding if one is used.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub(super) graph: &'a Graph,
    vectors: Option<ArrayView2<'a, f32>>,
}

struct Finder<'a> {
    graph: &'a Graph,
    undirected: &'a Graph,
    /// The plain paths, and then those that follow weights or direction.
    views: Vec<Steps<'a>>,
    alike: Alike,
    /// The edges that a node's paths may follow in one step.
    budget: usize,
    directions: Option<Rows>,
    /// For each side, its nodes from the highest degree down.
    hubs: [Vec<u32>; 2],
    /// For each node, the mean of its neighbours' log degrees.
    company: Vec<f32>,
    incoming: Option<&'a Graph>,
    length: usize,
}

impl<'a> Scene<'a> {
    /// `graph`, with a row of `vectors` for each node.
    pub fn new<'v: 'a>(graph: &'a Graph, vectors: Option<ArrayView2<'v, f32>>) -> Self {
        Self { graph, vectors: vectors.map(ArrayView2::reborrow) }
    }

    /// Shows the candidates of each of `askers` to `take`. Each has at least `length`, if it has that many non-edges.
    pub(super) fn candidates<T: Send>(
        &self,
        askers: &[u32],
        length: usize,
        take: impl Fn(Candidates) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (graph, undirected) = (self.graph, self.graph.undirected());
        let incoming = graph.is_directed().then(|| graph.reversed());
        let mut views = vec![Steps::new([&undirected; 3], false)];
        views.extend(graph.is_weighted().then(|| Steps::new([&undirected; 3], true)));
        views.extend(incoming.iter().flat_map(|incoming| {
            [Steps::new([graph; 3], false), Steps::new([graph, incoming, graph], false)]
        }));
        let side = |is_second: bool| {
            graph.nodes().filter(|&node| graph.names().is_second(node) == is_second).collect_vec()
        };
        let by_degree = |nodes: Vec<u32>| {
            nodes.into_iter().sorted_by_key(|&node| std::cmp::Reverse(undirected.degree(node))).collect()
        };
        let company = |node: u32| {
            undirected
                .neighbours(node)
                .iter()
                .map(|&other| (undirected.degree(other) as f32).ln())
                .sum::<f32>()
                / undirected.degree(node).max(1) as f32
        };
        let budget = (WORK / graph.node_count()).max(MIN_BUDGET);
        let finder = Finder {
            alike: Alike::new(&undirected, &views[0], budget / 8)?,
            budget,
            graph,
            undirected: &undirected,
            views,
            directions: self.vectors.map(directions),
            hubs: [false, true].map(|is_second| by_degree(side(is_second))),
            company: graph.nodes().into_par_iter().map(company).collect(),
            incoming: incoming.as_ref(),
            length,
        };
        let near = finder.nearest(askers)?;
        let progress = Progress::start("candidates", askers.len());
        let scratch = || finder.views.iter().map(|_| Paths::new(graph.node_count())).collect_vec();
        let task = |paths: &mut Vec<Paths>, first: usize| {
            let span = first..askers.len().min(first + ASKERS_PER_TASK);
            progress.advance(span.len())?;
            Ok(span.map(|index| take(finder.of(askers[index], &near[index], paths))).collect_vec())
        };
        let tasks = (0..askers.len()).into_par_iter().step_by(ASKERS_PER_TASK);
        let per_scratch = tasks.len() / (8 * rayon::current_num_threads()) + 1;
        let parts: Vec<Vec<T>> =
            tasks.with_min_len(per_scratch).map_init(scratch, task).collect::<Result<_>>()?;
        Ok(parts.into_iter().flatten().collect())
    }
}

impl Finder<'_> {
    fn is_new(&self, asker: u32, target: u32) -> bool {
        self.graph.names().can_link(asker, target) && !self.graph.has_edge(asker, target)
    }

    /// The nodes that `asker` could link to, from the highest degree down.
    fn hubs_for(&self, asker: u32) -> &[u32] {
        let names = self.graph.names();
        &self.hubs[usize::from(names.sides().is_some() && !names.is_second(asker))]
    }

    fn nearest(&self, askers: &[u32]) -> Result<Ragged<u32>> {
        let Some(directions) = &self.directions else { return Ok(askers.iter().map(|_| []).collect()) };
        let mut found = Ragged::default();
        for alike in
            askers.chunk_by(|&a, &b| self.graph.names().is_second(a) == self.graph.names().is_second(b))
        {
            let targets = self.hubs_for(alike[0]).iter().copied().sorted_unstable().collect_vec();
            let own = nearest(directions, alike, &targets, BY_COSINE, Effort::Bounded, |asker, target| {
                self.is_new(asker, target)
            })?;
            own.iter().for_each(|list| found.push(list.iter().map(|near| near.node)));
        }
        Ok(found)
    }

    /// Adds the new links with the highest sums to `targets`.
    fn propose(&self, asker: u32, tally: &Tally, targets: &mut Vec<u32>) {
        let count = PER_SOURCE.max(self.length);
        let names = self.graph.names();
        let order = |node: u32| u64::from(!tally.sums[node as usize].to_bits()) << 32 | u64::from(node);
        let mut reached = tally
            .nodes()
            .iter()
            .filter(|&&node| names.can_link(asker, node))
            .map(|&node| order(node))
            .collect_vec();
        let enough = count + self.graph.degree(asker);
        if reached.len() > enough {
            reached.select_nth_unstable(enough);
            reached.truncate(enough);
        }
        reached.sort_unstable();
        targets.extend(
            reached
                .into_iter()
                .map(|key| key as u32)
                .filter(|&node| !self.graph.has_edge(asker, node))
                .take(count),
        );
    }

    fn of(&self, asker: u32, near: &[u32], paths: &mut [Paths]) -> Candidates {
        let mut targets = near.to_vec();
        paths[0].poll(&self.views[0], self.alike.voters(asker), self.budget);
        self.propose(asker, &paths[0].votes, &mut targets);
        for (steps, paths) in self.views.iter().zip(&mut *paths) {
            paths.three_steps(steps, asker, self.budget);
            self.propose(asker, &paths.two, &mut targets);
            self.propose(asker, &paths.three, &mut targets);
        }
        let returns = self.incoming.iter().flat_map(|incoming| incoming.neighbours(asker));
        let is_new = |&&target: &&u32| self.is_new(asker, target);
        targets.extend(returns.filter(is_new).take(10 * PER_SOURCE));
        targets.extend(self.hubs_for(asker).iter().filter(is_new).take(BY_DEGREE.max(self.length)));
        targets.sort_unstable();
        targets.dedup();
        Candidates { asker, measures: self.measure(asker, &targets, paths), targets }
    }

    fn measure(&self, asker: u32, targets: &[u32], paths: &[Paths]) -> Array2<f32> {
        let mut measures = Vec::with_capacity(24 * targets.len());
        let mut count = 0;
        let mut add = |measure: &dyn Fn(usize, usize) -> f32| {
            measures
                .extend(targets.iter().enumerate().map(|(index, &target)| measure(index, target as usize)));
            count += 1;
        };
        let degrees = targets.iter().map(|&target| self.undirected.degree(target) as f32).collect_vec();
        let own_degree = self.undirected.degree(asker) as f32;
        let best = |values: &mut dyn Iterator<Item = f32>| values.fold(1e-9, f32::max);
        let Paths { two, halfway, three, votes, .. } = &paths[0];
        let [best_two, best_three] =
            [two, three].map(|tally| best(&mut targets.iter().map(|&target| tally.sums[target as usize])));
        add(&|_, target| two.sums[target]);
        add(&|_, target| three.sums[target]);
        add(&|index, _| own_degree * degrees[index]);
        add(&|_, _| own_degree);
        add(&|index, _| degrees[index]);
        add(&|_, target| two.sums[target] / best_two);
        add(&|_, target| three.sums[target] / best_three);
        add(&|index, target| halfway.sums[target] / (own_degree * degrees[index]).sqrt().max(1.0));
        add(&|index, target| three.sums[target] / (own_degree * degrees[index]).sqrt().max(1.0));
        add(&|index, target| three.sums[target] / (own_degree * degrees[index]).max(1.0));
        add(&|_, _| self.company[asker as usize]);
        add(&|_, target| self.company[target]);
        let is_near = |&(voter, _): &(u32, f32)| self.undirected.has_edge(asker, voter);
        add(&|_, target| votes.sums[target]);
        add(&|_, target| self.alike.voters(target as u32).filter(is_near).map(|(_, share)| share).sum());
        add(&|_, _| self.alike.best(asker));
        add(&|_, target| self.alike.best(target as u32));
        for Paths { two, three, .. } in &paths[1..] {
            add(&|_, target| two.sums[target]);
            add(&|_, target| three.sums[target]);
        }
        if let Some(incoming) = self.incoming {
            add(&|_, target| f32::from(incoming.has_edge(asker, target as u32)));
            add(&|_, target| incoming.degree(target as u32) as f32);
            add(&|_, _| self.graph.degree(asker) as f32);
        }
        if let Some(directions) = &self.directions {
            let cosines = self.cosines(directions, asker, targets);
            let best_cosine = best(&mut cosines.iter().map(|own| own[0]));
            add(&|index, _| cosines[index][0]);
            add(&|index, _| cosines[index][0] - best_cosine);
            add(&|index, _| cosines[index][1]);
        }
        Array2::from_shape_vec((count, targets.len()), measures)
            .expect("each measure has a value for each target")
    }

    /// Each target's cosine with `asker`, and its mean cosine with the asker's neighbours.
    fn cosines(&self, directions: &Rows, asker: u32, targets: &[u32]) -> Vec<[f32; 2]> {
        const AHEAD: usize = 12;
        let neighbours = self.undirected.neighbours(asker);
        let mut taste = vec![Lanes::default(); directions.width()];
        let mut cosines = Vec::with_capacity(targets.len());
        vectorised!(simd => {
            for &neighbour in neighbours {
                add_scaled(simd, &mut taste, 1.0 / neighbours.len() as f32, directions.row(neighbour as usize));
            }
            for (index, &target) in targets.iter().enumerate() {
                targets.get(index + AHEAD).iter().flat_map(|&&next| directions.row(next as usize)).for_each(prefetch);
                let own = directions.row(target as usize);
                cosines.push([dot(simd, directions.row(asker as usize), own), dot(simd, &taste, own)]);
            }
        });
        cosines
    }
}
