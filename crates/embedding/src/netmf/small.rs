//! Vectors for the components that are too small for columns of their own.
//!
//! Each node draws a random vector, and gets the mean of those that its walks reach. So a component has
//! a code of its own, around which its nodes lie by its structure.

use ndarray::Axis;
use rayon::prelude::*;
use tne_context::{Result, checkpoint};
use tne_numeric::{Ragged, Rows, Seed, Sparse};

use crate::arranged::Arranged;

/// A row for each place from `first` on, whose numbers have about this `spread`.
pub(super) fn embed(
    graph: &Arranged,
    first: usize,
    dim: usize,
    window: usize,
    spread: f32,
    seed: Seed,
) -> Result<Rows> {
    let shifted = |place: usize| {
        graph.step.0[first + place].iter().map(move |&(other, chance)| (other - first as u32, chance))
    };
    let step = Sparse(Ragged::from_parallel(graph.len() - first, shifted));
    let sizes: Vec<usize> =
        graph.components.iter().flat_map(|&size| std::iter::repeat_n(size, size)).skip(first).collect();
    let mut drawn = Rows::uniform(sizes.len(), dim, 1.0, seed.derive("codes"));
    // The mean of n uniform numbers within 1 has a variance of 1 / 3n.
    let scale = |size: usize| spread * (3.0 * size as f32).sqrt() / window as f32;
    drawn
        .view_mut()
        .axis_iter_mut(Axis(0))
        .into_par_iter()
        .zip(sizes)
        .for_each(|(mut row, size)| row *= scale(size));
    // The nodes' own draws count too, or the two sides of a component would have nothing in common.
    let mut sum = drawn.clone();
    let mut next = drawn.clone();
    for _ in 1..window {
        checkpoint()?;
        next.lanes_mut().copy_from_slice(drawn.lanes());
        step.multiply_add(1.0, &sum, 1.0, &mut next);
        std::mem::swap(&mut sum, &mut next);
    }
    Ok(sum)
}
