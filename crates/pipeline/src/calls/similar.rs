//! The nodes whose vectors are nearest.

use tne_context::{Context, Message, Result, Wanted, note};
use tne_embedding::Embedding;
use tne_graph::DisplayNames;
use tne_numeric::Ragged;

pub use tne_geometry::nearest::{Effort, Neighbour};

/// The `count` other nodes with the highest cosine similarity to `node`, the nearest first.
pub fn similar<'a>(embedding: &'a Embedding, node: &str, count: usize) -> Result<Vec<(&'a str, f32)>> {
    let nearest = embedding.nearest(DisplayNames::none(embedding.names()).find(node)?, count)?;
    Ok(nearest.iter().map(|own| (embedding.names()[own.node as usize].as_str(), own.cosine)).collect())
}

/// The same for every node, by row. A node whose vector is all zeros has none.
pub fn all_similar(
    embedding: &Embedding,
    count: usize,
    effort: Effort,
    context: &Context,
) -> Result<Ragged<Neighbour>> {
    let nodes = embedding.names().len();
    context.admit("the nearest vectors", search_memory(embedding, count.min(nodes)))?;
    context.run(|| {
        if !effort.is_exact(nodes, nodes) {
            let remark = Message::from("with this many nodes, the search misses some neighbours");
            note(remark.advise("exact", Wanted::On, "to compare every pair"));
        }
        embedding.all_nearest(count, effort)
    })
}

/// An estimate of the bytes that finding `count` neighbours for each node takes.
pub(super) fn search_memory(embedding: &Embedding, count: usize) -> u64 {
    let (nodes, dim) = embedding.vectors().dim();
    nodes as u64 * (4 * dim + 48 * count + 200) as u64
}
