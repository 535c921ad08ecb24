//! Each stage on a generated graph: `cargo bench`, or `cargo bench -- lda` for some.
#![allow(missing_docs, reason = "criterion's macros define undocumented functions")]

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use tne_embedding::{LatentSpace, NetMf, Rolx, SkipGram, Spectral};
use tne_evaluation::classify::Classify;
use tne_graph::generate::Planted;
use tne_graph::{Graph, Labels};
use tne_io::read::{self, Options, Source};
use tne_numeric::kernel::{Coefficients, combine};
use tne_numeric::{Rows, Seed, vectorised};
use tne_samplers::{Budget, DeepWalk, Node2vec, Sampler};
use tne_topics::{BigClam, Hmm, Lda, Louvain};

fn planted() -> (Graph, Labels) {
    Planted { nodes: 4000, edges: 30_000, communities: 20, ..Planted::default() }
        .generate(Seed::new(0))
        .unwrap()
}

/// A product that fits the first cache, as a measure of the core's peak. An element is one operation.
fn peak(criterion: &mut Criterion) {
    let (sources, mut out, factors) =
        (Rows::uniform(96, 64, 1.0, Seed::new(0)), Rows::zeros(32, 64), vec![0.5; 32 * 96]);
    let sources: Vec<_> = sources.iter().collect();
    criterion.benchmark_group("kernel").throughput(Throughput::Elements(2 * 32 * 96 * 64)).bench_function("peak", |bencher| {
        bencher.iter(|| vectorised!(simd => combine::<_, true>(simd, Coefficients::rows(&factors, 32, 96), &sources, out.lanes_mut(), 4)));
    });
}

fn on_walks(criterion: &mut Criterion) {
    let ((graph, _), seed) = (planted(), Seed::new(0));
    let mut group = criterion.benchmark_group("positions");
    group.throughput(Throughput::Elements(4000 * 160));
    for budget in [Budget { walks: 16, length: 10 }, Budget { walks: 2, length: 80 }] {
        let (uniform, length) = (Sampler::DeepWalk(DeepWalk::default()), budget.length);
        let biased = [(4.0, 1.0), (0.01, 100.0), (100.0, 0.01)]
            .map(|(p, q)| (format!("node2vec p={p} q={q}"), Sampler::Node2vec(Node2vec { p, q })));
        for (name, sampler) in [("deepwalk".into(), uniform.clone())].into_iter().chain(biased) {
            group.bench_function(format!("{name} length={length}"), |bencher| {
                bencher.iter(|| sampler.sample(&graph, &budget, seed))
            });
        }
        let corpus = uniform.sample(&graph, &budget, seed).unwrap();
        for dim in [16, 100, 128, 256] {
            let model = SkipGram { dim, epochs: 1, ..SkipGram::default() };
            group.bench_function(format!("skip-gram dim={dim} length={length}"), |bencher| {
                bencher.iter(|| model.train(&corpus, seed))
            });
        }
        for k in [2, 80, 1000] {
            let model = Lda { k, sweeps: 10.into(), ..Lda::default() };
            group.bench_function(format!("lda 10 sweeps k={k} length={length}"), |bencher| {
                bencher.iter(|| model.fit(&corpus, seed))
            });
        }
        let model =
            Hmm { batches: (corpus.walk_count() / 100).into(), batch_size: 100.into(), ..Hmm::default() };
        group.bench_function(format!("hmm length={length}"), |bencher| {
            bencher.iter(|| model.fit(&corpus, seed))
        });
    }
}

fn on_graphs(criterion: &mut Criterion) {
    let ((graph, labels), seed) = (planted(), Seed::new(0));
    let text = Source::new("edges", graph.edges().map(|(u, v, _)| format!("{u} {v}\n")).collect::<String>());
    criterion.bench_function("read", |bencher| bencher.iter(|| read::parse(&text, &Options::default())));
    criterion.bench_function("louvain", |bencher| bencher.iter(|| Louvain::default().fit(&graph, seed)));
    criterion.bench_function("bigclam", |bencher| bencher.iter(|| BigClam::default().fit(&graph, seed)));
    criterion.bench_function("spectral", |bencher| bencher.iter(|| Spectral { dim: 32 }.embed(&graph, seed)));
    criterion
        .bench_function("latent-space", |bencher| bencher.iter(|| LatentSpace::default().fit(&graph, seed)));
    criterion.bench_function("rolx", |bencher| bencher.iter(|| Rolx::default().embed(&graph, seed)));
    criterion.bench_function("netmf", |bencher| bencher.iter(|| NetMf::default().embed(&graph, seed)));
    let (vectors, labels) =
        (NetMf::default().embed(&graph, seed).unwrap(), labels.join(graph.names()).unwrap());
    let task = Classify { repeats: 10, ..Classify::default() };
    criterion
        .bench_function("classify", |bencher| bencher.iter(|| task.measures(vectors.view(), &labels, seed)));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = peak, on_walks, on_graphs
}
criterion_main!(benches);
