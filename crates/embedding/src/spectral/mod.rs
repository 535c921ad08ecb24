//! Laplacian eigenmaps with unit rows (Belkin and Niyogi 2003; Ng, Jordan and Weiss 2002).
//!
//! The normalised Laplacian is I - S with S = D^-1/2 A D^-1/2, so its smallest eigenvalues are S's
//! largest.

mod filter;
mod inverse;

use ndarray::{Array2, s};
use tne_context::{Error, Result};
use tne_graph::Graph;
use tne_numeric::{LANES, Rows, Seed, check, dense};

use self::filter::Subspace;
use self::inverse::Factor;
use crate::arranged::Arranged;

/// The largest |Sx - theta x| of a solution. An eigenvalue's error is about its square over the gap.
const TOLERANCE: f64 = 1e-4;
/// Near zero the gaps shrink with the eigenvalues, so there it is this share of the eigenvalue.
const RELATIVE_TOLERANCE: f64 = 0.1;
/// Below this eigenvalue, single precision is slow or not enough.
const TINY: f64 = 1e-4;
/// With more nodes, it pays to put neighbours close in memory first.
const CACHED_NODES: usize = 20_000;
const MAX_ITERATIONS: usize = 200;

/// Eigenvalues from the smallest up, and their eigenvectors as columns.
pub type Eigenpairs = (Vec<f64>, Array2<f32>);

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
pub fn laplacian_eigenpairs(graph: &Graph, count: usize, seed: Seed) -> Result<Eigenpairs> {
    solve(graph, count, seed)?.map_err(|(values, _)| {
        Error::unsuitable(format!(
            "the eigenvectors don't converge: the smallest eigenvalues, near {:.0e}, lie too close together, as when \
             parts of a graph are barely joined; use another method",
            values[0].abs()
        ))
    })
}

/// The same, or the nearest approach to them.
pub(crate) fn solve(graph: &Graph, count: usize, seed: Seed) -> Result<Result<Eigenpairs, Eigenpairs>> {
    let (matrix, nodes) = (graph.normalised_adjacency(0.5, 0.5), graph.node_count());
    let block = (count + 1 + (count / 5).max(8)).next_multiple_of(LANES);
    if nodes <= 3 * block {
        let mut full = Array2::zeros((nodes, nodes));
        (0..nodes).for_each(|i| matrix.0[i].iter().for_each(|&(j, x)| full[(i, j as usize)] = x.into()));
        let (values, vectors) = dense::eigen(&full);
        let values = values.slice(s![1..=count]).iter().map(|value| 1.0 - value).collect();
        return Ok(Ok((values, vectors.slice(s![.., 1..=count]).mapv(|x| x as f32))));
    }
    let seed = seed.derive("spectral");
    let arranged = (nodes > CACHED_NODES).then(|| Arranged::new(graph, seed)).transpose()?;
    let matrix = match &arranged {
        Some(arranged) => arranged.renumbered(&matrix),
        None => matrix,
    };
    let pairs = |subspace: &Subspace| {
        let (values, vectors) = subspace.pairs(count);
        let Some(Arranged { places, .. }) = &arranged else { return (values, vectors) };
        (values, dense::select_rows(vectors.view(), places.iter().copied()))
    };
    let mut subspace = Subspace::new(&matrix, Rows::uniform(nodes, block, 1.0, seed));
    let mut may_factorise = true;
    for _ in 0..MAX_ITERATIONS {
        subspace.refine(count + 1)?;
        let is_solved =
            |j: usize| subspace.residuals[j] < TOLERANCE.min(RELATIVE_TOLERANCE * (1.0 - subspace.values[j]));
        if (1..=count).all(is_solved) {
            return Ok(Ok(pairs(&subspace)));
        }
        if 1.0 - subspace.values[1] < TINY
            && std::mem::take(&mut may_factorise)
            && let Some(factor) = Factor::new(graph)?
            && let Some(pairs) = factor.eigenpairs(count, seed)?
        {
            return Ok(Ok(pairs));
        }
    }
    Ok(Err(pairs(&subspace)))
}
