//! Overlapping communities by BigClam (Yang and Leskovec 2013).
//!
//! The large components share K communities by size, and each other component is one more.
//! Weights, direction and self-loops are ignored.

mod affiliation;
mod seeds;

use itertools::Itertools;
use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Seed, below};

use self::affiliation::Affiliation;
use crate::{DEFAULT_K, Topics, check_k};

const MIN_MEMBERS: usize = 3;

/// The parameters of BigClam.
#[derive(Debug, Clone, PartialEq)]
pub struct BigClam {
    /// The number of communities that the large components share.
    pub k: usize,
}

impl Default for BigClam {
    fn default() -> Self {
        Self { k: DEFAULT_K }
    }
}

impl BigClam {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check_k(self.k)
    }

    /// Fits the model. Every node is in at least one community.
    pub fn fit(&self, graph: &Graph, seed: Seed) -> Result<Topics> {
        self.check()?;
        let (graph, seed) = (graph.simple(), seed.derive("bigclam"));
        let components = graph.components();
        let shares = self.shares(&components.iter().map(<[_]>::len).collect_vec());
        let (mut memberships, mut count) = (vec![Vec::new(); graph.node_count()], 0);
        for (index, nodes) in components.iter().enumerate() {
            let own = match shares.get(index) {
                Some(&k) if k > 1 && nodes.len() > MIN_MEMBERS => {
                    communities(&graph.subgraph(nodes), k, seed.derive(&index.to_string()))?
                }
                _ => vec![vec![0]; nodes.len()],
            };
            for (&node, own) in nodes.iter().zip(&own) {
                memberships[node as usize] = own.iter().map(|community| count + community).collect();
            }
            count += own.iter().flatten().max().map_or(0, |last| last + 1);
        }
        Ok(Topics::from_memberships(&memberships.into_iter().collect(), seed))
    }

    /// The communities of each large component: one with at least 1.5/K of the large ones' nodes.
    fn shares(&self, sizes: &[usize]) -> Vec<usize> {
        let mut total = 0;
        let large = sizes.iter().take_while(|&&size| {
            let is_large = total == 0 || 2 * size * self.k >= 3 * (total + size);
            total += if is_large { size } else { 0 };
            is_large
        });
        let large = large.collect_vec();
        let mut shares = large.iter().map(|&size| size * self.k / total).collect_vec();
        let spare = self.k - shares.iter().sum::<usize>();
        shares.iter_mut().take(spare).for_each(|share| *share += 1);
        shares
    }
}

/// The communities of each node of a connected graph.
fn communities(graph: &Graph, k: usize, seed: Seed) -> Result<Vec<Vec<u32>>> {
    let mut stream = seed.stream(0);
    let k = k.min(graph.node_count());
    let affiliation =
        Affiliation::new(graph, &seeds::neighbourhoods(graph, graph.triangles()?, k, &mut stream))
            .fit(&mut stream)?;
    let threshold = ((graph.arc_count() as f32).sqrt() / graph.node_count() as f32).min(1.0);
    let strong = |node: u32| affiliation.of(node).iter().positions(|&f| f >= threshold).map(|c| c as u32);
    let sizes = graph.nodes().flat_map(strong).counts();
    let kept = (0..k as u32).filter(|c| sizes.get(c).is_some_and(|&size| size >= MIN_MEMBERS)).collect_vec();
    let number = |community: u32| kept.binary_search(&community).ok().map(|number| number as u32);
    let mut own = graph.nodes().map(|node| strong(node).filter_map(number).collect_vec()).collect_vec();
    for node in graph.nodes() {
        if own[node as usize].is_empty() {
            let around = graph.neighbours(node).iter().flat_map(|&other| &own[other as usize]).counts();
            let commonest =
                around.into_iter().max_by_key(|&(&c, count)| (count, std::cmp::Reverse(c))).map(|(&c, _)| c);
            own[node as usize] = vec![commonest.unwrap_or_else(|| below(&mut stream, kept.len()) as u32)];
        }
    }
    Ok(own)
}
