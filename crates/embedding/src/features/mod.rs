//! What is known of the nodes besides their edges, as further dimensions of any embedding.
//!
//! A node gets its features on their principal axes, and the same smoothed over the graph. Smoothing
//! helps where neighbours are alike and hurts where they differ, so both stay.

mod scale;

use std::fmt;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, s};
use sha2::{Digest, Sha256};
use tne_context::{Error, Result};
use tne_graph::{Graph, JoinedLabels, Names};
use tne_numeric::{Ragged, Seed, Sparse, svd};

pub use self::scale::Column;
use crate::Propagation;

const MAX_AXES: usize = 128;
const POWER_ITERATIONS: usize = 4;
const SMOOTHING: Propagation = Propagation { propagate: 3, propagate_share: 0.7 };
/// The typical lengths of the two parts, beside the method's 1.
const OWN_LENGTH: f32 = 1.0;
const SMOOTHED_LENGTH: f32 = 2.0;

/// The scaled features of named nodes.
#[derive(Clone)]
pub struct Features {
    names: Names,
    /// A row for each name, which is empty if nothing is known.
    rows: Sparse,
    width: usize,
    /// The columns of few values, with the number of each name's.
    categories: Vec<(String, Vec<Option<u32>>)>,
    digest: [u8; 32],
}

/// It stands for the features in cache keys.
impl fmt::Debug for Features {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Features({:02x})", self.digest.iter().format(""))
    }
}

impl Features {
    /// From titled `columns`, which each have a row for every one of `names`.
    pub fn new(names: Names, columns: Vec<(String, Column)>) -> Result<Self> {
        for (title, column) in &columns {
            column
                .check(names.len())
                .map_err(|problem| Error::unsuitable(format!("the feature `{title}` {problem}")))?;
        }
        let categories = columns
            .iter()
            .filter_map(|(title, column)| Some((title.clone(), column.categories()?)))
            .collect();
        let (rows, width) = scale::matrix(names.len(), columns.into_iter().map(|(_, column)| column));
        if width == 0 {
            return Err(Error::unsuitable("no feature is shared by some nodes and not by others"));
        }
        let mut digest = Sha256::new();
        for (node, row) in rows.0.iter().enumerate() {
            digest.update(format!("{:?} {}", names[node], row.len()));
            digest.update(
                row.iter()
                    .flat_map(|&(column, x)| [column, x.to_bits()])
                    .flat_map(u32::to_le_bytes)
                    .collect_vec(),
            );
        }
        Ok(Self { names, rows, width, categories, digest: digest.finalize().into() })
    }

    /// The nodes that it has rows for.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The number of dimensions that it appends.
    pub fn dim(&self) -> usize {
        2 * self.width.min(MAX_AXES)
    }

    /// Refuses a column that is the `labels` of the nodes with these `names` over again, in any spelling.
    pub fn refuse_labels(&self, labels: &JoinedLabels, names: &Names) -> Result<()> {
        let rows = labels.nodes.iter().map(|&node| self.names.find(&names[node as usize])).collect_vec();
        for (title, values) in &self.categories {
            let known = rows
                .iter()
                .zip(labels.sets.iter())
                .filter_map(|(&row, set)| Some((values[row? as usize]?, set)));
            let counts = known.counts();
            let (values, sets) =
                (counts.keys().map(|key| key.0).unique(), counts.keys().map(|key| key.1).unique());
            let is_one_to_one = values.count() == counts.len() && sets.count() == counts.len();
            if is_one_to_one && counts.len() > 1 && counts.values().sum::<usize>() >= 3 * counts.len() {
                let problem = tne_context::Message::from(format!("the feature `{title}` repeats the labels"));
                return Err(Error::unsuitable(problem.advise(
                    "feature_columns",
                    tne_context::Wanted::Any,
                    "to name the others",
                )));
            }
        }
        Ok(())
    }

    /// The `structure` of the nodes of `graph`, with their features after it.
    pub fn append(&self, graph: &Graph, structure: ArrayView2<f32>, seed: Seed) -> Result<Array2<f32>> {
        let own = self.on_axes(graph.names(), seed.derive("features"))?;
        let mut smoothed = own.clone();
        SMOOTHING.apply(graph, smoothed.view_mut())?;
        let isolated = graph.isolated();
        for &node in &isolated {
            smoothed.row_mut(node as usize).assign(&own.row(node as usize));
        }
        let length = typical_length(structure);
        let scaled = |part: Array2<f32>, share: f32| {
            let factor = share * length / typical_length(part.view());
            part * factor
        };
        let parts = [scaled(own, OWN_LENGTH), scaled(smoothed, SMOOTHED_LENGTH)];
        let mut vectors = Array2::zeros((structure.nrows(), structure.ncols() + self.dim()));
        let (mut first, mut rest) = vectors.view_mut().split_at(Axis(1), structure.ncols());
        first.assign(&structure);
        // Without edges, a node's vector from the method is noise.
        isolated.iter().for_each(|&node| first.row_mut(node as usize).fill(0.0));
        rest.axis_chunks_iter_mut(Axis(1), self.dim() / 2)
            .zip(&parts)
            .for_each(|(mut out, part)| out.assign(part));
        Ok(vectors)
    }

    /// A row for each of `names`. One of which nothing is known gets the mean, which is zero.
    fn on_axes(&self, names: &Names, seed: Seed) -> Result<Array2<f32>> {
        let row =
            |node: usize| self.names.find(&names[node]).map_or(&[][..], |row| &self.rows.0[row as usize]);
        let matrix = Sparse(Ragged::from_parallel(names.len(), |node| row(node).iter().copied()));
        if matrix.0.items().is_empty() {
            return Err(Error::unsuitable("none of the graph's nodes has features"));
        }
        let operator = [&matrix, &matrix.transposed(self.width)];
        let axes = svd::Axes::of(&operator, self.dim() / 2, 1.0, POWER_ITERATIONS, seed)?;
        let mut coordinates = axes.project(&operator).into_array();
        for (node, _) in matrix.0.iter().enumerate().filter(|(_, row)| row.is_empty()) {
            coordinates.slice_mut(s![node, ..]).fill(0.0);
        }
        Ok(coordinates)
    }
}

/// The root mean square of the rows' lengths, or 1 if that is zero.
fn typical_length(rows: ArrayView2<f32>) -> f32 {
    let squares = rows.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / rows.nrows() as f64;
    if squares > 0.0 { squares.sqrt() as f32 } else { 1.0 }
}
