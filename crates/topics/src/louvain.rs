//! Louvain communities (Blondel, Guillaume, Lambiotte and Lefebvre 2008).
//!
//! Nodes move to the neighbouring community that raises modularity most,
//!
//! ```text
//! Q = sum over communities c of  inside_c / 2m - resolution * (volume_c / 2m)^2,
//! ```
//!
//! then communities become nodes, until nothing moves. Only nodes whose neighbourhood changed are
//! visited again (Ozaki, Tezuka and Inaba 2016). Direction is ignored.

use std::hint::select_unpredictable;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use tne_graph::Graph;
use tne_numeric::{Ragged, Result, Seed, Stream, check};

use crate::Topics;

/// The parameters of Louvain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    pub(crate) fn check(&self) -> Result<()> {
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
        let (graph, mut stream) = (graph.undirected(), seed.derive("louvain").stream(0));
        let mut partition: Vec<u32> = graph.nodes().collect();
        let mut next = if graph.is_weighted() {
            // Whole numbers add faster than floats, and exactly.
            let scale = 2f64.powi(52) / graph.nodes().map(|node| graph.strength(node)).sum::<f64>();
            let whole = |(node, weight): (u32, f32)| (node, (f64::from(weight) * scale) as i64 + 1);
            Some(graph.nodes().map(|node| graph.arcs(node).map(whole)).collect::<Links>())
        } else {
            None
        };
        let mut first = true;
        loop {
            let level = match &next {
                Some(links) => {
                    self.merge(links.len(), |node| links[node].iter().copied(), first, &mut stream)
                }
                None => self.merge(
                    partition.len(),
                    |node| graph.adjacency()[node].iter().map(|&v| (v, 1)),
                    first,
                    &mut stream,
                ),
            };
            let Some((communities, links)) = level else { return Ok(partition) };
            partition.iter_mut().for_each(|community| *community = communities[*community as usize]);
            (next, first) = (Some(links), false);
        }
    }

    /// One level: the nodes' communities and the graph between those, unless no node moved.
    /// A self-loop weighs twice in the `first` graph, where it is listed once.
    fn merge<I: Iterator<Item = (u32, i64)>>(
        &self,
        nodes: usize,
        links: impl Fn(usize) -> I,
        first: bool,
        stream: &mut Stream,
    ) -> Option<(Vec<u32>, Links)> {
        let loops: Vec<i64> = (0..nodes)
            .map(|node| links(node).map(|(v, w)| if v as usize == node { w } else { 0 }).sum())
            .collect();
        let extra = |node: usize| if first { loops[node] } else { 0 };
        let volumes: Vec<f64> =
            (0..nodes).map(|node| (links(node).map(|(_, w)| w).sum::<i64>() + extra(node)) as f64).collect();
        let (communities, count) = renumbered(self.move_nodes(&links, &volumes, &loops, stream));
        let (mut merged, mut tally) = (Links::default(), Tally::new(count));
        for (members, own) in
            Ragged::grouped(count, communities.iter().copied().zip(0usize..)).iter().zip(0..)
        {
            for &node in members {
                tally.add(links(node).map(|(other, weight)| (communities[other as usize], weight)));
                tally.add([(own, extra(node))].into_iter().filter(|&(_, weight)| weight > 0));
            }
            merged.push(tally.drain());
        }
        (count < nodes).then_some((communities, merged))
    }

    fn move_nodes<I: Iterator<Item = (u32, i64)>>(
        &self,
        links: impl Fn(usize) -> I,
        volumes: &[f64],
        loops: &[i64],
        stream: &mut Stream,
    ) -> Vec<u32> {
        let mut communities: Vec<u32> = (0..volumes.len() as u32).collect();
        let (mut totals, mut tally) = (volumes.to_vec(), Tally::new(volumes.len()));
        let penalty = self.resolution / totals.iter().sum::<f64>();
        let mut order = communities.clone();
        order.shuffle(stream);
        let (mut waiting, mut any_moved) = (vec![true; order.len()], true);
        while std::mem::take(&mut any_moved) {
            for node in order.iter().map(|&node| node as usize) {
                if !std::mem::take(&mut waiting[node]) {
                    continue;
                }
                let (own, volume) = (communities[node], volumes[node]);
                totals[own as usize] -= volume;
                tally.add(links(node).map(|(other, weight)| (communities[other as usize], weight)));
                tally.weights[own as usize] -= loops[node];
                let gain = |community: u32, weight: i64| {
                    weight as f64 - penalty * volume * totals[community as usize]
                };
                // The margin keeps rounding from moving a node back and forth for ever.
                let stay = (own, gain(own, tally.weights[own as usize]) + 1e-9 * volume);
                let gains = tally.drain().map(|(community, weight)| (community, gain(community, weight)));
                let (best, _) =
                    gains.fold(stay, |best, next| select_unpredictable(next.1 > best.1, next, best));
                totals[best as usize] += volume;
                if best != own {
                    (communities[node], any_moved) = (best, true);
                    links(node).for_each(|(other, _)| {
                        waiting[other as usize] |= communities[other as usize] != best
                    });
                }
            }
        }
        communities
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
