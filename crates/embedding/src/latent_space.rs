//! The latent-space model (Hoff, Raftery and Handcock 2002), with beta fixed at 1:
//!
//! ```text
//! P(edge i-j) = p_ij = 1 / (1 + exp(|z_i - z_j|^2 + alpha)).
//! ```
//!
//! With y_ij = 1 for an edge, the log-likelihood's gradient is `2 * sum over j of
//! (p_ij - y_ij)(z_i - z_j)` for z_i, and the sum over pairs of `p_ij - y_ij` for alpha. Adam
//! follows it, with a weak Gaussian prior on the positions. Weights and direction are ignored.

use bytemuck::cast_slice;
use ndarray::Array2;
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_graph::Graph;
use tne_numeric::kernel::{add_scaled, dot};
use tne_numeric::{Rows, Seed, below, check, prefetch, vectorised};

use crate::spectral;

/// Up to this many nodes, every non-edge is in every gradient.
const MAX_EXACT: usize = 1000;
/// Above it a node draws this many others, and two more for each of its edges.
const MIN_DRAWS: usize = 24;
const NODES_PER_TASK: usize = 64;
const FIRST_STEP: f32 = 0.15;
/// A smaller component has no folds to get caught in.
const MIN_UNFOLDED: usize = 20;

/// The parameters of the latent-space model.
#[derive(Debug, Clone, PartialEq)]
pub struct LatentSpace {
    /// The dimension of the space.
    pub dim: usize,
    /// The number of gradient steps.
    pub iterations: usize,
    /// The precision of the prior on each coordinate.
    pub prior: f64,
}

impl Default for LatentSpace {
    fn default() -> Self {
        Self { dim: 16, iterations: 300, prior: 0.1 }
    }
}

/// A fitted model.
#[derive(Debug, Clone)]
pub struct LatentFit {
    /// A row for each node.
    pub positions: Array2<f32>,
    /// The offset in the edge probability.
    pub alpha: f32,
    /// The log-likelihood of all pairs, estimated from a sample on large graphs.
    pub log_likelihood: f64,
}

struct Gradient {
    positions: Rows,
    alpha: f64,
    log_likelihood: f64,
}

impl LatentSpace {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::dim("dim", self.dim)?;
        check::within("iterations", self.iterations, 1..=1_000_000)?;
        check::positive("prior", self.prior)
    }

    /// Fits the model.
    pub fn fit(&self, graph: &Graph, seed: Seed) -> Result<LatentFit> {
        self.check()?;
        let (graph, seed) = (graph.simple(), seed.derive("latent space"));
        let (mut positions, mut alpha) = (self.start(&graph, seed)?, 0.0);
        let mut moments = vec![Moments::default(); graph.node_count() * self.dim];
        let mut alpha_moments = Moments::default();
        let progress = Progress::start("latent space", self.iterations);
        for iteration in 0..self.iterations {
            progress.advance(1)?;
            let gradient = gradient::<false>(&graph, &positions, alpha, seed.derive(&iteration.to_string()));
            let step = FIRST_STEP * (1.0 - iteration as f32 / self.iterations as f32);
            alpha += step * alpha_moments.direction(gradient.alpha as f32);
            let rows = positions.par_rows_mut().zip(moments.par_chunks_mut(self.dim)).enumerate();
            rows.for_each(|(node, (row, moments))| {
                let cells =
                    bytemuck::cast_slice_mut::<_, f32>(row).iter_mut().zip(gradient.positions.values(node));
                for ((z, slope), moments) in cells.zip(moments) {
                    *z += step * moments.direction(slope - self.prior as f32 * *z);
                }
            });
        }
        let log_likelihood = gradient::<true>(&graph, &positions, alpha, seed).log_likelihood;
        Ok(LatentFit { positions: positions.into_array(), alpha, log_likelihood })
    }

    /// Each component starts at a place of its own, and around that at its Laplacian eigenvectors,
    /// which avoids folded local optima.
    fn start(&self, graph: &Graph, seed: Seed) -> Result<Rows> {
        let mut start = Rows::uniform(graph.node_count(), self.dim, 0.1, seed.derive("start"));
        let components = graph.components();
        let reach = 2.0 * (components.len() as f32).powf(1.0 / self.dim as f32);
        let places = Rows::uniform(components.len(), self.dim, reach, seed.derive("components"));
        for (index, nodes) in components.iter().enumerate() {
            for &node in nodes.iter().filter(|_| index > 0) {
                start
                    .values_mut(node as usize)
                    .iter_mut()
                    .zip(places.values(index))
                    .for_each(|(z, place)| *z += place);
            }
            if index == 0 || nodes.len() >= MIN_UNFOLDED {
                self.unfold(&graph.subgraph(nodes), nodes, &mut start, seed)?;
            }
        }
        Ok(start)
    }

    fn unfold(&self, component: &Graph, nodes: &[u32], start: &mut Rows, seed: Seed) -> Result<()> {
        // A start need not be exact.
        let (Ok((values, vectors)) | Err((values, vectors))) =
            spectral::solve(component, self.dim.min(nodes.len() - 1), seed)?;
        // This variance of a coordinate gives edges a length of about 1.
        let variance = (0.5 / values.iter().sum::<f64>().abs()).min(4.0);
        for ((row, column), &x) in vectors.indexed_iter() {
            let scale =
                (variance * component.strength(row as u32).recip() * component.arc_count() as f64).sqrt();
            start.values_mut(nodes[row] as usize)[column] += (x * scale as f32).clamp(-6.0, 6.0);
        }
        Ok(())
    }
}

/// Adam's running means of a gradient and of its square.
#[derive(Clone, Copy, Default)]
struct Moments(f32, f32);

impl Moments {
    fn direction(&mut self, gradient: f32) -> f32 {
        *self = Self(0.9 * self.0 + 0.1 * gradient, 0.99 * self.1 + 0.01 * gradient * gradient);
        self.0 / (self.1.sqrt() + 1e-8)
    }
}

/// The gradient of the log-likelihood, and its value if `VALUE`.
fn gradient<const VALUE: bool>(graph: &Graph, z: &Rows, alpha: f32, seed: Seed) -> Gradient {
    let (nodes, width) = (graph.node_count(), z.width());
    let mut positions = Rows::zeros(nodes, z.dim());
    let tasks = positions.lanes_mut().par_chunks_mut(width * NODES_PER_TASK).enumerate();
    let sums = tasks.map(|(task, rows)| {
        let (mut stream, mut others, mut sums) = (seed.stream(task), Vec::new(), (0.0, 0.0));
        for (i, out) in (task as u32 * NODES_PER_TASK as u32..).zip(rows.chunks_exact_mut(width)) {
            let (own, degree) = (z.row(i as usize), graph.degree(i));
            others.clear();
            others.extend(graph.neighbours(i));
            match nodes {
                ..=MAX_EXACT => others.extend(graph.nodes()),
                _ => others.extend((0..MIN_DRAWS + 2 * degree).map(|_| below(&mut stream, nodes) as u32)),
            }
            others.iter().for_each(|&j| prefetch(&z.row(j as usize)[0]));
            let (stands_for, mut total) = (nodes as f32 / (others.len() - degree) as f32, 0.0);
            vectorised!(simd => {
                let offset = dot(simd, own, own) + alpha;
                for (index, &j) in others.iter().enumerate() {
                    let other = z.row(j as usize);
                    let against = offset + dot(simd, other, other) - 2.0 * dot(simd, own, other);
                    // Past this, a non-edge adds less than rounding does.
                    if index >= degree && (against > 20.0 || j == i || graph.has_edge(i, j)) {
                        continue;
                    }
                    let (sign, weight) = if index < degree { (-1.0, 1.0) } else { (1.0, stands_for) };
                    let residual = weight * sign / (1.0 + (sign * against).exp());
                    add_scaled(simd, out, -2.0 * residual, other);
                    total += residual;
                    if VALUE {
                        sums.1 -= f64::from(weight) * f64::from(-sign * against).exp().ln_1p();
                    }
                }
                add_scaled(simd, out, 2.0 * total, own);
            });
            sums.0 += f64::from(total);
        }
        sums
    });
    // Each pair was met from both its ends.
    let sums: Vec<[f64; 2]> = sums.map(|(alpha, value)| [alpha / 2.0, value / 2.0]).collect();
    let total = |part: usize| cast_slice::<_, f64>(&sums).iter().skip(part).step_by(2).sum();
    Gradient { positions, alpha: total(0), log_likelihood: total(1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences_of_the_likelihood() {
        let graph = Graph::numbered(5, [(0, 1), (1, 2), (0, 2), (3, 4)]);
        let z = Rows::uniform(5, 3, 1.0, Seed::new(1));
        let likelihood = |z: &Array2<f64>, alpha: f64| -> f64 {
            let term = |(i, j): (usize, usize)| {
                let p = 1.0 / (1.0 + ((&z.row(i) - &z.row(j)).pow2().sum() + alpha).exp());
                if graph.has_edge(i as u32, j as u32) { p.ln() } else { (1.0 - p).ln() }
            };
            (0..5).flat_map(|i| (0..i).map(move |j| (i, j))).map(term).sum()
        };
        let (ours, wide) = (gradient::<true>(&graph, &z, -0.5, Seed::new(0)), z.view().mapv(f64::from));
        let here = likelihood(&wide, -0.5);
        assert!((ours.log_likelihood - here).abs() < 1e-4);
        assert!((ours.alpha - (likelihood(&wide, -0.5 + 1e-6) - here) / 1e-6).abs() < 1e-4);
        for (cell, &slope) in ours.positions.view().indexed_iter() {
            let mut moved = wide.clone();
            moved[cell] += 1e-6;
            assert!((f64::from(slope) - (likelihood(&moved, -0.5) - here) / 1e-6).abs() < 1e-4);
        }
    }
}
