//! A node's role, from measures that cost a few passes over the edges.

use ndarray::ArrayViewMut2;
use rayon::prelude::*;
use tne_context::{Result, checkpoint};
use tne_graph::Graph;

pub(super) const MEASURES: usize = 16;
/// The centres, in standard deviations, of the bands that let a linear classifier pick out a middling degree.
const BANDS: [f32; 5] = [0.0, -0.75, 0.75, -1.5, 1.5];
/// A measure that varies less than this is no reason to tell nodes apart.
const LEAST_SPREAD: f64 = 0.1;

/// Writes the first measures of each node, standardised, as rows of about this `length`.
pub(super) fn write(graph: &Graph, undirected: &Graph, length: f32, out: ArrayViewMut2<f32>) -> Result<()> {
    if out.is_empty() {
        return Ok(());
    }
    let each = |measure: &(dyn Fn(u32) -> f32 + Sync)| {
        graph.nodes().into_par_iter().with_min_len(1024).map(measure).collect::<Vec<f32>>()
    };
    let around = |values: &[f32]| {
        each(&|node| undirected.neighbours(node).iter().map(|&other| values[other as usize]).sum())
    };
    let degrees = each(&|node| undirected.degree(node) as f32);
    let mean_around = |values: &[f32]| {
        let sums = around(values);
        each(&|node| sums[node as usize] / degrees[node as usize].max(1.0))
    };
    let logs = |values: &[f32]| each(&|node| values[node as usize].ln_1p());

    let degree = logs(&degrees);
    let triangles = logs(&undirected.triangles()?.into_iter().map(|count| count as f32).collect::<Vec<_>>());
    let reach = logs(&around(&degrees));
    // One step of PageRank.
    let rank = logs(&around(&each(&|node| degrees[node as usize].max(1.0).recip())));
    checkpoint()?;
    let company = mean_around(&degree);
    let mean_weight =
        undirected.nodes().map(|node| undirected.strength(node)).sum::<f64>() / undirected.arc_count() as f64;
    let mut incoming = vec![0.0; graph.node_count()];
    graph.edges().filter(|_| graph.is_directed()).for_each(|(_, target, _)| incoming[target as usize] += 1.0);
    let (first, second) = match graph.is_directed() {
        true => (logs(&incoming), logs(&each(&|node| graph.degree(node) as f32))),
        false => (mean_around(&company), mean_around(&reach)),
    };
    let clustering = each(&|node| triangles[node as usize] - 2.0 * degree[node as usize]);
    let strength = logs(&each(&|node| (undirected.strength(node) / mean_weight) as f32));
    let measures = [
        degree,
        triangles.clone(),
        rank.clone(),
        first,
        second,
        company,
        reach,
        strength,
        clustering,
        mean_around(&triangles),
        mean_around(&rank),
    ];
    checkpoint()?;

    let mut columns: Vec<Vec<f32>> = measures.into_par_iter().map(standardised).collect();
    let band = |centre: f32| {
        standardised(columns[0].iter().map(|degree| (-2.0 * (degree - centre).powi(2)).exp()).collect())
    };
    columns.extend(BANDS.into_par_iter().map(band).collect::<Vec<_>>());
    let factor = length / (out.ncols() as f32).sqrt();
    ndarray::Zip::indexed(out).par_for_each(|(node, column), out| *out = factor * columns[column][node]);
    Ok(())
}

/// Outliers are cut off, so that a hub's role doesn't outweigh the rest of its vector.
fn standardised(mut values: Vec<f32>) -> Vec<f32> {
    let count = values.len() as f64;
    let mean = values.iter().map(|&value| f64::from(value)).sum::<f64>() / count;
    let spread = (values.iter().map(|&value| (f64::from(value) - mean).powi(2)).sum::<f64>() / count)
        .sqrt()
        .max(LEAST_SPREAD);
    values
        .iter_mut()
        .for_each(|value| *value = ((f64::from(*value) - mean) / spread).clamp(-5.0, 5.0) as f32);
    values
}
