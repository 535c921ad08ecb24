//! An embedding in the plane.

use ndarray::{ArrayView2, s};
use strum::{EnumString, IntoStaticStr, VariantArray};
use tne_context::{Context, Result};
use tne_embedding::Embedding;
use tne_geometry::tsne;
use tne_numeric::{Rows, Seed, svd};

use super::Effort;
use super::similar::search_memory;
use crate::settings::Choice;

/// The most rows that the principal axes are learnt from.
const MAX_SAMPLE: usize = 10_000;
const POWER_ITERATIONS: usize = 6;

/// How vectors become points.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Projection {
    /// t-SNE, which keeps each node's nearest vectors near. Distances between clusters mean little.
    #[default]
    Tsne,
    /// The first two principal axes, which keep the overall shape and let clusters overlap.
    Pca,
}

impl Choice for Projection {}

/// A point in the plane for each row of `embedding`. Vectors of one or two numbers are only turned.
pub fn map(embedding: &Embedding, projection: Projection, context: &Context) -> Result<Vec<[f32; 2]>> {
    context.admit("the map", search_memory(embedding, tsne::NEIGHBOURS))?;
    context.run(|| {
        let plane = principal_plane(embedding.vectors())?;
        if projection == Projection::Pca || embedding.vectors().ncols() <= 2 {
            return Ok(plane);
        }
        tsne::layout(
            &embedding.all_nearest(tsne::NEIGHBOURS, Effort::Quick)?,
            &plane,
            Seed::new(context.seed),
        )
    })
}

fn principal_plane(vectors: ArrayView2<f32>) -> Result<Vec<[f32; 2]>> {
    // The iteration takes fourth powers, which single precision holds only for numbers near 1.
    let largest = vectors.fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
    let mut all = Rows::from_array(vectors);
    all.view_mut().par_mapv_inplace(|x| x / largest);
    let sample = Rows::from_array(all.view().slice(s![..;all.count().div_ceil(MAX_SAMPLE), ..]));
    let plane = svd::Axes::of(&sample, 2, 1.0, POWER_ITERATIONS, Seed::new(0))?.project(&all);
    Ok(plane.view().rows().into_iter().map(|row| [row[0] * largest, row[1] * largest]).collect())
}
