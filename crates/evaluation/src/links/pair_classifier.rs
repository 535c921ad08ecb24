//! A classifier that tells held-out edges from *random* non-edges, by degrees, shared neighbours and
//! the vectors' similarity. It gives the AUC of `combined`. The [`Ranker`](super::Ranker) knows only
//! the top of each node's list, and like it this learns on an inner split.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use tne_context::Result;
use tne_graph::Graph;

use super::{Pair, Split, odds};
use crate::logistic::{Classifier, OneVsRest};

const MEASURES: usize = 14;
/// The neighbours of a node that a measure looks at, at most.
const MAX_NEIGHBOURS: usize = 32;

/// A fitted classifier of pairs.
pub struct PairClassifier {
    means: Array1<f32>,
    spreads: Array1<f32>,
    classifier: Classifier,
}

/// A graph with its embedding.
struct Measurer<'a> {
    graph: &'a Graph,
    vectors: ArrayView2<'a, f32>,
    /// The length of each vector.
    lengths: Vec<f32>,
    /// For each node, the mean of its neighbours' log degrees.
    company: Vec<f32>,
}

/// At most [`MAX_NEIGHBOURS`] neighbours, evenly spread.
fn some_neighbours(graph: &Graph, node: u32) -> impl ExactSizeIterator<Item = u32> {
    graph.neighbours(node).iter().copied().step_by(graph.degree(node).div_ceil(MAX_NEIGHBOURS).max(1))
}

impl<'a> Measurer<'a> {
    fn new(graph: &'a Graph, vectors: ArrayView2<'a, f32>) -> Self {
        let company = |node| {
            graph.neighbours(node).iter().map(|&v| (graph.degree(v) as f32).ln()).sum::<f32>()
                / graph.degree(node).max(1) as f32
        };
        let lengths = vectors.rows().into_iter().map(|row| row.dot(&row).sqrt().max(1e-15)).collect();
        Self { graph, vectors, lengths, company: graph.nodes().map(company).collect() }
    }

    fn cosine(&self, u: u32, v: u32) -> f32 {
        let (u, v) = (u as usize, v as usize);
        self.vectors.row(u).dot(&self.vectors.row(v)) / (self.lengths[u] * self.lengths[v])
    }

    fn measure(&self, (a, b): Pair) -> [f32; MEASURES] {
        let graph = self.graph;
        let rank = |node: u32| (graph.degree(node), self.company[node as usize]);
        let (u, v) = if rank(a) <= rank(b) { (a, b) } else { (b, a) };
        let degree = |node: u32| graph.degree(node) as f32;
        let (shared, allocation) =
            graph.common_neighbours(u, v).fold((0.0, 0.0), |(n, sum), x| (n + 1.0, sum + 1.0 / degree(x)));
        let via =
            |x: u32| graph.common_neighbours(x, v).map(|y| 1.0 / (degree(x) * degree(y)).sqrt()).sum::<f32>();
        let three_steps = some_neighbours(graph, u).map(via).sum::<f32>() * degree(u)
            / some_neighbours(graph, u).len().max(1) as f32;
        let nearest =
            |of: u32, to: u32| some_neighbours(graph, of).map(|x| self.cosine(x, to)).fold(0.0, f32::max);
        let cosine = self.cosine(u, v);
        [
            degree(u).ln_1p(),
            degree(v).ln_1p(),
            1.0 / (1.0 + degree(u)),
            1.0 / (1.0 + degree(v)),
            self.company[u as usize],
            self.company[v as usize],
            f32::ln_1p(shared),
            (10.0f32 * allocation).ln_1p(),
            shared / degree(u).max(1.0),
            (10.0 * three_steps).ln_1p(),
            cosine,
            cosine.max(0.0).sqrt(),
            nearest(u, v),
            nearest(v, u),
        ]
    }

    fn measures(&self, pairs: &[Pair]) -> Array2<f32> {
        pairs.par_iter().map(|&pair| self.measure(pair)).collect::<Vec<_>>().into()
    }
}

/// The standardised measures, and their products in pairs, which are penalised more.
fn features(measures: Array2<f32>, means: ArrayView1<f32>, spreads: ArrayView1<f32>) -> Array2<f32> {
    let standard = (measures - means) / spreads;
    let products: Vec<_> = (0..MEASURES).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
    Array2::from_shape_fn((standard.nrows(), MEASURES + products.len()), |(row, column)| {
        match column.checked_sub(MEASURES) {
            None => standard[(row, column)],
            Some(product) => {
                0.2 * standard[(row, products[product].0)] * standard[(row, products[product].1)]
            }
        }
    })
}

impl PairClassifier {
    /// Learns from the held-out pairs of a [`Split::inner`], whose graph `vectors` embed. Direction is ignored.
    pub fn fit(inner: &Split, vectors: ArrayView2<f32>, classifier: &OneVsRest) -> Result<Self> {
        let (pairs, is_edge) = inner.test.sample();
        let measures = Measurer::new(&inner.graph.undirected(), vectors.view()).measures(&pairs);
        let means = measures.mean_axis(Axis(0)).expect("a split holds out an edge");
        let spreads = measures.std_axis(Axis(0), 0.0).mapv(|spread| spread.max(0.05));
        let classifier =
            classifier.train(features(measures, means.view(), spreads.view()).view(), is_edge.view())?;
        Ok(Self { means, spreads, classifier })
    }

    /// The log-odds that each of `pairs` is a missing edge of `graph`, against even odds.
    pub fn odds(&self, graph: &Graph, vectors: ArrayView2<f32>, pairs: &[Pair]) -> Vec<f32> {
        let graph = graph.undirected();
        let scene = Measurer::new(&graph, vectors.view());
        odds(&self.classifier, pairs, |pairs| {
            features(scene.measures(pairs), self.means.view(), self.spreads.view())
        })
    }
}
