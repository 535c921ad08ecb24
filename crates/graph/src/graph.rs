//! The graph, in compressed sparse rows.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tne_numeric::{Ragged, Sparse};

use crate::Names;
use crate::build::{Repeats, merge};

/// A graph with named nodes, numbered in the order of their names, and sorted neighbour lists.
///
/// An undirected edge is stored as two arcs, a self-loop as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    names: Names,
    neighbours: Ragged<u32>,
    weights: Option<Vec<f32>>,
    directed: bool,
}

impl Graph {
    /// From distinct edges in ascending order, the lower end first when undirected.
    pub(crate) fn from_sorted(names: Names, edges: &[(u32, u32, f32)], directed: bool) -> Self {
        let reversed = edges.iter().filter(|&&(u, v, _)| !directed && u != v).map(|&(u, v, w)| (v, u, w));
        let arcs = reversed.chain(edges.iter().copied());
        let (neighbours, weights) = rayon::join(
            || Ragged::grouped(names.len(), arcs.clone().map(|(u, v, _)| (u, v))),
            || {
                let weighted = edges.iter().any(|&(_, _, weight)| weight != 1.0);
                weighted.then(|| {
                    Ragged::grouped(names.len(), arcs.clone().map(|(u, _, w)| (u, w))).items().to_vec()
                })
            },
        );
        Self { names, neighbours, weights, directed }
    }

    /// The nodes' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.names.len()
    }

    /// The nodes' numbers.
    pub fn nodes(&self) -> Range<u32> {
        0..self.node_count() as u32
    }

    /// The number of edges; a self-loop is one.
    pub fn edge_count(&self) -> usize {
        if self.directed { self.arc_count() } else { (self.arc_count() + self.self_loops()) / 2 }
    }

    /// The total length of the neighbour lists.
    pub fn arc_count(&self) -> usize {
        self.neighbours.items().len()
    }

    /// The number of self-loops.
    pub fn self_loops(&self) -> usize {
        self.nodes().filter(|&node| self.has_edge(node, node)).count()
    }

    /// The nodes that no edge touches.
    pub fn isolated(&self) -> Vec<u32> {
        let mut alone: Vec<bool> = self.nodes().map(|node| self.degree(node) == 0).collect();
        if self.directed {
            self.neighbours.items().iter().for_each(|&node| alone[node as usize] = false);
        }
        self.nodes().filter(|&node| alone[node as usize]).collect()
    }

    /// Whether edges have a direction.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Whether any edge's weight differs from 1.
    pub fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    /// Every node's neighbours.
    #[inline(always)]
    pub fn adjacency(&self) -> &Ragged<u32> {
        &self.neighbours
    }

    /// The nodes that `node` has an edge to, in ascending order.
    #[inline(always)]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.neighbours[node as usize]
    }

    /// The weight of the arc at an index of [`Self::adjacency`].
    #[inline(always)]
    pub fn weight(&self, arc: usize) -> f32 {
        self.weights.as_ref().map_or(1.0, |weights| weights[arc])
    }

    /// The neighbours of `node`, each with its edge's weight.
    #[inline(always)]
    pub fn arcs(&self, node: u32) -> impl ExactSizeIterator<Item = (u32, f32)> + Clone {
        let span = self.neighbours.span(node as usize);
        self.neighbours(node).iter().zip(span).map(|(&other, arc)| (other, self.weight(arc)))
    }

    /// The number of neighbours.
    #[inline(always)]
    pub fn degree(&self, node: u32) -> usize {
        self.neighbours.span(node as usize).len()
    }

    /// The total weight of the arcs that leave `node`.
    pub fn strength(&self, node: u32) -> f64 {
        self.arcs(node).map(|(_, weight)| f64::from(weight)).sum()
    }

    /// Whether there is an edge from `from` to `to`.
    #[inline(always)]
    pub fn has_edge(&self, from: u32, to: u32) -> bool {
        self.neighbours(from).binary_search(&to).is_ok()
    }

    /// The nodes that both `a` and `b` have an edge to, in time that follows the smaller degree.
    pub fn common_neighbours(&self, a: u32, b: u32) -> impl Iterator<Item = u32> {
        let (few, many) = if self.degree(a) <= self.degree(b) { (a, b) } else { (b, a) };
        self.neighbours(few).iter().copied().filter(move |&node| self.has_edge(many, node))
    }

    /// Each edge once, in ascending order, with its weight.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32, f32)> + Clone {
        let arcs = self.nodes().flat_map(|u| self.arcs(u).map(move |(v, weight)| (u, v, weight)));
        arcs.filter(|&(u, v, _)| self.directed || u <= v)
    }

    /// The same nodes with the edges that `keep` accepts.
    pub fn filter_edges(&self, mut keep: impl FnMut(u32, u32) -> bool) -> Self {
        let edges: Vec<_> = self.edges().filter(|&(u, v, _)| keep(u, v)).collect();
        Self::from_sorted(self.names.clone(), &edges, self.directed)
    }

    /// The subgraph on `nodes`, which must be in ascending order.
    pub fn subgraph(&self, nodes: &[u32]) -> Self {
        let mut edges = Vec::new();
        for (&node, u) in nodes.iter().zip(0..) {
            let inside =
                self.arcs(node).filter_map(|(v, w)| Some((u, nodes.binary_search(&v).ok()? as u32, w)));
            edges.extend(inside.filter(|&(u, v, _)| self.directed || u <= v));
        }
        Self::from_sorted(self.names.subset(nodes), &edges, self.directed)
    }

    /// The graph that the same edges give when read as undirected.
    pub fn undirected(&self) -> Cow<'_, Self> {
        if !self.directed {
            return Cow::Borrowed(self);
        }
        let mut edges = self.edges().collect();
        merge(&mut edges, false, Repeats::of_listing(self.is_weighted()));
        Cow::Owned(Self::from_sorted(self.names.clone(), &edges, false))
    }

    /// The same graph with each edge turned round.
    pub fn reversed(&self) -> Self {
        let mut edges = self.edges().map(|(u, v, weight)| (v, u, weight)).collect();
        merge(&mut edges, self.directed, Repeats::Add);
        Self::from_sorted(self.names.clone(), &edges, self.directed)
    }

    /// The edges of `other` between the nodes that this graph has too, in this graph's numbers and
    /// direction. With two sides, an edge of `other` may name its target by its own id.
    pub fn matched(&self, other: &Self) -> Self {
        let prefix = self.names.sides().map_or("", |sides| &sides.prefix);
        let find = |node: u32| match other.names.is_second(node) {
            true => self
                .names
                .find(&format!("{prefix}{}", other.names.own_id(node)))
                .or(self.names.find(other.names.own_id(node)).filter(|&own| self.names.is_second(own))),
            false => self.names.find(&other.names[node as usize]),
        };
        let numbers: Vec<Option<u32>> = other.nodes().map(find).collect();
        let known =
            other.edges().filter_map(|(u, v, _)| Some((numbers[u as usize]?, numbers[v as usize]?, 1.0)));
        let mut edges = known.filter(|&(u, v, _)| self.names.can_link(u, v)).collect();
        merge(&mut edges, self.directed, Repeats::Collapse);
        Self::from_sorted(self.names.clone(), &edges, self.directed)
    }

    /// The same edges, with the nodes of `others` too. The graph must not have two sides.
    pub fn with_nodes(&self, others: &Names) -> Self {
        let all = |names: &Names| (0..names.len()).map(|node| names[node].clone()).collect::<Vec<_>>();
        let new = all(others).into_iter().filter(|name| self.names.find(name).is_none());
        let names = Names::new(all(&self.names).into_iter().chain(new).collect::<Vec<_>>());
        let numbers: Vec<u32> = all(&self.names).iter().filter_map(|name| names.find(name)).collect();
        let edges: Vec<_> =
            self.edges().map(|(u, v, w)| (numbers[u as usize], numbers[v as usize], w)).collect();
        Self::from_sorted(names, &edges, self.directed)
    }

    /// The graph without self-loops.
    pub fn without_loops(&self) -> Cow<'_, Self> {
        if self.self_loops() == 0 {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(self.filter_edges(|u, v| u != v))
        }
    }

    /// The undirected graph without self-loops.
    pub fn simple(&self) -> Cow<'_, Self> {
        let graph = self.undirected();
        if graph.self_loops() == 0 { graph } else { Cow::Owned(graph.filter_edges(|u, v| u != v)) }
    }

    /// The adjacency matrix with entry (u, v) divided by `strength(u)^left * strength(v)^right`:
    /// (1, 0) is a step of a random walk, and (0.5, 0.5) its symmetric form.
    pub fn normalised_adjacency(&self, left: f64, right: f64) -> Sparse {
        let scales = |power: f64| self.nodes().map(|v| self.strength(v).powf(-power)).collect::<Vec<_>>();
        let (left, right) = (&scales(left), &scales(right));
        let row = |u| {
            self.arcs(u).map(move |(v, w)| (v, (f64::from(w) * left[u as usize] * right[v as usize]) as f32))
        };
        Sparse(self.nodes().map(row).collect())
    }
}
