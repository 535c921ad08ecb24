//! Embeds a graph that is built in memory, and scores the result. It needs no feature:
//! `cargo run --release -p tne-pipeline --no-default-features --example in_memory`.

use tne_pipeline::task::Classify;
use tne_pipeline::{Context, Graph, Labels, Measure, Recipe, Result, embed, evaluate_labels};

fn main() -> Result<()> {
    // Two rings of 50 nodes, in which each node has an edge to the next three.
    let next = |node: u32, step: u32| node / 50 * 50 + (node + step) % 50;
    let (sources, targets): (Vec<u32>, Vec<u32>) =
        (0..100).flat_map(|node| (1..=3).map(move |step| (node, next(node, step)))).unzip();
    let graph = Graph::from_arrays(100, &sources, &targets, None, false)?;
    let rings: Labels = (0..100).map(|node| (node.to_string(), format!("ring {}", node / 50))).collect();

    let context = Context::seeded(0);
    let embedding = embed(&graph, &Recipe::default(), &context)?;
    let scores = evaluate_labels(&embedding, &rings.join(graph.names())?, &Classify::default(), &context)?;
    for (metric, mean) in Measure::means(&scores) {
        println!("{}: {mean:.3}", metric.title());
    }
    Ok(())
}
