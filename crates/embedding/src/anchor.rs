//! Fresh vectors in the coordinates of earlier ones, so that what was trained on those still works.
//!
//! The nodes that both have give the rotation, scale and shift that fit best (Schönemann 1966).

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis};
use tne_context::{Error, Result};
use tne_graph::{Graph, Names, Sides};
use tne_numeric::{Rows, dense};

use crate::Embedding;

/// The rounds in which new nodes take over their neighbours' misfit.
const ROUNDS: usize = 3;

/// An earlier embedding, matched with the nodes of a graph.
pub struct Anchor<'a> {
    old: &'a Embedding,
    graph: &'a Graph,
    /// The shared nodes' numbers in the graph, and their rows in the old embedding.
    nodes: Vec<usize>,
    rows: Vec<usize>,
}

/// Vectors in the old coordinates.
#[derive(Debug, Clone, PartialEq)]
pub struct Anchored {
    /// The vectors.
    pub embedding: Embedding,
    /// The number of the graph's nodes that had old vectors.
    pub shared: usize,
    /// The mean cosine between those nodes' old vectors and their fresh ones, once rotated.
    pub fit: f64,
}

impl<'a> Anchor<'a> {
    /// Fails if too few nodes are shared to fix a rotation: as many as there are dimensions, or half of the graph's.
    pub fn new(old: &'a Embedding, graph: &'a Graph) -> Result<Self> {
        let row = |node: usize| Some((node, old.names().find(&graph.names()[node])? as usize));
        let (nodes, rows): (Vec<usize>, Vec<usize>) = (0..graph.node_count()).filter_map(row).unzip();
        let needed = old.vectors().ncols().min(graph.node_count().div_ceil(2)).max(3);
        if nodes.len() < needed {
            return Err(Error::unsuitable(format!(
                "the graph shares {} nodes with the old vectors, and at least {needed} are needed",
                nodes.len()
            )));
        }
        Ok(Self { old, graph, nodes, rows })
    }

    /// Every node's `fresh` vector, rotated.
    pub fn align(&self, fresh: ArrayView2<f32>) -> Result<Anchored> {
        let (vectors, fit) = self.rotated(fresh);
        Ok(Anchored {
            embedding: Embedding::new(self.graph.names().clone(), vectors)?,
            shared: self.nodes.len(),
            fit,
        })
    }

    /// Every old vector as it is, and the new nodes' rotated `fresh` ones. What the rotation misses of
    /// its neighbours is added to a new node, so the old vectors may be from any method and of any size.
    pub fn extend(&self, fresh: ArrayView2<f32>) -> Result<Anchored> {
        let (mut vectors, fit) = self.rotated(fresh);
        let (graph, names, old) = (self.graph.undirected(), self.graph.names(), self.old.vectors());
        let mut misfit = Array2::zeros(vectors.dim());
        for (&node, &row) in self.nodes.iter().zip(&self.rows) {
            misfit.row_mut(node).assign(&(&old.row(row) - &vectors.row(node)));
        }
        let new =
            graph.nodes().filter(|&node| self.nodes.binary_search(&(node as usize)).is_err()).collect_vec();
        for &node in std::iter::repeat_n(&new, ROUNDS).flatten() {
            let mut mean = ndarray::Array1::zeros(old.ncols());
            let strength = graph.strength(node) as f32;
            for (other, weight) in graph.arcs(node) {
                mean.scaled_add(weight / strength, &misfit.row(other as usize));
            }
            misfit.row_mut(node as usize).assign(&mean);
        }
        vectors += &misfit;
        let added = vectors.select(Axis(0), &new.iter().map(|&node| node as usize).collect_vec());
        let all = (0..old.nrows() as u32)
            .map(|row| (self.old.names(), row))
            .chain(new.iter().map(|&node| (names, node)));
        let sides = self.old.names().sides().map(|Sides { prefix, .. }| Sides {
            is_second: all.clone().map(|(names, node)| Names::is_second(names, node)).collect(),
            prefix: prefix.clone(),
        });
        let names = all.map(|(names, node)| names[node as usize].clone()).collect();
        let embedding = Embedding::from_rows(names, ndarray::concatenate![Axis(0), old, added], sides)?;
        Ok(Anchored { embedding, shared: self.nodes.len(), fit })
    }

    fn rotated(&self, fresh: ArrayView2<f32>) -> (Array2<f32>, f64) {
        let mut from = Rows::from_array(fresh.select(Axis(0), &self.nodes).view());
        let mut to = Rows::from_array(self.old.vectors().select(Axis(0), &self.rows).view());
        let (from_mean, to_mean) = (dense::centre(from.view_mut()), dense::centre(to.view_mut()));
        // With U S V' the product of the two, the rotation is U V'.
        let product = dense::inner(&from, &to);
        let (squares, axes) = dense::eigen(&product.t().dot(&product));
        let inverse =
            squares.mapv(|square| if square > 1e-12 * squares[0] { square.powf(-0.5) } else { 0.0 });
        let rotation = product.dot(&(&axes * &inverse)).dot(&axes.t());
        let size = |rows: &Rows| rows.view().iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
        let scale = size(&to) / size(&dense::transform(&from, rotation.view())).max(1e-30);
        let centred = Rows::from_array((&fresh - &from_mean).view());
        let vectors = dense::transform(&centred, (rotation * scale).view()).into_array() + &to_mean;
        let cosine = |(&node, &row): (&usize, &usize)| {
            let (new, old) = (vectors.row(node), self.old.vectors().index_axis_move(Axis(0), row));
            f64::from(new.dot(&old) / (new.dot(&new).sqrt() * old.dot(&old).sqrt()).max(1e-30))
        };
        let fit = self.nodes.iter().zip(&self.rows).map(cosine).sum::<f64>() / self.nodes.len() as f64;
        (vectors, fit)
    }
}
