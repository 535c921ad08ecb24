//! Vectors with their nodes' names.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis};
use tne_context::{Error, Result};
use tne_geometry::nearest::{Effort, Neighbour, directions, nearest};
use tne_graph::{Names, Sides};
use tne_numeric::Ragged;

/// A finite vector for each node, in the canonical order of their names.
#[derive(Debug, Clone, PartialEq)]
pub struct Embedding {
    names: Names,
    vectors: Array2<f32>,
}

impl Embedding {
    /// From rows in the order of `names`.
    pub fn new(names: Names, vectors: Array2<f32>) -> Result<Self> {
        if vectors.nrows() != names.len() || vectors.is_empty() {
            return Err(Error::unsuitable(format!(
                "{} names don't fit vectors of shape {:?}",
                names.len(),
                vectors.dim()
            )));
        }
        // The bound lets any method square the numbers and add them up.
        match vectors.rows().into_iter().position(|row| !row.iter().all(|x| x.abs() < 1e9)) {
            Some(row) => Err(Error::unsuitable(format!(
                "the vector of {:?} holds NaN or a number past 1e9",
                names[row]
            ))),
            None => Ok(Self { names, vectors }),
        }
    }

    /// From named rows in any order, which may be on two `sides`.
    pub fn from_rows(names: Vec<String>, vectors: Array2<f32>, sides: Option<Sides>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(|name| Names::composed(name).into()).collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&row| Names::order(&names[row]));
        if let Some(&[row, _]) = order.array_windows().find(|&&[a, b]| names[a] == names[b]) {
            return Err(Error::unsuitable(format!("the node {:?} has two vectors", names[row])));
        }
        let in_place = order.is_sorted() || vectors.nrows() != names.len();
        let mut names = Names::new(names);
        if let Some(Sides { is_second, prefix }) = sides {
            names = names
                .with_sides(Sides { is_second: order.iter().map(|&row| is_second[row]).collect(), prefix });
        }
        Self::new(names, if in_place { vectors } else { vectors.select(Axis(0), &order) })
    }

    /// The nodes' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// A row for each name.
    pub fn vectors(&self) -> ArrayView2<'_, f32> {
        self.vectors.view()
    }

    /// The same rows, without a copy.
    pub fn into_vectors(self) -> Array2<f32> {
        self.vectors
    }

    /// The `count` other nodes with the highest cosine similarity to `node`, the nearest first. With
    /// two sides, they are on its own. A vector of zeros has no direction, and is near nothing.
    pub fn nearest(&self, node: u32, count: usize) -> Result<Vec<Neighbour>> {
        if !self.has_direction(node) {
            let name = &self.names[node as usize];
            return Err(Error::unsuitable(format!(
                "the vector of {name:?} is all zeros, so no node is nearer than another"
            )));
        }
        let side = self.side(self.names.is_second(node));
        Ok(nearest(&directions(self.vectors()), &[node], &side, count, Effort::Exact, |u, v| u != v)?
            .into_items())
    }

    /// The same for every node.
    pub fn all_nearest(&self, count: usize, effort: Effort) -> Result<Ragged<Neighbour>> {
        let directions = directions(self.vectors());
        let sides = [false, true].map(|is_second| self.side(is_second));
        let search = |side: &Vec<u32>| nearest(&directions, side, side, count, effort, |u, v| u != v);
        let found: Vec<_> = sides.iter().map(search).try_collect()?;
        let mut lists = vec![&[][..]; self.names.len()];
        for (&node, list) in sides.iter().flatten().zip(found.iter().flat_map(Ragged::iter)) {
            lists[node as usize] = list;
        }
        Ok(lists.into_iter().map(|list| list.iter().copied()).collect())
    }

    fn has_direction(&self, node: u32) -> bool {
        self.vectors.row(node as usize).iter().any(|&x| x != 0.0)
    }

    /// The nodes of one side whose vectors have a direction.
    fn side(&self, is_second: bool) -> Vec<u32> {
        let nodes = 0..self.names.len() as u32;
        nodes.filter(|&node| self.names.is_second(node) == is_second && self.has_direction(node)).collect()
    }
}
