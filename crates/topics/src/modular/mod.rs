//! Communities of high modularity, by Louvain (Blondel et al. 2008) or Leiden (Traag, Waltman and van Eck 2019).
//!
//! Nodes move to the neighbouring community that raises modularity most,
//!
//! ```text
//! Q = sum over communities c of  inside_c / 2m - resolution * (volume_c / 2m)^2,
//! ```
//!
//! then groups of them become nodes, until nothing moves. Louvain's groups are the communities. Leiden's are
//! well-knit parts of them, which can still change sides, and it starts again from its own result. On the way
//! back, each level's nodes may move once more. A community that has come apart is split, which raises Q.
//! Direction is ignored.

mod level;

use tne_context::Result;
use tne_graph::{Graph, UnionFind};
use tne_numeric::{Seed, Stream, check};

use self::level::{Level, Links};
use crate::Topics;

const LEIDEN_ITERATIONS: usize = 2;

/// The parameters of Louvain.
#[derive(Debug, Clone, PartialEq)]
pub struct Louvain {
    /// Higher values give smaller communities; 1 is ordinary modularity.
    pub resolution: f64,
}

/// The parameters of Leiden.
#[derive(Debug, Clone, PartialEq)]
pub struct Leiden {
    /// Higher values give smaller communities; 1 is ordinary modularity.
    pub resolution: f64,
}

impl Default for Louvain {
    fn default() -> Self {
        Self { resolution: 1.0 }
    }
}

impl Default for Leiden {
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
        Ok(as_topics(self.partition(graph, seed)?, seed))
    }

    /// The community of each node, numbered in the order of their first nodes.
    pub fn partition(&self, graph: &Graph, seed: Seed) -> Result<Vec<u32>> {
        self.check()?;
        self.search(seed).partition(graph)
    }

    /// The community of each node of an undirected graph after each round of merging, and last the result.
    pub fn hierarchy(&self, graph: &Graph, seed: Seed) -> Result<Hierarchy> {
        self.search(seed).hierarchy(graph)
    }

    fn search(&self, seed: Seed) -> Search {
        Search { resolution: self.resolution, refines: false, stream: seed.derive("louvain").stream(0) }
    }
}

impl Leiden {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::positive("resolution", self.resolution)
    }

    /// The communities as topics.
    pub fn fit(&self, graph: &Graph, seed: Seed) -> Result<Topics> {
        self.check()?;
        let search =
            Search { resolution: self.resolution, refines: true, stream: seed.derive("leiden").stream(0) };
        Ok(as_topics(search.partition(graph)?, seed))
    }
}

fn as_topics(partition: Vec<u32>, seed: Seed) -> Topics {
    Topics::from_memberships(&partition.into_iter().map(|community| [community]).collect(), seed)
}

/// Partitions of the same nodes, of which the last is the result.
type Hierarchy = Vec<Vec<u32>>;

struct Search {
    resolution: f64,
    /// Whether it is Leiden's.
    refines: bool,
    stream: Stream,
}

impl Search {
    fn partition(self, graph: &Graph) -> Result<Vec<u32>> {
        let graph = graph.undirected();
        let communities = self.hierarchy(&graph)?.pop().unwrap_or_default();
        let mut parts = UnionFind::new(graph.node_count());
        let inside = graph.edges().filter(|&(u, v, _)| communities[u as usize] == communities[v as usize]);
        inside.for_each(|(u, v, _)| _ = parts.join(u, v));
        Ok(renumbered(graph.nodes().map(|node| parts.find(node)).collect()).0)
    }

    fn hierarchy(mut self, graph: &Graph) -> Result<Hierarchy> {
        if !graph.is_weighted() {
            let links = |node: usize| graph.adjacency()[node].iter().map(|&other| (other, 1));
            return self.iterate(&Level::new(graph.node_count(), links, true));
        }
        // Whole numbers add faster than floats, and exactly.
        let scale = 2f64.powi(52) / graph.nodes().map(|node| graph.strength(node)).sum::<f64>();
        let whole = |(node, weight): (u32, f32)| (node, (f64::from(weight) * scale) as i64 + 1);
        let links: Links = graph.nodes().map(|node| graph.arcs(node).map(whole)).collect();
        self.iterate(&Level::new(links.len(), |node| links[node].iter().copied(), true))
    }

    fn iterate<I: DoubleEndedIterator<Item = (u32, i64)>>(
        &mut self,
        level: &Level<impl Fn(usize) -> I>,
    ) -> Result<Hierarchy> {
        let mut levels = vec![self.move_nodes(level, (0..level.len() as u32).collect())?];
        for _ in 0..if self.refines { LEIDEN_ITERATIONS } else { 1 } {
            levels = self.merge(level, levels.pop().unwrap_or_default())?;
        }
        Ok(levels)
    }

    fn move_nodes<I: DoubleEndedIterator<Item = (u32, i64)>>(
        &mut self,
        level: &Level<impl Fn(usize) -> I>,
        start: Vec<u32>,
    ) -> Result<Vec<u32>> {
        Ok(renumbered(level.move_nodes(start, self.resolution, self.refines, &mut self.stream)?).0)
    }

    /// Improves `communities`, in which no single node wants to move, by moving groups.
    fn merge<I: DoubleEndedIterator<Item = (u32, i64)>>(
        &mut self,
        level: &Level<impl Fn(usize) -> I>,
        communities: Vec<u32>,
    ) -> Result<Hierarchy> {
        let (groups, count) = match self.refines {
            true => renumbered(level.refine(&communities, self.resolution, &mut self.stream)?),
            false => renumbered(communities.clone()),
        };
        if count == level.len() {
            return Ok(vec![communities]);
        }
        let mut start = vec![0; count];
        groups.iter().zip(communities).for_each(|(&group, community)| start[group as usize] = community);
        let coarse = self.merge_links(&level.merged(&groups, count)?, start)?;
        let of_nodes = |coarse: &Vec<u32>| groups.iter().map(|&group| coarse[group as usize]).collect();
        let mut levels: Hierarchy = coarse.iter().map(of_nodes).collect();
        let merged = levels.pop().unwrap_or_default();
        levels.insert(0, groups);
        levels.push(self.move_nodes(level, merged)?);
        Ok(levels)
    }

    fn merge_links(&mut self, links: &Links, start: Vec<u32>) -> Result<Hierarchy> {
        let level = Level::new(links.len(), |node| links[node].iter().copied(), false);
        let communities = self.move_nodes(&level, start)?;
        self.merge(&level, communities)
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
