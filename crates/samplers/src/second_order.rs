//! Walks whose step depends on the previous node, exactly and in memory linear in the edges.
//!
//! After the arc t to v, each neighbour of v is of one kind: t itself, shared with t, or outward.
//! Two numbers an arc give the chance of each kind. A step draws the kind, then a neighbour of that
//! kind by rejection, so its cost doesn't depend on how extreme the biases are.

use rayon::prelude::*;
use tne_graph::Graph;
use tne_numeric::{Stream, below, unit};

use crate::Walks;
use crate::walker::{Steps, Walker, lockstep};

pub(crate) struct SecondOrder<'g> {
    steps: Steps<'g>,
    /// For each arc, the chance of going back, and of going back or to a shared neighbour.
    thresholds: Vec<[f32; 2]>,
    /// If not, shared neighbours count as outward, and no step has to look up an edge.
    tells_shared: bool,
}

impl<'g> SecondOrder<'g> {
    /// `odds` turns the total edge weight of each kind (back, shared, outward) into its odds.
    pub fn new(graph: &'g Graph, tells_shared: bool, odds: impl Fn([f64; 3]) -> [f64; 3] + Sync) -> Self {
        let strengths: Vec<f64> = graph.nodes().map(|node| graph.strength(node)).collect();
        let from = |marked: &mut Vec<bool>, t: u32| {
            graph.neighbours(t).iter().for_each(|&x| marked[x as usize] = x != t);
            let thresholds = graph.arcs(t).map(|(v, weight)| {
                let back = if graph.is_directed() { weight_of(graph, v, t) } else { Some(weight.into()) };
                let (count, shared) = if tells_shared { shared_with(graph, t, v, marked) } else { (0, 0.0) };
                let any_outward = count + usize::from(back.is_some()) < graph.degree(v);
                let back = back.unwrap_or(0.0);
                let outward =
                    if any_outward { (strengths[v as usize] - back - shared).max(0.0) } else { 0.0 };
                let [back, shared, outward] = odds([back, shared, outward]);
                let total = back + shared + outward;
                [(back / total) as f32, ((back + shared) / total) as f32]
            });
            let thresholds: Vec<_> = thresholds.collect();
            graph.neighbours(t).iter().for_each(|&x| marked[x as usize] = false);
            thresholds
        };
        let nodes = graph.nodes().into_par_iter().with_min_len(graph.node_count() / 256 + 1);
        let thresholds = nodes.map_init(|| vec![false; graph.node_count()], from).flatten_iter().collect();
        Self { steps: Steps::new(graph), thresholds, tells_shared }
    }

    #[inline(always)]
    fn next_arc(&self, t: u32, v: u32, last: usize, stream: &mut Stream) -> Option<usize> {
        let graph = self.steps.graph;
        let (draw, [back, near]) = (unit(stream), self.thresholds[last]);
        if draw < back {
            return arc_between(graph, v, t);
        }
        let shared = draw < near;
        if shared && !graph.is_weighted() && graph.degree(t) < graph.degree(v) {
            // Shared neighbours are found sooner in the shorter list.
            loop {
                let x = graph.neighbours(t)[below(stream, graph.degree(t))];
                if let Some(arc) = arc_between(graph, v, x).filter(|_| x != t) {
                    return Some(arc);
                }
            }
        }
        let fits = |arc: usize| {
            let x = self.steps.head(arc);
            x != t && (!self.tells_shared || graph.has_edge(t, x) == shared)
        };
        for _ in 0..=2 * graph.degree(v) {
            let arc = self.steps.arc(v, stream)?;
            if fits(arc) {
                return Some(arc);
            }
        }
        // The kind has a tiny share of the weight. Failed trials say nothing of which member is next.
        let arcs: Vec<usize> = graph.adjacency().span(v as usize).filter(|&arc| fits(arc)).collect();
        let mut rest = unit(stream) * arcs.iter().map(|&arc| graph.weight(arc)).sum::<f32>();
        let chosen = arcs.iter().find(|&&arc| {
            rest -= graph.weight(arc);
            rest < 0.0
        });
        chosen.or(arcs.last()).copied()
    }
}

impl Walker for SecondOrder<'_> {
    fn walk(&self, starts: &[u32], length: usize, stream: &mut Stream) -> Walks {
        lockstep(starts, length, |walk, last: &mut usize| {
            *last = match *walk {
                [.., t, v] => self.next_arc(t, v, *last, stream)?,
                _ => self.steps.arc(walk[0], stream)?,
            };
            Some(self.steps.head(*last))
        })
    }
}

#[inline(always)]
fn arc_between(graph: &Graph, from: u32, to: u32) -> Option<usize> {
    Some(graph.adjacency().span(from as usize).start + graph.neighbours(from).binary_search(&to).ok()?)
}

fn weight_of(graph: &Graph, from: u32, to: u32) -> Option<f64> {
    arc_between(graph, from, to).map(|arc| graph.weight(arc).into())
}

/// The number and total weight of the arcs from `v` to the `marked` neighbours of `t`.
fn shared_with(graph: &Graph, t: u32, v: u32, marked: &[bool]) -> (usize, f64) {
    let add = |(count, total): (usize, f64), weight: f64| (count + 1, total + weight);
    if graph.degree(v) > 16 * graph.degree(t) {
        graph
            .neighbours(t)
            .iter()
            .filter(|&&x| x != t)
            .filter_map(|&x| weight_of(graph, v, x))
            .fold((0, 0.0), add)
    } else if graph.is_weighted() {
        graph
            .arcs(v)
            .filter(|&(x, _)| marked[x as usize])
            .map(|(_, weight)| weight.into())
            .fold((0, 0.0), add)
    } else {
        let count = graph.neighbours(v).iter().filter(|&&x| marked[x as usize]).count();
        (count, count as f64)
    }
}
