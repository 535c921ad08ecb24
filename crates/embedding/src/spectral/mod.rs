//! Laplacian eigenmaps with unit rows (Belkin and Niyogi 2003; Ng, Jordan and Weiss 2002).
//!
//! The normalised Laplacian is I - S with S = D^-1/2 A D^-1/2, so its smallest eigenvalues are S's
//! largest. They are found by Chebyshev-filtered subspace iteration (Zhou et al. 2006). Unlike
//! Lanczos, it finds every copy of a repeated eigenvalue, and its work is all block products.

use ndarray::{Array1, Array2, s};
use tne_context::{Error, Result, checkpoint};
use tne_graph::Graph;
use tne_numeric::{LANES, Rows, Seed, Sparse, check, dense};

/// The largest |Sx - theta x| of a solution. An eigenvalue's error is about its square over the gap.
const TOLERANCE: f64 = 1e-4;
const MAX_ITERATIONS: usize = 200;
const MAX_DEGREE: f64 = 200.0;

/// The parameters of a spectral embedding.
#[derive(Debug, Clone, PartialEq)]
pub struct Spectral {
    /// The number of eigenvectors.
    pub dim: usize,
}

impl Default for Spectral {
    fn default() -> Self {
        Self { dim: 128 }
    }
}

impl Spectral {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::dim("dim", self.dim)
    }

    /// Embeds each component by its own eigenvectors, without the trivial one. Direction is ignored.
    pub fn embed(&self, graph: &Graph, seed: Seed) -> Result<Array2<f32>> {
        self.check()?;
        let (graph, mut column) = (graph.undirected(), 0);
        let components = graph.components();
        let largest = components.iter().next().map_or(0, <[_]>::len);
        if self.dim >= largest {
            let problem =
                format!("`dim` must be below {largest}, the size of the largest component, not {}", self.dim);
            return Err(Error::setting("dim", problem));
        }
        let mut vectors = Array2::zeros((graph.node_count(), self.dim));
        for nodes in components.iter().filter(|nodes| nodes.len() > 1) {
            let (_, own) = laplacian_eigenpairs(&graph.subgraph(nodes), self.dim.min(nodes.len() - 1), seed)?;
            // Small components take the columns in turn, so that they don't all look alike.
            own.indexed_iter()
                .for_each(|((row, j), &x)| vectors[(nodes[row] as usize, (column + j) % self.dim)] = x);
            column += own.ncols();
        }
        dense::set_row_lengths(vectors.view_mut(), 1.0);
        Ok(vectors)
    }
}

/// The `count` smallest eigenvalues after the zero of a connected, undirected graph's normalised
/// Laplacian, and their eigenvectors as columns. `count` must be below the number of nodes.
pub fn laplacian_eigenpairs(graph: &Graph, count: usize, seed: Seed) -> Result<(Vec<f64>, Array2<f32>)> {
    let (matrix, nodes) = (graph.normalised_adjacency(0.5, 0.5), graph.node_count());
    let block = (count + 1 + (count / 5).max(8)).next_multiple_of(LANES);
    let (values, vectors) = if nodes <= 3 * block {
        let mut full = Array2::zeros((nodes, nodes));
        (0..nodes).for_each(|i| matrix.0[i].iter().for_each(|&(j, x)| full[(i, j as usize)] = x.into()));
        let (values, vectors) = dense::eigen(&full);
        (values, Rows::from_array(vectors.mapv(|x| x as f32).view()))
    } else {
        iterate(&matrix, Rows::uniform(nodes, block, 1.0, seed.derive("spectral")), count + 1)?
    };
    Ok((
        values.slice(s![1..=count]).iter().map(|value| 1.0 - value).collect(),
        vectors.view().slice(s![.., 1..=count]).to_owned(),
    ))
}

/// Refines `basis` until its first `wanted` columns are the leading eigenvectors.
fn iterate(matrix: &Sparse, mut basis: Rows, wanted: usize) -> Result<(Array1<f64>, Rows)> {
    let (mut image, mut values, mut cut) = (matrix.times(&basis), Array1::zeros(0), 0.0);
    for iteration in 0..MAX_ITERATIONS {
        // Single precision bounds how far the filter may pull directions apart, the more so while
        // the columns are still mixtures.
        let contrast = [3e2, 3e3, 3e4][iteration.min(2)];
        let filtered = filter(matrix, basis, image, cut, contrast)?;
        let whitening = dense::whitening(&dense::inner(&filtered, &filtered));
        let projected = whitening.t().dot(&dense::inner(&filtered, &matrix.times(&filtered))).dot(&whitening);
        basis = dense::transform(&filtered, whitening.dot(&dense::eigen(&projected).1).view());
        image = matrix.times(&basis);
        let (lengths, overlaps, images) =
            (column_dots(&basis, &basis), column_dots(&basis, &image), column_dots(&image, &image));
        values = &overlaps / &lengths;
        let converged = |j: usize| images[j] / lengths[j] - values[j] * values[j] < TOLERANCE * TOLERANCE;
        if (0..wanted).all(converged) {
            break;
        }
        // The margin keeps the filter working when the block ends in copies of a wanted eigenvalue.
        let last = values[wanted - 1];
        cut = values[values.len() - 1].min(last - 0.01 * (1.0 - last)).max(-0.99);
    }
    Ok((values, basis))
}

/// A Chebyshev polynomial of the matrix, small on -1..`cut`, times `x`. `image` is the matrix times `x`.
fn filter(matrix: &Sparse, x: Rows, mut image: Rows, cut: f64, contrast: f64) -> Result<Rows> {
    let (centre, radius) = ((cut - 1.0) / 2.0, (cut + 1.0) / 2.0);
    let degree =
        (contrast.acosh() / ((1.0 - centre) / radius).max(1.0).acosh()).clamp(1.0, MAX_DEGREE) as usize;
    let shifted =
        |(row, i): (&[(u32, f32)], u32)| row.iter().copied().chain([(i, -centre as f32)]).collect::<Vec<_>>();
    let shifted = Sparse(matrix.0.iter().zip(0..).map(shifted).collect());
    shifted.multiply_add(1.0 / radius as f32, &x, 0.0, &mut image);
    let (mut before, mut current) = (x, image);
    for _ in 1..degree {
        checkpoint()?;
        shifted.multiply_add(2.0 / radius as f32, &current, -1.0, &mut before);
        (before, current) = (current, before);
    }
    Ok(current)
}

fn column_dots(a: &Rows, b: &Rows) -> Array1<f64> {
    let mut sums = vec![0.0; a.dim()];
    for row in 0..a.count() {
        sums.iter_mut()
            .zip(a.values(row).iter().zip(b.values(row)))
            .for_each(|(sum, (&a, &b))| *sum += f64::from(a) * f64::from(b));
    }
    sums.into()
}
