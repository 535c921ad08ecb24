//! The matrix that DeepWalk implicitly factorises, factorised outright (Qiu et al. 2018, *NetMF*).
//!
//! With P the walk's transition matrix and T the window,
//!
//! ```text
//! M_ug = ln max(1, (mean over r = 1..T of P^r(u, g)) / (shift * share of the volume in g)).
//! ```
//!
//! In NetMF each column g is a node. That is quadratic, so on a large graph a column here is a group
//! of nodes from one community. Columns are exact and come from sparse products.
//! The embedding is U sqrt(S) of its randomised SVD. Direction is ignored.

mod matrix;
mod small;

use std::ops::Range;

use itertools::Itertools;
use ndarray::{Array2, ArrayViewMut2, Axis};
use rayon::prelude::*;
use tne_context::{Progress, Result, note};
use tne_graph::Graph;
use tne_numeric::{Auto, Seed, check, dense, svd};

use self::matrix::Matrix;
use crate::arranged::Arranged;

/// The multiplications that the columns may cost for each node, unless that leaves too few.
const WORK_PER_NODE: usize = 2_000_000;
const ENOUGH_COLUMNS: usize = 2048;
/// The cells of M that are computed.
const MAX_CELLS: usize = 125_000_000;
const POWER_ITERATIONS: usize = 2;
/// The axes are learnt from this many rows for each column, or from all if there are fewer.
const SAMPLE_PER_COLUMN: usize = 6;
const ROWS_PER_TASK: usize = 64;

/// The parameters of NetMF.
#[derive(Debug, Clone, PartialEq)]
pub struct NetMf {
    /// The size of a vector.
    pub dim: usize,
    /// The longest walk. Automatically, 80 over the mean degree, within 5 to 30.
    pub window: Auto<usize>,
    /// How many times more often than by chance a column must be reached to count.
    pub shift: f64,
    /// The number of columns. Automatically, one for each node, or as many as a fixed effort allows.
    pub columns: Auto<usize>,
}

impl Default for NetMf {
    fn default() -> Self {
        Self { dim: 128, window: Auto::Fixed(10), shift: 1.0, columns: Auto::Automatic }
    }
}

impl NetMf {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::dim("dim", self.dim)?;
        self.window.check("window", 1..=100_000)?;
        self.columns.check("columns", 1..=usize::MAX)?;
        check::positive("shift", self.shift)
    }

    /// The embedding. Columns past the matrix's rank are zero.
    pub fn embed(&self, graph: &Graph, seed: Seed) -> Result<Array2<f32>> {
        self.check()?;
        let seed = seed.derive("netmf");
        let graph = Arranged::new(&graph.undirected(), seed)?;
        let window = self.window.or(graph.mixing_time().clamp(5, 30));
        let work_per_column = window * graph.arc_count().max(1);
        let affordable =
            (WORK_PER_NODE * graph.len() / work_per_column).max(ENOUGH_COLUMNS).min(MAX_CELLS / graph.len());
        let mut vectors = dense::zeros(graph.len(), self.dim);
        let factors = self.factorise(&graph, window, self.columns.or(affordable.max(2 * self.dim)), seed)?;
        factors.write(&graph, vectors.view_mut())?;
        Ok(vectors)
    }

    /// Factorises a matrix of about this many `columns`.
    pub(crate) fn factorise(
        &self,
        graph: &Arranged,
        window: usize,
        columns: usize,
        seed: Seed,
    ) -> Result<Factors> {
        let groups = groups(&graph.components, columns);
        let mut matrix = Matrix::new(graph, &groups, window, self.shift)?;
        // On a star, an even number of steps reaches each node exactly as often as chance does.
        if matrix.is_zero() && !groups.is_empty() && window > 1 {
            note(format!(
                "walks of {window} steps reach no node more often than by chance, so one step is used"
            ));
            matrix = Matrix::new(graph, &groups, 1, self.shift)?;
        }
        let stride = (matrix.rows / (SAMPLE_PER_COLUMN * groups.len()).max(1)).max(1);
        let sample = matrix.unpack(&(0..matrix.rows).step_by(stride).collect_vec());
        let axes = (!groups.is_empty())
            .then(|| svd::Axes::of(&sample, self.dim, 0.5, POWER_ITERATIONS, seed))
            .transpose()?;
        Ok(Factors { matrix, axes, window, seed })
    }
}

/// The embedding as a product, which takes less memory than its vectors.
pub(crate) struct Factors {
    matrix: Matrix,
    axes: Option<svd::Axes>,
    window: usize,
    seed: Seed,
}

impl Factors {
    /// Writes each node's vector.
    pub fn write(self, graph: &Arranged, mut out: ArrayViewMut2<f32>) -> Result<()> {
        let Self { matrix, axes, window, seed } = self;
        let spread = axes.as_ref().map_or(1.0, |axes| axes.spread);
        let small = small::embed(graph, matrix.rows, out.ncols(), window, spread, seed)?;
        graph.put_back(matrix.rows, small.view(), 1.0, out.view_mut());
        let Some(axes) = axes else { return Ok(()) };
        let progress = Progress::start("projecting", matrix.rows);
        let tasks = out
            .axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK)
            .into_par_iter()
            .zip(graph.places.par_chunks(ROWS_PER_TASK));
        tasks.try_for_each(|(mut out, places)| {
            let own = (0..places.len()).filter(|&row| (places[row] as usize) < matrix.rows).collect_vec();
            let vectors =
                axes.project(&matrix.unpack(&own.iter().map(|&row| places[row] as usize).collect_vec()));
            own.iter().zip(vectors.view().rows()).for_each(|(&row, vector)| out.row_mut(row).assign(&vector));
            progress.advance(own.len())
        })
    }
}

/// About `count` runs of places of about one length, none across two components. A component that
/// would get fewer than two has none, since one column can't tell its nodes apart.
fn groups(components: &[usize], count: usize) -> Vec<Range<usize>> {
    let size = (components.iter().sum::<usize>() as f64 / count as f64).max(1.0);
    let mut groups = Vec::new();
    let mut start = 0;
    for (index, &nodes) in components.iter().enumerate() {
        let own = (nodes as f64 / size).round() as usize;
        if own < 2 && (index > 0 || own == 0) {
            break;
        }
        groups.extend((0..own).map(|group| start + group * nodes / own..start + (group + 1) * nodes / own));
        start += nodes;
    }
    groups
}
