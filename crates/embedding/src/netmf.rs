//! The matrix that DeepWalk implicitly factorises, factorised outright (Qiu et al. 2018, *NetMF*).
//!
//! With P the walk's transition matrix and T the window,
//!
//! ```text
//! M_ug = ln max(1, (mean over r = 1..T of P^r(u, g)) / (shift * share of the volume in g)).
//! ```
//!
//! In NetMF each column g is a node. That is quadratic, so on a large graph a column here is a group
//! of nodes from one community. Columns are exact and come from sparse products, and the clipping
//! leaves M sparse. The embedding is U sqrt(S) of its randomised SVD (Halko, Martinsson and Tropp
//! 2011). Direction is ignored.

use ndarray::{Array2, s};
use rayon::prelude::*;
use tne_context::{Progress, Result, checkpoint};
use tne_graph::Graph;
use tne_numeric::{Auto, LANES, Ragged, Rows, Seed, Sparse, check, dense};
use tne_topics::Louvain;

/// The multiplications that the columns may cost for each node, unless that leaves too few.
const WORK_PER_NODE: usize = 2_000_000;
const ENOUGH_COLUMNS: usize = 2048;
/// The cells of M that are computed, and the entries that are kept.
const MAX_CELLS: usize = 500_000_000;
const MAX_ENTRIES: usize = 64_000_000;
/// Columns that are computed together.
const BLOCK: usize = 2 * LANES;
const POWER_ITERATIONS: usize = 2;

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

    /// The embedding. Columns past the number of nodes are zero.
    pub fn embed(&self, graph: &Graph, seed: Seed) -> Result<Array2<f32>> {
        self.check()?;
        let (graph, seed) = (graph.undirected(), seed.derive("netmf"));
        let (nodes, arcs) = (graph.node_count(), graph.arc_count().max(1));
        let window = self.window.or((80 * nodes / arcs).clamp(5, 30));
        let affordable = (WORK_PER_NODE * nodes / (window * arcs))
            .max(ENOUGH_COLUMNS)
            .min(MAX_CELLS / nodes)
            .max(2 * self.dim);
        let groups = groups(&graph, self.columns.or(affordable), seed)?;
        let own = factorise(self.transposed_matrix(&graph, &groups, window)?, nodes, self.dim, seed)?;
        let mut vectors = Array2::zeros((nodes, self.dim));
        vectors.slice_mut(s![.., ..own.dim()]).assign(&own.view());
        Ok(vectors)
    }

    /// M', with a row for each group.
    fn transposed_matrix(&self, graph: &Graph, groups: &Ragged<u32>, window: usize) -> Result<Sparse> {
        let progress = Progress::start("NetMF", groups.len() * window);
        let (step, nodes) = (graph.normalised_adjacency(1.0, 0.0), graph.node_count());
        let scale =
            graph.nodes().map(|node| graph.strength(node)).sum::<f64>() / (self.shift * window as f64);
        let block = |groups: &[&[u32]]| {
            // Horner's rule: P(x + P(x + ...)), where x marks the groups.
            let (mut sum, mut next) = (Rows::zeros(nodes, groups.len()), Rows::zeros(nodes, groups.len()));
            let volume = |members: &&[u32]| members.iter().map(|&node| graph.strength(node)).sum::<f64>();
            let marks: Vec<f32> =
                groups.iter().map(|members| (scale / volume(members)).min(1e30) as f32).collect();
            for _ in 0..window {
                for (column, members) in groups.iter().enumerate() {
                    members.iter().for_each(|&node| sum.values_mut(node as usize)[column] += marks[column]);
                }
                step.multiply_add(1.0, &sum, 0.0, &mut next);
                std::mem::swap(&mut sum, &mut next);
                progress.advance(groups.len())?;
            }
            let mut columns = vec![Vec::new(); groups.len()];
            for node in 0..nodes {
                let above = sum.values(node).iter().zip(&mut columns).filter(|&(&ratio, _)| ratio > 1.0);
                above.for_each(|(ratio, column)| column.push((node as u32, ratio.ln())));
            }
            Ok(columns)
        };
        let most = MAX_ENTRIES / groups.len();
        let largest = |mut column: Vec<(u32, f32)>| {
            if column.len() > most {
                column.select_nth_unstable_by(most, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
                column.truncate(most);
                column.sort_unstable_by_key(|&(node, _)| node);
            }
            column
        };
        // Each block in flight has two tables, so a large graph gets few at a time.
        let (groups, wave) = (groups.iter().collect::<Vec<_>>(), BLOCK * (2_000_000 / nodes).clamp(1, 64));
        let mut columns = Ragged::default();
        for wave in groups.chunks(wave) {
            let kept = |groups| block(groups).map(|columns| columns.into_iter().map(largest).collect());
            let blocks: Vec<Vec<_>> = wave.par_chunks(BLOCK).map(kept).collect::<Result<_>>()?;
            blocks.into_iter().flatten().for_each(|column| columns.push(column));
        }
        Ok(Sparse(columns))
    }
}

/// At most `count` groups of about one size, cut from the nodes in order of community.
fn groups(graph: &Graph, count: usize, seed: Seed) -> Result<Ragged<u32>> {
    let mut order: Vec<u32> = graph.nodes().collect();
    if count < order.len() {
        let partition = |resolution| Louvain { resolution }.partition(graph, seed);
        let (coarse, fine) = rayon::join(|| partition(1.0), || partition(16.0));
        let (coarse, fine) = (coarse?, fine?);
        order.sort_by_key(|&node| (coarse[node as usize], fine[node as usize]));
    }
    let (nodes, count) = (order.len(), count.min(order.len()));
    Ok(Ragged::from_lengths(
        (0..count).map(|group| (group + 1) * nodes / count - group * nodes / count),
        order,
    ))
}

/// U sqrt(S) of the matrix with `rows` rows whose transpose is given, after centring its columns.
fn factorise(transposed: Sparse, rows: usize, dim: usize, seed: Seed) -> Result<Rows> {
    let (matrix, columns) = (transposed.transposed(rows), transposed.size());
    let mut basis = Rows::uniform(columns, (dim + 8).next_multiple_of(LANES).min(columns), 1.0, seed);
    let image = |basis: &Rows| {
        let mut image = matrix.times(basis);
        dense::centre(image.view_mut());
        image
    };
    for _ in 0..POWER_ITERATIONS {
        checkpoint()?;
        // Two products square the spread of the singular values, which takes two passes to undo.
        basis = dense::orthonormalised(&dense::orthonormalised(&transposed.times(&image(&basis))));
    }
    let image = image(&basis);
    drop((matrix, transposed));
    let (squares, axes) = dense::eigen(&dense::inner(&image, &image));
    let scales =
        squares.mapv(|square| if square > 1e-8 * squares[0].max(1e-12) { square.powf(-0.25) } else { 0.0 });
    Ok(dense::transform(&image, (axes * scales).slice(s![.., ..dim.min(image.dim())])))
}
