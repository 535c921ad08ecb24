//! The fast trainer against the plain one and against the closed-form optimum.

use ndarray::{Array2, array};
use tne_embedding::skipgram::{Model, Trainer};
use tne_embedding::{Fusion, SkipGram};
use tne_graph::Graph;
use tne_graph::generate::Planted;
use tne_numeric::{Ragged, Seed};
use tne_samplers::{Budget, Corpus, DeepWalk, Sampler};
use tne_topics::{Lda, Topics};

fn corpus(graph: &Graph, walks: usize, length: usize) -> Corpus<'_> {
    Sampler::DeepWalk(DeepWalk::default()).sample(graph, &Budget { walks, length }, Seed::new(0)).unwrap()
}

fn scores(model: &Model) -> Array2<f32> {
    model.inputs.view().dot(&model.contexts.view().t())
}

/// With enough dimensions, u . c tends to ln(pairs(u, c) / (negative * pairs(u) * noise(c)))
/// (Levy and Goldberg 2014).
#[test]
fn both_trainers_reach_the_shifted_pointwise_mutual_information() {
    let graph = Graph::numbered(6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)]);
    for (sampler, length, window) in [(Sampler::DeepWalk(DeepWalk::default()), 37, 5), (Sampler::Dfs, 6, 1)] {
        let corpus =
            sampler.sample(&graph, &Budget { walks: 40_000 / length, length }, Seed::new(0)).unwrap();
        let mut pairs = Array2::<f32>::zeros((6, 6));
        for block in corpus.blocks() {
            for (walk, i, j) in block
                .iter()
                .flat_map(|walk| (0..walk.len().pow(2)).map(move |n| (walk, n / walk.len(), n % walk.len())))
            {
                let weight = if sampler == Sampler::Dfs {
                    f32::from(i == 0)
                } else {
                    (window + 1usize).saturating_sub(i.abs_diff(j)) as f32
                };
                pairs[(walk[i] as usize, walk[j] as usize)] += weight * f32::from(i != j);
            }
        }
        let noise: Vec<f32> =
            corpus.counts().unwrap().iter().map(|&count| (count as f32).powf(0.75)).collect();
        for trainer in [Trainer::Plain, Trainer::Batched] {
            let model =
                SkipGram { dim: 19, window, subsample: 0.0, negative: 2, trainer, ..SkipGram::default() }
                    .train(&corpus, Seed::new(0))
                    .unwrap();
            for ((u, c), score) in scores(&model)
                .indexed_iter()
                .filter(|(cell, _)| pairs[*cell] > 0.03 * pairs.row(cell.0).sum())
            {
                let optimum =
                    (pairs[(u, c)] / (2.0 * pairs.row(u).sum() * noise[c] / noise.iter().sum::<f32>())).ln();
                assert!(
                    (score - optimum).abs() < 0.15,
                    "{sampler:?} {trainer:?} ({u}, {c}): {score} is not {optimum}"
                );
            }
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let (graph, _) = Planted { nodes: 2000, ..Planted::default() }.generate(Seed::new(0)).unwrap();
    let train = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            SkipGram { dim: 20, epochs: 1, ..SkipGram::default() }
                .train(&corpus(&graph, 10, 21), Seed::new(1))
                .unwrap()
        })
    };
    let first = train(1);
    assert!(first == train(2) && first == train(7));
}

#[test]
fn training_is_stable_on_degenerate_graphs() {
    let star = Graph::numbered(50_001, (1..=50_000).map(|leaf| (0, leaf)));
    let pairs = Graph::numbered(400, (0..200).map(|pair| (2 * pair, 2 * pair + 1)));
    for (graph, walks) in [(Graph::numbered(2, [(0, 1)]), 2000), (pairs, 80), (star, 2)] {
        for subsample in [0.0, 1e-3] {
            let (corpus, params) =
                (corpus(&graph, walks, 10), SkipGram { dim: 16, subsample, ..SkipGram::default() });
            let nodes = params.train(&corpus, Seed::new(0)).unwrap();
            let topics = Lda { k: 2, sweeps: 5.into(), ..Lda::default() }.fit(&corpus, Seed::new(0)).unwrap();
            let topics =
                params.train_topics(&corpus, &topics, Some(nodes.contexts.clone()), Seed::new(0)).unwrap();
            for matrix in [nodes.inputs, nodes.contexts, topics.inputs, topics.contexts] {
                assert!(
                    matrix.view().iter().all(|x| x.abs() < 8.0),
                    "{} nodes, subsample {subsample}",
                    graph.node_count()
                );
            }
        }
    }
}

#[test]
fn fusion_follows_the_probabilities() {
    // P(v|k) is 1/2 in topic 0, 1/3 in topic 1 and 1 in topic 2.
    let topics = Topics::from_memberships(
        &Ragged::from_iter([vec![0, 1], vec![0], vec![1], vec![1, 2]]),
        Seed::new(0),
    );
    let fused = |fusion: Fusion| {
        let mut out = Array2::zeros((4, 1));
        fusion.add(&topics, array![[10.0], [20.0], [40.0]].view(), 1.0, out.view_mut());
        out.iter().map(|x| x.round()).collect::<Vec<_>>()
    };
    assert_eq!(fused(Fusion::Max), [10.0, 10.0, 20.0, 40.0]);
    assert_eq!(fused(Fusion::Min), [40.0, 20.0, 10.0, 10.0]);
    assert_eq!(fused(Fusion::Wmean), [14.0, 10.0, 20.0, 35.0]);
}
