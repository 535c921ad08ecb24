//! One edge for each pair that was listed.

use rayon::prelude::*;

/// Two nodes and a weight.
pub(crate) type Edge = (u32, u32, f32);

/// What a repeated pair means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeats {
    /// Nothing, as there are no weights.
    Collapse,
    /// Another edge, whose weight adds.
    Add,
    /// The same, unless the listing is symmetric: if every pair that is listed both ways has one
    /// weight both ways, the way back is the same edge.
    AddUnlessMirrored,
}

impl Repeats {
    pub fn of_listing(weighted: bool) -> Self {
        if weighted { Self::AddUnlessMirrored } else { Self::Collapse }
    }
}

/// Mirrored weights may differ by this share, as after summing in another order.
const ROUNDING: f32 = 1e-5;

/// Sorts `edges` and leaves one for each pair.
pub(crate) fn merge(edges: &mut Vec<Edge>, directed: bool, repeats: Repeats) {
    if !directed {
        // The weight's sign remembers which way the edge was listed.
        edges.par_iter_mut().for_each(|edge| {
            let (u, v, weight) = *edge;
            *edge = (u.min(v), u.max(v), if u > v { -weight } else { weight });
        });
    }
    let pair = |&(u, v, _): &Edge| u64::from(u) << 32 | u64::from(v);
    let same_pair = |a: &Edge, b: &Edge| pair(a) == pair(b);
    if repeats == Repeats::Collapse {
        edges.par_sort_unstable_by_key(pair);
        edges.par_iter_mut().for_each(|edge| edge.2 = 1.0);
    } else {
        // Sorting by weight too fixes the order of summation, whatever the order of the rows.
        edges.par_sort_unstable_by_key(|edge| (pair(edge), edge.2.abs().to_bits()));
        let agree =
            |[there, back]: [f32; 2]| there.min(back) == 0.0 || (there - back).abs() <= ROUNDING * there;
        let mirrored =
            repeats == Repeats::AddUnlessMirrored && edges.chunk_by(same_pair).map(each_way).all(agree);
        for listed in edges.chunk_by_mut(same_pair) {
            let [there, back] = each_way(listed);
            listed[0].2 = if mirrored { there.max(back) } else { there + back };
        }
    }
    edges.dedup_by_key(|edge| pair(edge));
}

fn each_way(listed: &[Edge]) -> [f32; 2] {
    [1.0, -1.0].map(|sign: f32| listed.iter().map(|edge| (sign * edge.2).max(0.0)).sum())
}
