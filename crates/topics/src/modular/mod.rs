//! Louvain communities (Blondel, Guillaume, Lambiotte and Lefebvre 2008).
//!
//! Nodes move to the neighbouring community that raises modularity most,
//!
//! ```text
//! Q = sum over communities c of  inside_c / 2m - resolution * (volume_c / 2m)^2,
//! ```
//!
//! then communities become nodes, until nothing moves. On the way back, each level's nodes may move
//! once more. A node is visited again only when enough of its neighbours have moved to change its
//! choice. A community that has come apart is split, which raises Q. Direction is ignored.

use std::hint::select_unpredictable;

use rand::seq::SliceRandom;
use tne_context::{Result, checkpoint};
use tne_graph::{Graph, UnionFind};
use tne_numeric::{Ragged, Seed, Stream, check};

use crate::Topics;

const VISITS_PER_CHECKPOINT: usize = 1 << 16;

/// The parameters of Louvain.
#[derive(Debug, Clone, PartialEq)]
pub struct Louvain {
    /// Higher values give smaller communities; 1 is ordinary modularity.
    pub resolution: f64,
}

impl Default for Louvain {
    fn default() -> Self {
        Self { resolution: 1.0 }
    }
}

impl Louvain {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::positive("resolution", self.resolution)
    }

    /// The communities as topics.
    pub fn fit(&self, graph: &Graph, seed: Seed) -> Result<Topics> {
        let memberships = self.partition(graph, seed)?.into_iter().map(|community| [community]).collect();
        Ok(Topics::from_memberships(&memberships, seed))
    }

    /// The community of each node, numbered in the order of their first nodes.
    pub fn partition(&self, graph: &Graph, seed: Seed) -> Result<Vec<u32>> {
        self.check()?;
        let graph = graph.undirected();
        let communities = self.hierarchy(&graph, seed)?.pop().unwrap_or_default();
        let mut parts = UnionFind::new(graph.node_count());
        let inside = graph.edges().filter(|&(u, v, _)| communities[u as usize] == communities[v as usize]);
        inside.for_each(|(u, v, _)| _ = parts.join(u, v));
        Ok(renumbered(graph.nodes().map(|node| parts.find(node)).collect()).0)
    }

    /// The community of each node of an undirected graph after each round of merging, and last the result.
    pub fn hierarchy(&self, graph: &Graph, seed: Seed) -> Result<Vec<Vec<u32>>> {
        let mut stream = seed.derive("louvain").stream(0);
        if !graph.is_weighted() {
            let links = |node: usize| graph.adjacency()[node].iter().map(|&other| (other, 1));
            return self.split(&Level::new(graph.node_count(), links, true), &mut stream);
        }
        // Whole numbers add faster than floats, and exactly.
        let scale = 2f64.powi(52) / graph.nodes().map(|node| graph.strength(node)).sum::<f64>();
        let whole = |(node, weight): (u32, f32)| (node, (f64::from(weight) * scale) as i64 + 1);
        self.split_links(&graph.nodes().map(|node| graph.arcs(node).map(whole)).collect(), true, &mut stream)
    }

    fn split_links(
        &self,
        links: &Links,
        loops_count_twice: bool,
        stream: &mut Stream,
    ) -> Result<Vec<Vec<u32>>> {
        self.split(&Level::new(links.len(), |node| links[node].iter().copied(), loops_count_twice), stream)
    }

    fn split<I: Iterator<Item = (u32, i64)>>(
        &self,
        level: &Level<impl Fn(usize) -> I>,
        stream: &mut Stream,
    ) -> Result<Vec<Vec<u32>>> {
        let nodes = level.volumes.len();
        let (communities, count) =
            renumbered(level.move_nodes((0..nodes as u32).collect(), self.resolution, stream)?);
        if count == nodes {
            return Ok(vec![communities]);
        }
        let coarse = self.split_links(&level.merged(&communities, count), false, stream)?;
        let of_nodes =
            |coarse: &Vec<u32>| communities.iter().map(|&community| coarse[community as usize]).collect();
        let mut levels: Vec<Vec<u32>> = coarse.iter().map(of_nodes).collect();
        let merged = levels.pop().unwrap_or_default();
        levels.insert(0, communities);
        levels.push(renumbered(level.move_nodes(merged, self.resolution, stream)?).0);
        Ok(levels)
    }
}

/// The input graph, or a graph of communities.
struct Level<L> {
    links: L,
    loops: Vec<i64>,
    /// The input graph lists a self-loop once, though both its ends count.
    loops_count_twice: bool,
    volumes: Vec<f64>,
}

impl<I: Iterator<Item = (u32, i64)>, L: Fn(usize) -> I> Level<L> {
    fn new(nodes: usize, links: L, loops_count_twice: bool) -> Self {
        let own = |node: usize| {
            links(node).map(|(other, weight)| if other as usize == node { weight } else { 0 }).sum()
        };
        let loops: Vec<i64> = (0..nodes).map(own).collect();
        let volume = |node: usize| {
            links(node).map(|(_, weight)| weight).sum::<i64>() + i64::from(loops_count_twice) * loops[node]
        };
        let volumes = (0..nodes).map(|node| volume(node) as f64).collect();
        Self { links, loops, loops_count_twice, volumes }
    }

    /// The graph between `count` communities.
    fn merged(&self, communities: &[u32], count: usize) -> Links {
        let (mut merged, mut tally) = (Links::default(), Tally::new(count));
        for (members, own) in
            Ragged::grouped(count, communities.iter().copied().zip(0usize..)).iter().zip(0..)
        {
            for &node in members {
                tally.add((self.links)(node).map(|(other, weight)| (communities[other as usize], weight)));
                if self.loops_count_twice && self.loops[node] > 0 {
                    tally.add(std::iter::once((own, self.loops[node])));
                }
            }
            merged.push(tally.drain());
        }
        merged
    }

    fn move_nodes(
        &self,
        mut communities: Vec<u32>,
        resolution: f64,
        stream: &mut Stream,
    ) -> Result<Vec<u32>> {
        let nodes = communities.len();
        let (mut totals, mut tally) = (vec![0.0; nodes], Tally::new(nodes));
        communities.iter().zip(&self.volumes).for_each(|(&own, volume)| totals[own as usize] += volume);
        let penalty = resolution / self.volumes.iter().sum::<f64>();
        let mut order: Vec<u32> = (0..nodes as u32).collect();
        order.shuffle(stream);
        // The weight of neighbours that must move before a node's second choice can overtake its first.
        let (mut leads, mut any_moved) = (vec![-1; nodes], true);
        while std::mem::take(&mut any_moved) {
            for (visit, node) in order.iter().map(|&node| node as usize).enumerate() {
                if visit % VISITS_PER_CHECKPOINT == 0 {
                    checkpoint()?;
                }
                if leads[node] >= 0 {
                    continue;
                }
                let (own, volume) = (communities[node], self.volumes[node]);
                totals[own as usize] -= volume;
                tally.add((self.links)(node).map(|(other, weight)| (communities[other as usize], weight)));
                tally.weights[own as usize] -= self.loops[node];
                let gain = |community: u32, weight: i64| {
                    weight as f64 - penalty * volume * totals[community as usize]
                };
                // The margin keeps rounding from moving a node back and forth for ever.
                let (mut best, mut second) =
                    ((own, gain(own, tally.weights[own as usize]) + 1e-9 * volume), 0.0);
                for (community, weight) in tally.drain().filter(|&(community, _)| community != own) {
                    let next = (community, gain(community, weight));
                    let (winner, loser) =
                        select_unpredictable(next.1 > best.1, (next, best.1), (best, next.1));
                    (best, second) = (winner, select_unpredictable(loser > second, loser, second));
                }
                let (best, lead) = (best.0, best.1 - second);
                leads[node] = (lead / 2.0).max(0.0) as i64;
                totals[best as usize] += volume;
                if best != own {
                    (communities[node], any_moved) = (best, true);
                    for (other, weight) in (self.links)(node) {
                        leads[other as usize] -=
                            select_unpredictable(communities[other as usize] == best, 0, weight);
                    }
                }
            }
        }
        Ok(communities)
    }
}

/// Each node's neighbours with whole weights.
type Links = Ragged<(u32, i64)>;

/// Numbers communities from 0 in order of appearance, and counts them.
fn renumbered(mut communities: Vec<u32>) -> (Vec<u32>, usize) {
    let (mut numbers, mut count) =
        (vec![u32::MAX; communities.iter().max().map_or(0, |&c| c as usize + 1)], 0);
    for community in &mut communities {
        let number = &mut numbers[*community as usize];
        if *number == u32::MAX {
            (*number, count) = (count, count + 1);
        }
        *community = *number;
    }
    (communities, count as usize)
}

/// Weights summed by community.
struct Tally {
    weights: Vec<i64>,
    touched: Vec<u32>,
    used: usize,
}

impl Tally {
    fn new(communities: usize) -> Self {
        Self { weights: vec![0; communities], touched: vec![0; communities + 1], used: 0 }
    }

    #[inline(always)]
    fn add(&mut self, links: impl Iterator<Item = (u32, i64)>) {
        let (weights, touched, mut used) = (&mut self.weights[..], &mut self.touched[..], self.used);
        for (community, weight) in links {
            // Written without a branch, which would be mispredicted half the time.
            touched[used] = community;
            used += usize::from(weights[community as usize] == 0);
            weights[community as usize] += weight;
        }
        self.used = used;
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = (u32, i64)> {
        let used = std::mem::take(&mut self.used);
        self.touched[..used].iter().map(|&c| (c, std::mem::take(&mut self.weights[c as usize])))
    }
}
