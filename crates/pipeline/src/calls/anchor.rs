//! Embedding a graph that has changed, in the coordinates of its earlier vectors.

use tne_context::{Context, Error, Result, inform};
use tne_embedding::{Anchor, Embedding};
use tne_graph::Graph;

pub use tne_embedding::Anchored;

use super::embed;
use crate::Recipe;

/// Embeds `graph` afresh, in the coordinates of `old`, whose size `recipe` must have.
pub fn align(graph: &Graph, old: &Embedding, recipe: &Recipe, context: &Context) -> Result<Anchored> {
    let anchor = Anchor::new(old, graph)?;
    let fresh = embed(graph, recipe, context)?;
    let (own, wanted) = (fresh.vectors().ncols(), old.vectors().ncols());
    if own != wanted {
        return Err(Error::unsuitable(format!(
            "the old vectors have {wanted} dimensions and the new ones {own}; use the method and size that made the old"
        )));
    }
    context.run(|| anchor.align(fresh.vectors()).inspect(|placed| tell_of(placed, graph)))
}

/// Keeps every vector of `old` bit for bit, and places the other nodes of `graph` with the help of `recipe`.
pub fn extend(graph: &Graph, old: &Embedding, recipe: &Recipe, context: &Context) -> Result<Anchored> {
    let anchor = Anchor::new(old, graph)?;
    let fresh = embed(graph, recipe, context)?;
    context.run(|| anchor.extend(fresh.vectors()).inspect(|placed| tell_of(placed, graph)))
}

fn tell_of(Anchored { shared, fit, .. }: &Anchored, graph: &Graph) {
    let new = graph.node_count() - shared;
    inform(format!(
        "{new} nodes are new; the other {shared} fit their old vectors with a mean cosine of {fit:.3}"
    ));
}
