//! Holding out edges while the graph stays connected.

use foldhash::HashSet;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tne_context::{Error, Result, note};
use tne_graph::{Graph, Timeline, UnionFind};
use tne_numeric::{Seed, Stream, below, check};

use super::Pair;

/// The share of a graph's edges that an inner split holds out.
const INNER_SHARE: f64 = 0.1;
/// Further inner splits are made until they hold out about this many edges, or are this many.
const INNER_EDGES: usize = 8000;
const MAX_INNER_SPLITS: usize = 5;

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
    /// What remains without the test edges, and without self-loops.
    pub graph: Graph,
    /// The edges of [`Self::graph`], and non-edges.
    pub train: Pairs,
    /// The held-out edges, and other non-edges.
    pub test: Pairs,
    /// How many nodes were left out because they are not in the largest component.
    pub outside: usize,
}

/// Which edges are held out for testing.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub enum HeldOut<'a> {
    /// A random share, by the paper's protocol.
    #[default]
    Random,
    /// The share that appeared last.
    Latest(&'a Timeline),
    /// The edges of this graph, whose nodes are matched by name.
    Given(&'a Graph),
}

impl HeldOut<'_> {
    /// Takes these edges out of `whole`.
    pub fn split(self, whole: &Graph, test_ratio: f64, seed: Seed) -> Result<Split> {
        match self {
            Self::Random => Split::connected(whole, test_ratio, seed),
            Self::Latest(timeline) => Split::given(&timeline.without_latest(whole, test_ratio), whole, seed),
            Self::Given(given) => {
                let test = whole.matched(given);
                if let unknown @ 1.. = given.edge_count() - test.edge_count() {
                    note(format!(
                        "{unknown} test edges are left out, as they repeat others or join nodes that the graph lacks"
                    ));
                }
                let training = whole.filter_edges(|u, v| !test.has_edge(u, v));
                if let shared @ 1.. = whole.edge_count() - training.edge_count() {
                    note(format!("{shared} test edges were in the graph too, and are taken out of it"));
                }
                Split::given(&training, &test, seed)
            }
        }
    }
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
        let non_edges = non_edges(&graph, &HashSet::default(), edges.len(), &mut stream)?;
        Ok(Self {
            outside: whole.node_count() - graph.node_count(),
            ..Self::new(&graph, edges, non_edges, wanted, &mut stream)
        })
    }

    /// The split whose test edges are those of `test` that `training` lacks. Both have the same nodes,
    /// and all of them stay.
    fn given(training: &Graph, test: &Graph, seed: Seed) -> Result<Self> {
        let training = training.without_loops();
        let mut stream = seed.derive("given link split").stream(0);
        let pairs = |graph: &Graph| graph.edges().map(|(u, v, _)| (u, v)).collect_vec();
        let mut edges = pairs(test);
        edges.retain(|&(u, v)| u != v && !training.has_edge(u, v));
        if edges.is_empty() || training.arc_count() == 0 {
            return Err(Error::unsuitable("the split needs both training edges and other edges to test on"));
        }
        let mut train = pairs(&training);
        train.shuffle(&mut stream);
        let mut others =
            non_edges(&training, &edges.iter().copied().collect(), edges.len() + train.len(), &mut stream)?;
        let train = Pairs { edges: train, non_edges: others.split_off(edges.len()) };
        Ok(Self { graph: training.into_owned(), train, test: Pairs { edges, non_edges: others }, outside: 0 })
    }

    /// How many inner splits a graph with this many edges needs.
    pub fn inner_count(edges: usize) -> usize {
        (INNER_EDGES / ((INNER_SHARE * edges as f64) as usize).max(1)).clamp(1, MAX_INNER_SPLITS)
    }

    /// A small split of any graph, on which a model learns what an unseen edge looks like. It keeps
    /// all nodes, and cuts a component only if it must. It has no training pairs.
    pub fn inner(whole: &Graph, index: usize, seed: Seed) -> Result<Self> {
        let graph = whole.without_loops();
        let mut stream = seed.derive("inner link split").stream(index);
        let (mut edges, removable) = removable_first(&graph, &mut stream);
        if edges.len() < 2 {
            return Err(Error::unsuitable(format!("{} edges are too few to learn links from", edges.len())));
        }
        let wanted = (INNER_SHARE * edges.len() as f64).ceil() as usize;
        edges.truncate(if 2 * removable >= wanted { wanted.min(removable) } else { wanted });
        let (count, non_edges) =
            (edges.len(), non_edges(&graph, &HashSet::default(), edges.len(), &mut stream)?);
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

/// `count` distinct pairs in random order that could be edges, and are neither edges nor `held_out`.
fn non_edges(
    graph: &Graph,
    held_out: &HashSet<Pair>,
    count: usize,
    stream: &mut Stream,
) -> Result<Vec<Pair>> {
    let (nodes, names) = (graph.node_count(), graph.names());
    let (seconds, firsts): (Vec<u32>, Vec<u32>) = graph.nodes().partition(|&node| names.is_second(node));
    let is_two_sided = names.sides().is_some();
    let ways = if graph.is_directed() && !is_two_sided { 2 } else { 1 };
    let possible = if is_two_sided { firsts.len() * seconds.len() } else { ways * nodes * (nodes - 1) / 2 };
    let available = possible.saturating_sub(graph.edge_count() + held_out.len());
    if available < count {
        return Err(Error::unsuitable(format!(
            "link prediction needs {count} non-edges, but the graph has only {available}"
        )));
    }
    let targets = if is_two_sided { &seconds } else { &firsts };
    let pair = |u: u32, v: u32| if graph.is_directed() { (u, v) } else { (u.min(v), u.max(v)) };
    let is_non_edge = |&(u, v): &Pair| u != v && !graph.has_edge(u, v) && !held_out.contains(&(u, v));
    if available < 2 * (graph.edge_count() + held_out.len()) {
        let all = firsts.iter().cartesian_product(targets).map(|(&u, &v)| pair(u, v));
        let mut all = all.filter(is_non_edge).unique().collect_vec();
        all.shuffle(stream);
        all.truncate(count);
        return Ok(all);
    }
    let mut draw = || pair(firsts[below(stream, firsts.len())], targets[below(stream, targets.len())]);
    let (mut found, mut seen) = (Vec::with_capacity(count), HashSet::default());
    seen.reserve(count);
    while found.len() < count {
        let drawn = std::iter::repeat_with(&mut draw).take(count - found.len()).collect_vec();
        let drawn: Vec<Pair> = drawn.into_par_iter().with_min_len(4096).filter(is_non_edge).collect();
        found.extend(drawn.into_iter().filter(|&pair| seen.insert(pair)));
    }
    Ok(found)
}
