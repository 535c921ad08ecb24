//! From topic vectors to one vector for each node (Çelikkanat and Malliaros 2018, *TNE*).

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;
use strum::{IntoStaticStr, VariantArray};
use tne_numeric::dense;
use tne_topics::Topics;

/// Which topic vector a node gets. Ties go to the lowest topic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Fusion {
    /// That of the topic with the highest P(v|k).
    Max,
    /// That of the topic with the lowest P(v|k).
    Min,
    /// The mean of all, with weights P(v|k) that are scaled to sum to 1.
    Wmean,
}

impl Fusion {
    /// Adds `weight` times each node's topic vector to its row of `out`.
    pub fn add(
        self,
        topics: &Topics,
        topic_vectors: ArrayView2<f32>,
        weight: f32,
        mut out: ArrayViewMut2<f32>,
    ) {
        let floors = topics.floors();
        let sign = if self == Self::Max { -1.0 } else { 1.0 };
        let mut by_floor: Vec<u32> = (0..topics.count() as u32).collect();
        by_floor.sort_by(|&a, &b| (sign * floors[a as usize]).total_cmp(&(sign * floors[b as usize])));
        let (floor_sum, floor_total) =
            (ndarray::aview1(floors).dot(&topic_vectors), floors.iter().sum::<f32>());
        out.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(node, mut row)| {
            let own = topics.excess(node);
            if self == Self::Wmean {
                let scale = weight / (floor_total + own.iter().map(|&(_, excess)| excess).sum::<f32>());
                row.scaled_add(scale, &floor_sum);
                own.iter()
                    .for_each(|&(k, excess)| row.scaled_add(scale * excess, &topic_vectors.row(k as usize)));
                return;
            }
            // Of the topics that give this node only their floor, just the first can win.
            let other =
                by_floor.iter().copied().find(|k| own.binary_search_by_key(k, |&(own, _)| own).is_err());
            let ranked =
                own.iter().map(|&(k, _)| k).chain(other).map(|k| (sign * topics.probability(node, k), k));
            let best = ranked.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map_or(0, |(_, k)| k);
            row.scaled_add(weight, &topic_vectors.row(best as usize));
        });
    }
}

/// Topic vectors that need no training: the direction of the members' mean vector, at the nodes'
/// mean length.
pub fn centroids(topics: &Topics, vectors: ArrayView2<f32>) -> Array2<f32> {
    let mut sums = Array2::zeros((topics.count(), vectors.ncols()));
    for (node, vector) in vectors.rows().into_iter().enumerate() {
        topics
            .excess(node)
            .iter()
            .for_each(|&(k, share)| sums.row_mut(k as usize).scaled_add(share, &vector));
    }
    let lengths: Array1<f64> = vectors.rows().into_iter().map(|row| row.dot(&row).sqrt().into()).collect();
    dense::set_row_lengths(sums.view_mut(), lengths.mean().unwrap_or(0.0) as f32);
    sums
}
