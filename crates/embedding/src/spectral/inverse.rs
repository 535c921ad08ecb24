//! Inverse subspace iteration in double precision, for the graphs that defeat the filter.
//!
//! The smallest eigenvalues of a long, thin graph lie closer together than single precision can
//! tell. Such a graph has a narrow band in breadth-first order, so its Laplacian is cheap to factorise.

use ndarray::{Array1, Array2, Axis, s};
use tne_context::{Result, checkpoint};
use tne_graph::Graph;
use tne_numeric::{Ragged, Rows, Seed, dense};

/// Keeps the Laplacian from being singular, and is far below any eigenvalue that it has.
const SHIFT: f64 = 1e-13;
const MAX_ENTRIES: usize = 100_000_000;
const MAX_OPERATIONS: usize = 100_000_000_000;
const MAX_ITERATIONS: usize = 300;
/// The largest residual of a solution, as a share of its eigenvalue.
const TOLERANCE: f64 = 1e-4;

/// The Cholesky factor of the normalised Laplacian. Each row runs from its first entry to the diagonal.
pub(super) struct Factor {
    /// The node of each row.
    order: Vec<u32>,
    rows: Ragged<f64>,
    /// The eigenvector of the eigenvalue zero.
    trivial: Array1<f64>,
}

fn breadth_first(graph: &Graph, start: u32) -> Vec<u32> {
    let mut is_seen = vec![false; graph.node_count()];
    is_seen[start as usize] = true;
    let mut order = vec![start];
    for next in 0..graph.node_count() {
        let neighbours = graph.neighbours(order[next]).iter();
        order.extend(neighbours.filter(|&&node| !std::mem::replace(&mut is_seen[node as usize], true)));
    }
    order
}

impl Factor {
    /// Factorises the Laplacian of a connected graph, unless its band is too wide.
    pub fn new(graph: &Graph) -> Result<Option<Self>> {
        // From a far end, and reversed, the band is narrowest (Cuthill and McKee 1969; George 1971).
        let mut order = breadth_first(graph, breadth_first(graph, 0)[graph.node_count() - 1]);
        order.reverse();
        let mut row_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(row, &node)| row_of[node as usize] = row);
        let first = |row: usize| {
            graph.neighbours(order[row]).iter().map(|&node| row_of[node as usize]).fold(row, usize::min)
        };
        let widths = || (0..order.len()).map(|row| row - first(row) + 1);
        if widths().sum::<usize>() > MAX_ENTRIES
            || widths().map(|width| width * width).sum::<usize>() > MAX_OPERATIONS
        {
            return Ok(None);
        }
        let roots: Array1<f64> = order.iter().map(|&node| graph.strength(node).sqrt()).collect();
        let mut rows: Ragged<f64> = Ragged::default();
        for (row, &node) in order.iter().enumerate() {
            checkpoint()?;
            let start = first(row);
            let mut own = vec![0.0; row - start + 1];
            own[row - start] = 1.0 + SHIFT;
            for (column, weight) in graph
                .arcs(node)
                .map(|(other, weight)| (row_of[other as usize], weight))
                .filter(|arc| arc.0 <= row)
            {
                own[column - start] -= f64::from(weight) / (roots[row] * roots[column]);
            }
            for column in start..row {
                let (diagonal, earlier) = rows[column].split_last().expect("a row has its diagonal");
                let shared = earlier.len().min(column - start);
                let known = ndarray::aview1(&earlier[earlier.len() - shared..])
                    .dot(&ndarray::aview1(&own[column - start - shared..column - start]));
                own[column - start] = (own[column - start] - known) / diagonal;
            }
            let known: f64 = own[..row - start].iter().map(|entry| entry * entry).sum();
            own[row - start] = (own[row - start] - known).max(SHIFT).sqrt();
            rows.push(own);
        }
        let trivial = &roots / roots.dot(&roots).sqrt();
        Ok(Some(Self { order, rows, trivial }))
    }

    /// The Laplacian's inverse times `x`, apart from the trivial eigenvector.
    fn solve(&self, mut x: Array2<f64>) -> Array2<f64> {
        self.deflate(&mut x);
        for (row, entries) in self.rows.iter().enumerate() {
            let (earlier, mut own) =
                x.slice_mut(s![row + 1 - entries.len()..=row, ..]).split_at(Axis(0), entries.len() - 1);
            let mut own = own.row_mut(0);
            earlier.rows().into_iter().zip(entries).for_each(|(other, entry)| own.scaled_add(-entry, &other));
            own /= entries[entries.len() - 1];
        }
        for row in (0..self.rows.len()).rev() {
            let entries = &self.rows[row];
            let (mut earlier, mut own) =
                x.slice_mut(s![row + 1 - entries.len()..=row, ..]).split_at(Axis(0), entries.len() - 1);
            own /= entries[entries.len() - 1];
            earlier
                .rows_mut()
                .into_iter()
                .zip(entries)
                .for_each(|(mut other, entry)| other.scaled_add(-entry, &own.row(0)));
        }
        self.deflate(&mut x);
        x
    }

    fn deflate(&self, x: &mut Array2<f64>) {
        let mut overlaps = Array1::zeros(x.ncols());
        x.rows().into_iter().zip(&self.trivial).for_each(|(row, &share)| overlaps.scaled_add(share, &row));
        x.rows_mut()
            .into_iter()
            .zip(&self.trivial)
            .for_each(|(mut row, &share)| row.scaled_add(-share, &overlaps));
    }

    /// The `count` smallest eigenvalues after the zero and their eigenvectors, if they converge.
    pub fn eigenpairs(&self, count: usize, seed: Seed) -> Result<Option<(Vec<f64>, Array2<f32>)>> {
        let block = (count + count / 2 + 8).min(self.order.len() - 1);
        let mut basis = Rows::uniform(self.order.len(), block, 1.0, seed).view().mapv(f64::from);
        for _ in 0..MAX_ITERATIONS {
            checkpoint()?;
            basis = basis.dot(&dense::whitening(&basis.t().dot(&basis)));
            let image = self.solve(basis.clone());
            let (inverses, turn) = dense::eigen(&basis.t().dot(&image));
            let wanted = basis.dot(&turn.slice(s![.., ..count]));
            basis = image.dot(&turn) / &inverses;
            let residuals = (&basis.slice(s![.., ..count]) - &wanted).pow2().sum_axis(Axis(0));
            if residuals.iter().all(|&squared| squared < TOLERANCE * TOLERANCE) {
                let mut vectors = Array2::zeros(wanted.dim());
                for (&node, row) in self.order.iter().zip(basis.rows()) {
                    vectors.row_mut(node as usize).assign(&row.slice(s![..count]).mapv(|x| x as f32));
                }
                return Ok(Some((
                    inverses.iter().take(count).map(|inverse| 1.0 / inverse - SHIFT).collect(),
                    vectors,
                )));
            }
        }
        Ok(None)
    }
}
