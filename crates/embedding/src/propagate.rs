//! Smoothing over the graph, for any embedding.

use ndarray::{ArrayViewMut2, Axis};
use tne_context::{Progress, Result};
use tne_graph::Graph;
use tne_numeric::{Rows, check};

/// Columns that are smoothed together, which bounds the extra memory.
const COLUMNS: usize = 64;

/// Each step replaces a share of a node's vector with the weighted mean of its neighbours'.
#[derive(Debug, Clone, PartialEq)]
pub struct Propagation {
    /// The number of steps.
    pub propagate: usize,
    /// The share that comes from the neighbours.
    pub propagate_share: f64,
}

impl Default for Propagation {
    fn default() -> Self {
        Self { propagate: 0, propagate_share: 0.5 }
    }
}

impl Propagation {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::within("propagate", self.propagate, 0..=1000)?;
        check::within("propagate_share", self.propagate_share, 0.0..=1.0)
    }

    /// Smooths `vectors` in place, ignoring direction.
    pub fn apply(&self, graph: &Graph, mut vectors: ArrayViewMut2<f32>) -> Result<()> {
        self.check()?;
        if self.propagate == 0 {
            return Ok(());
        }
        let (step, share) = (graph.undirected().normalised_adjacency(1.0, 0.0), self.propagate_share as f32);
        let progress = Progress::start("smoothing", self.propagate * vectors.ncols());
        for mut columns in vectors.axis_chunks_iter_mut(Axis(1), COLUMNS) {
            let mut smooth = Rows::from_array(columns.view());
            let mut next = Rows::zeros(smooth.count(), smooth.dim());
            for _ in 0..self.propagate {
                step.mix(share, &mut smooth, &mut next);
                progress.advance(columns.ncols())?;
            }
            columns.assign(&smooth.view());
        }
        Ok(())
    }
}
