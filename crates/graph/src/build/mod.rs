//! From edges between names, in any order and with repeats, to a canonical graph.

mod keys;
mod merge;
mod two_sided;

use rayon::prelude::*;

use self::keys::Keys;
pub(crate) use self::merge::{Edge, Repeats, merge};
pub use self::two_sided::SideRule;
use crate::{Graph, Names, Timeline, Weight};

/// Named nodes and edges, in any order and with repeats.
#[derive(Debug, Default)]
pub struct EdgeList {
    keys: Keys,
    listing: Listing,
    /// The positions of the edges that go both ways even in a directed graph.
    two_way: Vec<usize>,
    /// Each edge's time, if they have any.
    times: Vec<f64>,
    weighted: bool,
    dropped: usize,
}

/// A node of one [`EdgeList`].
#[derive(Debug, Clone, Copy)]
pub struct NodeKey(u32);

/// Edges as they were listed, and nodes that were listed apart from any.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub edges: Vec<Edge>,
    pub sources: Vec<u32>,
    pub targets: Vec<u32>,
}

/// What an edge may have besides its ends.
#[derive(Debug, Clone, Copy, Default)]
pub struct Details {
    /// Its weight. Zero adds only the two nodes.
    pub weight: Option<Weight>,
    /// When it appeared. Either all edges have a time, or none.
    pub time: Option<f64>,
    /// Whether it goes both ways even in a directed graph.
    pub two_way: bool,
}

/// How a listing becomes a graph.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rules {
    /// Whether edges have a direction.
    pub directed: bool,
    /// Whether the nodes fall into two sides.
    pub sides: SideRule,
    /// Whether each listed edge is one of its own, so that weights add even if they mirror each other.
    pub parallel: bool,
}

/// What became of the listed edges that are not edges of the graph.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Merges {
    /// Repeats of another edge.
    pub merged: usize,
    /// Edges of weight zero.
    pub dropped: usize,
}

impl EdgeList {
    /// Adds a node, which need not have an edge. With two sides, it is on the first.
    pub fn add_node(&mut self, name: &str) {
        self.listing.sources.push(self.keys.of(name));
    }

    /// Adds a node that is on the second side, if there are two.
    pub fn add_target(&mut self, name: &str) {
        self.listing.targets.push(self.keys.of(name));
    }

    /// Adds an edge. A weight of zero adds only the two nodes.
    #[inline]
    pub fn add_edge(&mut self, source: &str, target: &str, weight: Option<Weight>) {
        self.add(source, target, Details { weight, ..Details::default() });
    }

    /// Adds an edge with its `details`.
    #[inline]
    pub fn add(&mut self, source: &str, target: &str, details: Details) {
        let (source, target) = (self.key(source), self.key(target));
        self.add_by_keys(source, target, details);
    }

    /// Makes `name` a node, and returns what stands for it in [`Self::add_by_keys`].
    #[inline]
    pub fn key(&mut self, name: &str) -> NodeKey {
        NodeKey(self.keys.of(name))
    }

    /// Adds an edge without looking up any name.
    #[inline]
    pub fn add_by_keys(&mut self, NodeKey(source): NodeKey, NodeKey(target): NodeKey, details: Details) {
        self.weighted |= details.weight.is_some();
        let weight = details.weight.map_or(1.0, Weight::get);
        if weight == 0.0 {
            self.listing.sources.push(source);
            self.listing.targets.push(target);
            self.dropped += 1;
            return;
        }
        self.two_way.extend(details.two_way.then_some(self.listing.edges.len()));
        self.times.extend(details.time);
        self.listing.edges.push((source, target, weight));
    }

    /// Adds everything in `other`.
    pub fn append(&mut self, mut other: Self) {
        other.listing.renumber(self.keys.absorb(&other.keys));
        self.two_way.extend(other.two_way.iter().map(|edge| edge + self.listing.edges.len()));
        self.listing.edges.par_extend(other.listing.edges);
        self.listing.sources.extend(other.listing.sources);
        self.listing.targets.extend(other.listing.targets);
        self.times.extend(other.times);
        self.weighted |= other.weighted;
        self.dropped += other.dropped;
    }

    /// The graph, with two sides if its shape shows them. Unweighted repeats collapse. Weights add,
    /// but if every undirected pair that is listed both ways has one weight, such pairs count once.
    pub fn build(self, directed: bool) -> (Graph, Merges) {
        let (graph, merges, _) = self.build_by(Rules { directed, ..Rules::default() });
        (graph, merges)
    }

    /// The graph under `rules`, and its history if the edges have times.
    pub fn build_by(mut self, rules: Rules) -> (Graph, Merges, Option<Timeline>) {
        let (names, node) = self.keys.into_names();
        self.listing.renumber(node);
        let names = self.listing.with_sides(names, rules.sides);
        let mut edges = self.listing.edges;
        for &edge in self.two_way.iter().filter(|_| rules.directed) {
            let (u, v, weight) = edges[edge];
            if u != v {
                edges.push((v, u, weight));
                self.times.extend(self.times.get(edge).copied());
            }
        }
        let repeats =
            if rules.parallel && self.weighted { Repeats::Add } else { Repeats::of_listing(self.weighted) };
        let timeline = (!self.times.is_empty()).then(|| Timeline::new(&edges, &self.times, repeats));
        let listed = edges.len();
        merge(&mut edges, rules.directed, repeats);
        let merges = Merges { merged: listed - edges.len(), dropped: self.dropped };
        (Graph::from_sorted(names, &edges, rules.directed), merges, timeline)
    }
}

impl Listing {
    fn renumber(&mut self, new: impl Fn(u32) -> u32 + Sync) {
        self.renumber_apart(&new, &new);
    }

    fn renumber_apart(&mut self, source: impl Fn(u32) -> u32 + Sync, target: impl Fn(u32) -> u32 + Sync) {
        self.edges.par_iter_mut().for_each(|edge| *edge = (source(edge.0), target(edge.1), edge.2));
        self.sources.iter_mut().for_each(|node| *node = source(*node));
        self.targets.iter_mut().for_each(|node| *node = target(*node));
    }

    /// The graph of numbered nodes, with two sides if its shape shows them.
    pub fn into_graph(mut self, nodes: usize, weighted: bool, directed: bool) -> Graph {
        let names = self.with_sides(Names::numbered(nodes), SideRule::ByShape);
        merge(&mut self.edges, directed, Repeats::of_listing(weighted));
        Graph::from_sorted(names, &self.edges, directed)
    }
}
