//! A node's immediate neighbours: the leading singular vectors of the matrix in which an edge u-v is
//! ln(P(u, v) / noise(v)), as in the first step of ProNE (Zhang et al. 2019).
//!
//! Few iterations leave the vectors partly random, which keeps communities apart even where there are
//! far more of them than dimensions.

use ndarray::s;
use tne_context::{Result, checkpoint};
use tne_graph::Graph;
use tne_numeric::{Ragged, Rows, Seed, Sparse, dense, svd};

use crate::arranged::Arranged;

const ITERATIONS: usize = 2;

/// Rows of length 1 for each place. With direction, half are by where edges lead, and half by where they come from.
pub(super) fn embed(graph: &Graph, arranged: &Arranged, dim: usize, seed: Seed) -> Result<Rows> {
    if dim == 0 {
        return Ok(Rows::zeros(arranged.len(), 0));
    }
    if !graph.is_directed() {
        return left_vectors(&arranged.step, dim, seed);
    }
    let placed = |place: usize| {
        graph.arcs(arranged.nodes[place]).map(|(other, weight)| (arranged.places[other as usize], weight))
    };
    let outgoing = Sparse(Ragged::from_parallel(arranged.len(), placed));
    let incoming = outgoing.transposed(arranged.len());
    let mut vectors = Rows::zeros(arranged.len(), dim);
    for (edges, span) in [(outgoing, 0..dim.div_ceil(2)), (incoming, dim.div_ceil(2)..dim)] {
        let step = Ragged::from_parallel(edges.size(), |place| {
            let strength: f32 = edges.0[place].iter().map(|&(_, weight)| weight).sum();
            edges.0[place].iter().map(move |&(other, weight)| (other, weight / strength))
        });
        let half = left_vectors(&Sparse(step), span.len(), seed)?;
        vectors.view_mut().slice_mut(s![.., span]).scaled_add(0.5f32.sqrt(), &half.view());
    }
    Ok(vectors)
}

fn left_vectors(step: &Sparse, dim: usize, seed: Seed) -> Result<Rows> {
    let matrix = logarithms(step);
    let (transposed, mut basis) =
        rayon::join(|| matrix.transposed(matrix.size()), || Rows::uniform(matrix.size(), dim, 1.0, seed));
    let mut image = matrix.times(&basis);
    for _ in 0..ITERATIONS {
        checkpoint()?;
        transposed.multiply_add(1.0, &image, 0.0, &mut basis);
        dense::orthonormalise(&mut basis);
        matrix.multiply_add(1.0, &basis, 0.0, &mut image);
    }
    let (turn, _) = svd::principal_turn(&image, dim, 0.5);
    dense::transform_in_place(&mut image, turn.view());
    dense::set_row_lengths(image.view_mut(), 1.0);
    Ok(image)
}

fn logarithms(step: &Sparse) -> Sparse {
    let mut arrivals = vec![0.0f32; step.size()];
    step.0.items().iter().for_each(|&(place, chance)| arrivals[place as usize] += chance);
    let noise: Vec<f32> = arrivals.iter().map(|arrivals| (arrivals * arrivals.sqrt()).sqrt()).collect();
    let total = noise.iter().map(|&own| f64::from(own)).sum::<f64>() as f32;
    let entry = |&(other, chance): &(u32, f32)| {
        (other, (chance.max(1e-20) * total / noise[other as usize].max(1e-10)).ln())
    };
    Sparse(Ragged::from_parallel(step.size(), |place| step.0[place].iter().map(entry)))
}
