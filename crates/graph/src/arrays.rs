//! Graphs from arrays in memory. Their nodes are named by number, from 0.

use rayon::prelude::*;
use tne_context::{Error, Result};

use crate::build::{Listing, Repeats, merge};
use crate::{Graph, Names, Weight};

impl Graph {
    /// An undirected, unweighted graph on the nodes `0..nodes`. Repeated edges collapse.
    ///
    /// # Panics
    /// If an edge names a node outside that range.
    pub fn numbered(nodes: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut edges = edges.into_iter().map(|(u, v)| (u, v, 1.0)).collect();
        merge(&mut edges, false, Repeats::Collapse);
        Self::from_sorted(Names::numbered(nodes), &edges, false)
    }

    /// The graph on the nodes `0..nodes` with an edge from each of `sources` to the target at its
    /// position. Nodes need not have an edge. Repeats merge as in [`EdgeList`](crate::EdgeList).
    pub fn from_arrays(
        nodes: usize,
        sources: &[u32],
        targets: &[u32],
        weights: Option<&[f32]>,
        directed: bool,
    ) -> Result<Self> {
        if targets.len() != sources.len() || weights.is_some_and(|weights| weights.len() != sources.len()) {
            return Err(Error::unsuitable("sources, targets and weights must have one length"));
        }
        if u32::try_from(nodes).is_err() {
            return Err(Error::unsuitable(format!("{nodes} nodes are more than the limit of {}", u32::MAX)));
        }
        let edge = |index: usize| {
            let (u, v) = (sources[index], targets[index]);
            let refuse = |problem: String| Error::unsuitable(format!("edge {index}: {problem}"));
            if u.max(v) as usize >= nodes {
                return Err(refuse(format!("there are {nodes} nodes, so none is number {}", u.max(v))));
            }
            let weight = Weight::new(weights.map_or(1.0, |weights| weights[index].into())).map_err(refuse)?;
            Ok((u, v, weight.get()))
        };
        let mut edges: Vec<_> = (0..sources.len()).into_par_iter().map(edge).collect::<Result<_>>()?;
        edges.retain(|&(_, _, weight)| weight > 0.0);
        Ok(Listing { edges, ..Listing::default() }.into_graph(nodes, weights.is_some(), directed))
    }

    /// The graph of a square matrix in compressed sparse rows: node `u` has an edge to each of
    /// `targets[offsets[u]..offsets[u + 1]]`.
    pub fn from_csr(
        offsets: &[usize],
        targets: &[u32],
        weights: Option<&[f32]>,
        directed: bool,
    ) -> Result<Self> {
        if offsets.first() != Some(&0) || offsets.last() != Some(&targets.len()) || !offsets.is_sorted() {
            return Err(Error::unsuitable("offsets must rise from 0 to the number of targets"));
        }
        let rows = offsets.array_windows().zip(0..);
        let sources: Vec<u32> =
            rows.flat_map(|([start, end], row)| std::iter::repeat_n(row, end - start)).collect();
        Self::from_arrays(offsets.len() - 1, &sources, targets, weights, directed)
    }
}
