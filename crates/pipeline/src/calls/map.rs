use ndarray::s;
use tne_context::{Context, Error, Result, suggest};
use tne_embedding::Embedding;
use tne_graph::Names;
use tne_numeric::dense;

/// The most rows that the axes of a map are learnt from.
const MAX_SAMPLE: usize = 20_000;

/// A point in the plane for each node: its vector on the first two principal axes.
pub fn map(embedding: &Embedding, context: &Context) -> Result<Vec<[f32; 2]>> {
    let vectors = embedding.vectors();
    context.admit("the map", 8 * vectors.len() as u64)?;
    context.run(|| {
        let sample = vectors.slice(s![..;vectors.nrows().div_ceil(MAX_SAMPLE), ..]);
        let plane = dense::on_principal_axes(vectors, sample, 2);
        Ok(plane.rows().into_iter().map(|row| [row[0], row.get(1).copied().unwrap_or(0.0)]).collect())
    })
}

/// The number of the node `name`.
pub fn find_node(names: &Names, name: &str) -> Result<u32> {
    names.find(name).ok_or_else(|| {
        Error::unsuitable(format!(
            "there is no node `{name}`; {}",
            suggest(name, names.iter().map(String::as_str))
        ))
    })
}

/// The `count` other nodes with the highest cosine similarity to `node`, the nearest first.
pub fn similar<'a>(embedding: &'a Embedding, node: &str, count: usize) -> Result<Vec<(&'a str, f32)>> {
    let nearest = embedding.nearest(find_node(embedding.names(), node)?, count)?;
    Ok(nearest
        .into_iter()
        .map(|(other, cosine)| (embedding.names()[other as usize].as_str(), cosine))
        .collect())
}
