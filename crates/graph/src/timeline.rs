//! When a graph's edges appeared.

use serde::Serialize;

use crate::Graph;
use crate::build::{Edge, Repeats, merge};

/// Every listing of an edge, in order of time.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Timeline {
    events: Vec<(f64, Edge)>,
    #[serde(skip)]
    repeats: Repeats,
}

impl Timeline {
    pub(crate) fn new(edges: &[Edge], times: &[f64], repeats: Repeats) -> Self {
        let mut events: Vec<_> = times.iter().copied().zip(edges.iter().copied()).collect();
        let order = |&(time, (u, v, weight)): &(f64, Edge)| (time, u, v, weight);
        events.sort_by(|a, b| order(a).partial_cmp(&order(b)).expect("times and weights are numbers"));
        Self { events, repeats }
    }

    /// `graph` as it was before the latest `share` of its edges first appeared. Edges of one time
    /// stay together, and later repeats of an earlier edge don't add to its weight.
    pub fn without_latest(&self, graph: &Graph, share: f64) -> Graph {
        let mut seen = foldhash::HashSet::default();
        let pair = |(u, v, _): Edge| if graph.is_directed() { (u, v) } else { (u.min(v), u.max(v)) };
        let mut first_times =
            self.events.iter().filter(|&&(_, edge)| seen.insert(pair(edge))).map(|&(time, _)| time);
        let kept = graph.edge_count() - (share * graph.edge_count() as f64 + 1e-9) as usize;
        let cut = first_times.nth(kept).unwrap_or(f64::INFINITY);
        let mut edges =
            self.events.iter().take_while(|&&(time, _)| time < cut).map(|&(_, edge)| edge).collect();
        merge(&mut edges, graph.is_directed(), self.repeats);
        Graph::from_sorted(graph.names().clone(), &edges, graph.is_directed())
    }
}
