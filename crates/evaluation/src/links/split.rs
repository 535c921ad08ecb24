//! Holding out edges while the graph stays connected.

use foldhash::HashSet;
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use tne_context::{Error, Result};
use tne_graph::{Graph, UnionFind};
use tne_numeric::{Seed, Stream, below, check};

use super::Pair;

/// The share of a graph's edges that an inner split holds out.
const INNER_SHARE: f64 = 0.15;

/// As many non-edges as edges.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pairs {
    /// Pairs that are edges of the whole graph.
    pub edges: Vec<Pair>,
    /// Pairs that are not.
    pub non_edges: Vec<Pair>,
}

/// A graph to embed, and pairs of its nodes to learn from and to score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// What remains without the test edges: undirected, and without self-loops.
    pub graph: Graph,
    /// The edges of [`Self::graph`], and non-edges.
    pub train: Pairs,
    /// The held-out edges, and other non-edges.
    pub test: Pairs,
    /// How many nodes were left out because they are not in the largest component.
    pub outside: usize,
}

impl Split {
    /// The paper's split: edges of the largest component are removed in random order, unless
    /// that would disconnect it, until `test_ratio` of them are gone.
    pub fn connected(whole: &Graph, test_ratio: f64, seed: Seed) -> Result<Self> {
        check::share("test_ratio", test_ratio)?;
        let (graph, mut stream) = (whole.simple().largest_component(), seed.derive("link split").stream(0));
        let (edges, removable) = removable_first(&graph, &mut stream);
        let wanted = (test_ratio * edges.len() as f64 + 1e-9) as usize;
        if wanted == 0 || wanted > removable {
            let advice = match (removable * 1000).checked_div(edges.len()) {
                None | Some(0) => "so links can't be held out".into(),
                Some(_) if wanted == 0 => "and this test_ratio holds out none".into(),
                Some(most) => format!("so the largest test_ratio that works is {}", most as f64 / 1000.0),
            };
            return Err(Error::unsuitable(format!(
                "{removable} of the largest component's {} edges can be removed without disconnecting it, {advice}",
                edges.len()
            )));
        }
        let non_edges = non_edges(&graph, edges.len(), &mut stream)?;
        Ok(Self {
            outside: whole.node_count() - graph.node_count(),
            ..Self::new(&graph, edges, non_edges, wanted, &mut stream)
        })
    }

    /// A small split of any graph, on which a model learns what an unseen edge looks like. It keeps
    /// all nodes, and cuts a component only if it must. It has no training pairs.
    pub fn inner(whole: &Graph, seed: Seed) -> Result<Self> {
        let (graph, mut stream) = (whole.simple(), seed.derive("inner link split").stream(0));
        let (mut edges, removable) = removable_first(&graph, &mut stream);
        if edges.len() < 2 {
            return Err(Error::unsuitable(format!("{} edges are too few to learn links from", edges.len())));
        }
        let wanted = (INNER_SHARE * edges.len() as f64).ceil() as usize;
        edges.truncate(if 2 * removable >= wanted { wanted.min(removable) } else { wanted });
        let (count, non_edges) = (edges.len(), non_edges(&graph, edges.len(), &mut stream)?);
        Ok(Self::new(&graph, edges, non_edges, count, &mut stream))
    }

    /// Holds out the first `count` of each list.
    fn new(
        graph: &Graph,
        mut edges: Vec<Pair>,
        mut non_edges: Vec<Pair>,
        count: usize,
        stream: &mut Stream,
    ) -> Self {
        let mut train = Pairs { edges: edges.split_off(count), non_edges: non_edges.split_off(count) };
        train.edges.shuffle(stream);
        let held_out: HashSet<Pair> = edges.iter().copied().collect();
        let graph = graph.filter_edges(|u, v| !held_out.contains(&(u, v)));
        Self { graph, train, test: Pairs { edges, non_edges }, outside: 0 }
    }
}

/// The edges in random order, but with those that can go, and their number, first.
///
/// An edge can go if later edges still connect its ends, which one pass from the end finds.
fn removable_first(graph: &Graph, stream: &mut Stream) -> (Vec<Pair>, usize) {
    let mut edges: Vec<Pair> = graph.edges().map(|(u, v, _)| (u, v)).collect();
    edges.shuffle(stream);
    let mut sets = UnionFind::new(graph.node_count());
    let (mut needed, mut removable): (Vec<Pair>, Vec<Pair>) =
        edges.into_iter().rev().partition(|&(u, v)| sets.join(u, v));
    let count = removable.len();
    removable.reverse();
    needed.shuffle(stream);
    ([removable, needed].concat(), count)
}

/// `count` distinct non-edges in random order.
fn non_edges(graph: &Graph, count: usize, stream: &mut Stream) -> Result<Vec<Pair>> {
    let nodes = graph.node_count();
    let available = nodes * (nodes - 1) / 2 - graph.edge_count();
    if available < count {
        return Err(Error::unsuitable(format!(
            "link prediction needs {count} non-edges, but the graph has only {available}"
        )));
    }
    let is_non_edge = |&(u, v): &Pair| u != v && !graph.has_edge(u, v);
    if available < 2 * graph.edge_count() {
        let mut all: Vec<Pair> =
            graph.nodes().array_combinations().map(Pair::from).filter(is_non_edge).collect();
        all.shuffle(stream);
        all.truncate(count);
        return Ok(all);
    }
    let mut seen = HashSet::default();
    let draws = std::iter::repeat_with(|| (below(stream, nodes) as u32, below(stream, nodes) as u32));
    Ok(draws
        .map(|(u, v)| (u.min(v), u.max(v)))
        .filter(is_non_edge)
        .filter(|&pair| seen.insert(pair))
        .take(count)
        .collect())
}
