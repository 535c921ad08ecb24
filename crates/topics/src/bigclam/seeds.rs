//! Starting communities: neighbourhoods of low conductance (Gleich and Seshadhri 2012).

use rayon::prelude::*;
use tne_graph::Graph;
use tne_numeric::{Stream, below};

/// Smaller neighbourhoods have a low conductance by chance.
const MIN_SIZE: usize = 5;

/// `k` sets of nodes: the best neighbourhoods whose centres lie in no better one, then random ones.
pub(super) fn neighbourhoods(
    graph: &Graph,
    triangles: Vec<u64>,
    k: usize,
    stream: &mut Stream,
) -> Vec<Vec<u32>> {
    let conductance = |(centre, triangles): (u32, u64)| {
        let degree = graph.degree(centre);
        let volume = degree + graph.neighbours(centre).iter().map(|&v| graph.degree(v)).sum::<usize>();
        let (cut, smaller) =
            (volume - 2 * (degree + triangles as usize), volume.min(graph.arc_count() - volume));
        (if degree < MIN_SIZE || smaller == 0 { 1.0 } else { cut as f64 / smaller as f64 }, centre)
    };
    let mut ranked: Vec<(f64, u32)> = graph.nodes().zip(triangles).map(conductance).collect();
    ranked.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut covered = vec![false; graph.node_count()];
    let best = ranked.into_iter().map(|(_, centre)| centre).filter(|&centre| {
        let free = !covered[centre as usize];
        graph.neighbours(centre).iter().for_each(|&v| covered[v as usize] |= free);
        free
    });
    let centres = best.chain(std::iter::repeat_with(|| below(stream, graph.node_count()) as u32));
    centres.take(k).map(|centre| graph.neighbours(centre).iter().copied().chain([centre]).collect()).collect()
}
