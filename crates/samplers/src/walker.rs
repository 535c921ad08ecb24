//! What samplers share: their interface, a weighted step, and walking in lockstep.

use tne_graph::Graph;
use tne_numeric::{Alias, Ragged, Stream, below};

use crate::Walks;

/// A sampler that is ready to run on one graph.
pub(crate) trait Walker: Send + Sync {
    /// One sequence of at most `length` nodes from each of `starts`.
    fn walk(&self, starts: &[u32], length: usize, stream: &mut Stream) -> Walks;
}

/// Draws a node's arcs in proportion to their weight.
pub(crate) struct Steps<'g> {
    pub graph: &'g Graph,
    tables: Option<Ragged<Alias>>,
}

impl<'g> Steps<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let table = |node| Alias::table(graph.arcs(node).map(|(_, weight)| weight.into()));
        Self { graph, tables: graph.is_weighted().then(|| graph.nodes().map(table).collect()) }
    }

    /// An arc that leaves `node`, unless that is a dead end.
    #[inline(always)]
    pub fn arc(&self, node: u32, stream: &mut Stream) -> Option<usize> {
        let span = self.graph.adjacency().span(node as usize);
        match &self.tables {
            _ if span.is_empty() => None,
            Some(tables) => Some(span.start + Alias::draw(&tables.items()[span], stream)),
            None => Some(span.start + below(stream, span.len())),
        }
    }

    /// Where `arc` leads. That node's arcs are wanted once the other walks have had their turn.
    #[inline(always)]
    pub fn head(&self, arc: usize) -> u32 {
        let node = self.graph.adjacency().items()[arc];
        self.graph.adjacency().prefetch_span(node as usize);
        node
    }
}

/// Advances all walks one step at a time, so that their cache misses overlap.
/// `step` gets a walk so far and a state of its own, and returns the next node unless the walk ends.
#[inline(always)]
pub(crate) fn lockstep<S: Clone + Default>(
    starts: &[u32],
    length: usize,
    mut step: impl FnMut(&[u32], &mut S) -> Option<u32>,
) -> Walks {
    let (mut nodes, mut lengths) = (vec![0; starts.len() * length], vec![length; starts.len()]);
    let mut states = vec![S::default(); starts.len()];
    nodes.iter_mut().step_by(length).zip(starts).for_each(|(first, &start)| *first = start);
    for position in 1..length {
        for ((walk, state), end) in nodes.chunks_exact_mut(length).zip(&mut states).zip(&mut lengths) {
            if position < *end {
                match step(&walk[..position], state) {
                    Some(node) => walk[position] = node,
                    None => *end = position,
                }
            }
        }
    }
    if lengths.iter().all(|&end| end == length) {
        return Walks::from_lengths(lengths, nodes);
    }
    nodes.chunks(length).zip(lengths).map(|(walk, end)| walk[..end].iter().copied()).collect()
}
