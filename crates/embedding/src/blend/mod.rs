//! The default recipe: three views of a node side by side.
//!
//! - Its communities: NetMF over a long window, smoothed over the graph.
//! - Its immediate neighbours: the leading singular vectors of the edges themselves.
//! - Its role: a few measures of its surroundings.
//!
//! `shares.rs` divides the dimensions and the weight among them.

mod neighbours;
mod roles;
mod shares;

use ndarray::{Array2, ArrayViewMut2, Axis, s};
use tne_context::{Progress, Result};
use tne_graph::Graph;
use tne_numeric::{Auto, LANES, Rows, Seed, check, dense};

use self::shares::Shares;
use crate::NetMf;
use crate::arranged::Arranged;

/// The multiplications that NetMF's columns may cost, unless that leaves too few.
const WORK: usize = 3_500_000_000;
/// A node costs as much as this many of its edges.
const ARCS_PER_NODE: usize = 4;
const ENOUGH_COLUMNS: usize = 768;
const MAX_CELLS: usize = 60_000_000;
/// The numbers in a table of the columns that are smoothed together.
const SMOOTHED_CELLS: usize = 1 << 26;

/// The parameters of the default recipe.
#[derive(Debug, Clone, PartialEq)]
pub struct Blend {
    /// The communities' view. Its `dim` is the size of the whole vector.
    pub netmf: NetMf,
    /// The steps that replace half of a node's community vector with its neighbours' mean.
    pub smoothing: usize,
    /// Multiplies the weight of the neighbours' view; 0 leaves it out.
    pub neighbour_weight: f64,
    /// Multiplies the weight of the role; 0 leaves it out.
    pub role_weight: f64,
}

impl Default for Blend {
    fn default() -> Self {
        let netmf = NetMf { dim: 256, window: Auto::Automatic, shift: 0.5, ..NetMf::default() };
        Self { netmf, smoothing: 3, neighbour_weight: 1.0, role_weight: 1.0 }
    }
}

impl Blend {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        self.netmf.check()?;
        check::within("smoothing", self.smoothing, 0..=1000)?;
        check::within("neighbour_weight", self.neighbour_weight, 0.0..=1e3)?;
        check::within("role_weight", self.role_weight, 0.0..=1e3)
    }

    /// The embedding.
    pub fn embed(&self, graph: &Graph, seed: Seed) -> Result<Array2<f32>> {
        self.check()?;
        let seed = seed.derive("blend");
        let undirected = graph.undirected();
        let arranged = Arranged::new(&undirected, seed)?;
        let window = self.netmf.window.or(arranged.mixing_time().clamp(3, 30));
        let columns =
            self.netmf.columns.or(affordable_columns(&arranged, window).max(self.netmf.dim * 3 / 4));
        let Shares { neighbours: near, role } = Shares::new(self, &arranged, columns, graph.is_directed());
        let netmf = NetMf { dim: self.netmf.dim - near.dim - role.dim, ..self.netmf.clone() };
        // A classifier with a fixed penalty then trusts the vectors as far as the graph has structure.
        let length = 1.0 + 2.0 * arranged.community_strength as f32;

        // In this order, the working tables of no two steps are in memory beside the result.
        let neighbours = neighbours::embed(graph, &arranged, near.dim, seed.derive("neighbours"))?;
        let factors = netmf.factorise(&arranged, window, columns, seed)?;
        let mut vectors = dense::zeros(graph.node_count(), self.netmf.dim);
        let (mut communities, rest) = vectors.view_mut().split_at(Axis(1), netmf.dim);
        let (of_neighbours, of_role) = rest.split_at(Axis(1), near.dim);
        arranged.put_back(0, neighbours.view(), length * near.length, of_neighbours);
        drop(neighbours);
        factors.write(&arranged, communities.view_mut())?;
        self.smooth(&arranged, communities.view_mut())?;
        dense::set_row_lengths(communities, length);
        drop(arranged);
        roles::write(graph, &undirected, length * role.length, of_role)?;
        Ok(vectors)
    }

    /// Every neighbour gets an equal say. Smoothing draws all rows to their mean, so that goes.
    fn smooth(&self, graph: &Arranged, mut vectors: ArrayViewMut2<f32>) -> Result<()> {
        dense::set_row_lengths(vectors.view_mut(), 1.0);
        let width = (SMOOTHED_CELLS / graph.len() / LANES).clamp(1, 4) * LANES;
        let progress = Progress::start("smoothing", vectors.ncols() * self.smoothing);
        let [mut part, mut next] = [(); 2].map(|()| Rows::zeros(graph.len(), width));
        for mut columns in vectors.axis_chunks_iter_mut(Axis(1), width) {
            let own = s![.., ..columns.ncols()];
            graph.take(columns.view(), part.view_mut().slice_move(own));
            for _ in 0..self.smoothing {
                graph.step.mix(0.5, &mut part, &mut next);
                progress.advance(columns.ncols())?;
            }
            graph.put_back(0, part.view().slice(own), 1.0, columns.view_mut());
        }
        dense::set_row_lengths(vectors.view_mut(), 1.0);
        dense::centre(vectors);
        Ok(())
    }
}

fn affordable_columns(graph: &Arranged, window: usize) -> usize {
    let work_per_column = window * (graph.arc_count() + ARCS_PER_NODE * graph.len());
    (WORK / work_per_column).max(ENOUGH_COLUMNS).min(MAX_CELLS / graph.len())
}
