//! The last steps of any embedding: smoothing, scaling, and a column for the degree.

use std::cell::LazyCell;

use ndarray::{Array1, ArrayViewMut2, Axis};
use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Seed, check, dense};
use tne_topics::{Louvain, community_strength};

use crate::Propagation;

/// Smaller vectors can't spare a column for the degree.
const MIN_DIM_FOR_DEGREE: usize = 16;

/// The parameters of the last steps. By default they change nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Finish {
    /// Smoothing over the graph.
    pub propagation: Propagation,
    /// The length that each node vector and topic vector is scaled to; 0 leaves them.
    pub row_length: f64,
    /// That length is multiplied by 1 plus this times the graph's community strength. A classifier
    /// with a fixed penalty then trusts the vectors as far as the graph has structure.
    pub length_gain: f64,
    /// The standard deviation of a column of log degrees, which replaces the node vector's last;
    /// 0 leaves that. Scaling erases the degree, and labels that follow roles depend on it.
    pub degree_weight: f64,
}

impl Finish {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        self.propagation.check()?;
        check::within("row_length", self.row_length, 0.0..=1e6)?;
        check::within("length_gain", self.length_gain, 0.0..=100.0)?;
        check::within("degree_weight", self.degree_weight, 0.0..=1e3)
    }

    /// Finishes rows of `dim` node columns followed by any topic columns, which are scaled to
    /// `topic_weight` times the node columns' length.
    pub fn apply(
        &self,
        graph: &Graph,
        vectors: ArrayViewMut2<f32>,
        dim: usize,
        topic_weight: f32,
        seed: Seed,
    ) -> Result<()> {
        self.check()?;
        // For a directed graph this is a copy, which the steps share.
        let undirected = LazyCell::new(|| graph.undirected());
        let mut length = self.row_length as f32;
        if length > 0.0 && self.length_gain > 0.0 {
            let partition = Louvain::default().partition(&undirected, seed)?;
            length *= 1.0 + (self.length_gain * community_strength(graph, &partition)) as f32;
        }
        let (mut own, mut topics) = vectors.split_at(Axis(1), dim);
        for (mut part, length) in [(own.view_mut(), length), (topics.view_mut(), length * topic_weight)] {
            if self.propagation.propagate > 0 && !part.is_empty() {
                self.smooth(&undirected, part.view_mut())?;
            }
            if self.row_length > 0.0 {
                dense::set_row_lengths(part, length);
            }
        }
        if self.degree_weight > 0.0 && dim >= MIN_DIM_FOR_DEGREE {
            let logs: Array1<f64> =
                graph.nodes().map(|node| (undirected.degree(node) as f64).ln_1p()).collect();
            // The floor keeps a regular graph's rounding errors from being magnified.
            let (mean, scale) = (logs.mean().unwrap_or(0.0), self.degree_weight / logs.std(0.0).max(0.1));
            own.column_mut(dim - 1).assign(&logs.mapv(|log| ((log - mean) * scale) as f32));
        }
        Ok(())
    }

    fn smooth(&self, graph: &Graph, mut vectors: ArrayViewMut2<f32>) -> Result<()> {
        if self.row_length == 0.0 {
            return self.propagation.apply(graph, vectors);
        }
        // Every neighbour gets an equal say. Smoothing draws all rows to their mean, so that goes.
        dense::set_row_lengths(vectors.view_mut(), 1.0);
        self.propagation.apply(graph, vectors.view_mut())?;
        dense::set_row_lengths(vectors.view_mut(), 1.0);
        dense::centre(vectors);
        Ok(())
    }
}
