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

use std::collections::VecDeque;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use tne_graph::Graph;
use tne_numeric::{Ragged, Result, Seed, Stream, check};

use crate::Topics;
use crate::modularity::volumes;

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
        let links = graph.nodes().map(|u| graph.arcs(u).filter(move |&(v, _)| v != u)).collect();
        let mut level = Level { links, volumes: volumes(&graph) };
        let mut partition: Vec<u32> = graph.nodes().collect();
        loop {
            let (communities, count) = renumbered(level.move_nodes(self.resolution, &mut stream));
            if count == communities.len() {
                return Ok(partition);
            }
            partition.iter_mut().for_each(|community| *community = communities[*community as usize]);
            level = level.contract(&communities, count);
        }
    }
}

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

/// A graph of communities, whose inner edges show only in the volumes.
struct Level {
    links: Ragged<(u32, f32)>,
    volumes: Vec<f64>,
}

/// Weights summed by community.
struct Tally {
    weights: Vec<f64>,
    touched: Vec<u32>,
    used: usize,
}

impl Tally {
    fn new(communities: usize) -> Self {
        Self { weights: vec![0.0; communities], touched: vec![0; communities + 1], used: 0 }
    }

    #[inline(always)]
    fn add(&mut self, links: &[(u32, f32)], communities: &[u32]) {
        for &(node, weight) in links {
            // Written without a branch, which would be mispredicted half the time.
            let community = communities[node as usize];
            self.touched[self.used] = community;
            self.used += usize::from(self.weights[community as usize] == 0.0);
            self.weights[community as usize] += f64::from(weight);
        }
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        let used = std::mem::take(&mut self.used);
        self.touched[..used].iter().map(|&c| (c, std::mem::take(&mut self.weights[c as usize])))
    }
}

impl Level {
    fn move_nodes(&self, resolution: f64, stream: &mut Stream) -> Vec<u32> {
        let mut communities: Vec<u32> = (0..self.volumes.len() as u32).collect();
        let (mut totals, mut tally) = (self.volumes.clone(), Tally::new(communities.len()));
        let penalty = resolution / totals.iter().sum::<f64>();
        let mut order = communities.clone();
        order.shuffle(stream);
        let (mut queue, mut queued) = (VecDeque::from(order), vec![true; communities.len()]);
        while let Some(node) = queue.pop_front() {
            let (node, own, volume) =
                (node as usize, communities[node as usize], self.volumes[node as usize]);
            queued[node] = false;
            totals[own as usize] -= volume;
            tally.add(&self.links[node], &communities);
            let gain = |community: u32, weight: f64| weight - penalty * volume * totals[community as usize];
            // The margin keeps rounding from moving a node back and forth for ever.
            let mut best = (own, gain(own, tally.weights[own as usize]) + 1e-9 * volume);
            for (community, weight) in tally.drain() {
                if gain(community, weight) > best.1 {
                    best = (community, gain(community, weight));
                }
            }
            totals[best.0 as usize] += volume;
            if best.0 != own {
                communities[node] = best.0;
                for &(other, _) in &self.links[node] {
                    if !queued[other as usize] && communities[other as usize] != best.0 {
                        queued[other as usize] = true;
                        queue.push_back(other);
                    }
                }
            }
        }
        communities
    }

    fn contract(&self, communities: &[u32], count: usize) -> Self {
        let members = Ragged::grouped(count, communities.iter().copied().zip(0usize..));
        let (mut links, mut tally) = (Ragged::default(), Tally::new(count));
        for (nodes, own) in members.iter().zip(0..) {
            nodes.iter().for_each(|&node| tally.add(&self.links[node], communities));
            links.push(
                tally
                    .drain()
                    .filter(|&(other, _)| other != own)
                    .map(|(other, weight)| (other, weight as f32)),
            );
        }
        let volumes =
            members.iter().map(|nodes| nodes.iter().map(|&node| self.volumes[node]).sum()).collect();
        Self { links, volumes }
    }
}
