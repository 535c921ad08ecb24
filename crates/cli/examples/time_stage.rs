//! Times one stage through the library, for `scripts/peers`: `time_stage STAGE GRAPH [OUTPUT] [KEY=VALUE]...`.
//! It prints the seconds and a measure of the result as JSON.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use ndarray::Array2;
use serde_json::json;
use tne_embedding::{Embedding, laplacian_eigenpairs};
use tne_evaluation::logistic::OneVsRest;
use tne_io::{read, write};
use tne_numeric::Seed;
use tne_pipeline::settings::assignment;
use tne_pipeline::{Context, DataSpec, Recipe, Settings};
use tne_topics::modularity;

const SEEDS: u64 = 10;

/// The result of `work`, and the least time of as many runs as fit in two seconds.
fn timed<T>(mut work: impl FnMut() -> Result<T>) -> Result<(T, f64)> {
    let (first, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work()?);
        least = least.min(start.elapsed().as_secs_f64());
        if first.elapsed().as_secs() >= 2 {
            return Ok((result, least));
        }
    }
}

fn main() -> Result<()> {
    // The library's calls run on their own threads, between which work passes far faster.
    Context::default().run(time_stage)
}

fn time_stage() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [stage, graph, file, settings @ ..] = &arguments[..] else {
        bail!("usage: time_stage STAGE GRAPH FILE [KEY=VALUE]...")
    };
    let settings: Settings =
        settings.iter().map(|text| assignment(text).map_err(anyhow::Error::msg)).collect::<Result<_>>()?;
    let (recipe, data, seed) =
        (Recipe::from_settings(&settings)?, DataSpec::named(graph).load()?, Seed::new(0));
    let walks = recipe.method.skip_gram().map(|own| own.walks.clone()).unwrap_or_default();
    let corpus = || walks.corpus(&data.graph, 0);
    let (measure, seconds) = match (stage.as_str(), &recipe.topics) {
        ("load", _) => timed(|| Ok(json!(DataSpec::named(graph).load()?.graph.edge_count())))?,
        ("walks", _) => {
            timed(|| Ok(json!(corpus()?.blocks().map(|block| block.items().len()).sum::<usize>())))?
        }
        ("topics", Some(own)) => {
            // Drawing the walks is timed too, and is a small part.
            let (topics, seconds) = timed(|| Ok(own.model.run(&data.graph, &corpus, seed)?))?;
            let mut shares = Array2::zeros((topics.node_count(), topics.count()));
            (0..topics.node_count()).for_each(|node| {
                topics.memberships(node).into_iter().for_each(|(k, share)| shares[(node, k as usize)] = share)
            });
            write::embedding::write(&Embedding::new(data.graph.names().clone(), shares)?, Path::new(file))?;
            (json!(modularity(&data.graph, &topics.partition())), seconds)
        }
        ("communities", Some(own)) => {
            // Both depend on the seed, so both are means.
            let start = Instant::now();
            let found: Vec<_> = (0..SEEDS)
                .map(|seed| own.model.run(&data.graph, &corpus, Seed::new(seed)))
                .collect::<Result<_, _>>()?;
            let seconds = start.elapsed().as_secs_f64();
            let total: f64 = found.iter().map(|topics| modularity(&data.graph, &topics.partition())).sum();
            (json!(total / SEEDS as f64), seconds / SEEDS as f64)
        }
        ("eigenvalues", _) => {
            let largest = data.graph.largest_component();
            timed(|| Ok(json!(laplacian_eigenpairs(&largest, recipe.method.dim(), seed)?.0)))?
        }
        ("classifier", _) => {
            let (embedding, labels) = (read::embedding(Path::new(file))?, data.required_labels()?);
            let x = embedding.vectors().slice_move(ndarray::s![..;2, ..]).to_owned();
            let y = Array2::from_shape_fn((x.nrows(), labels.classes.len()), |(row, label)| {
                labels.sets[2 * row].contains(&(label as u32))
            });
            let classifier = OneVsRest { c: 1.0.into(), ..OneVsRest::default() };
            timed(|| Ok(json!(classifier.train(x.view(), y.view())?.intercepts.len())))?
        }
        _ => bail!("the stages are load, walks, topics, communities, eigenvalues and classifier"),
    };
    println!("{}", json!({ "seconds": seconds, "measure": measure }));
    Ok(())
}
