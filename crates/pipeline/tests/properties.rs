//! What must hold for every method, and results that once were silently wrong.

use itertools::Itertools;
use ndarray::Array2;
use proptest::prelude::*;
use tne_pipeline::methods::{self, LatentSpace, Origin, Spectral};
use tne_pipeline::task::{Classify, Cluster};
use tne_pipeline::topic_models::LouvainLevels;
use tne_pipeline::*;

fn own_recipes() -> Vec<Recipe> {
    let own = methods::all().into_iter().filter(|method| method.origin() == Origin::Computed);
    own.map(|method| {
        Recipe::from_toml(&format!("method = '{}'\ndim = 32\nwalks = 20", method.name())).unwrap()
    })
    .collect()
}

fn planted(nodes: usize, mixing: f64, seed: u64) -> (Graph, Labels) {
    generate(
        &Planted { nodes, edges: 5 * nodes, communities: 4, mixing, exponent: 4.0 },
        &Context::seeded(seed),
    )
    .unwrap()
}

fn micro_f1(embedding: &Embedding, labels: &Labels) -> f64 {
    let task = Classify { repeats: 5, ..Classify::default() };
    let scores =
        evaluate_labels(embedding, &labels.join(embedding.names()).unwrap(), &task, &Context::default());
    Measure::means(&scores.unwrap())[0].1
}

fn score(graph: &Graph, labels: &Labels, recipe: &Recipe) -> f64 {
    micro_f1(&embed(graph, recipe, &Context::default()).unwrap(), labels)
}

/// The same graph with names that sort by label, which no method may profit from.
fn renamed_by_label(graph: &Graph, labels: &Labels) -> (Graph, Labels) {
    let name = |node: u32| format!("{}-{node}", labels.pairs()[node as usize].1);
    let mut edges = EdgeList::default();
    graph.edges().for_each(|(u, v, _)| edges.add_edge(&name(u), &name(v), None));
    (edges.build(false).0, graph.nodes().map(|node| (name(node), &labels.pairs()[node as usize].1)).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, rng_seed: prop::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn renaming_the_nodes_changes_no_score_beyond_noise(seed: u64) {
        let (graph, labels) = planted(1200, 0.3, seed);
        let (renamed, same_labels) = renamed_by_label(&graph, &labels);
        for recipe in own_recipes() {
            let gap = score(&graph, &labels, &recipe) - score(&renamed, &same_labels, &recipe);
            prop_assert!(gap.abs() < 0.05, "{}: {gap}", recipe.method.name());
        }
    }

    #[test]
    fn a_random_graph_scores_at_chance_whatever_its_names(seed: u64) {
        let (graph, labels) = planted(1200, 1.0, seed);
        let (graph, labels) = renamed_by_label(&graph, &labels);
        for recipe in own_recipes() {
            let score = score(&graph, &labels, &recipe);
            prop_assert!((score - 0.25).abs() < 0.05, "{}: {score}", recipe.method.name());
        }
    }
}

#[test]
fn the_length_of_the_vectors_moves_no_score() {
    let (graph, labels) = planted(800, 0.5, 0);
    let embedding = embed(&graph, &Recipe::new(Spectral { dim: 8 }), &Context::default()).unwrap();
    let scores = [1.0, 0.01, 100.0].map(|factor| {
        let scaled = Embedding::new(graph.names().clone(), &embedding.vectors() * factor).unwrap();
        let joined = labels.join(graph.names()).unwrap();
        let clusters = evaluate_clusters(&scaled, &joined, None, &Cluster::default(), &Context::default());
        [micro_f1(&scaled, &labels), clusters.unwrap()[0].value]
    });
    assert!(
        scores[0][0] > 0.6
            && scores.iter().all(|own| (0..2).all(|task| (own[task] - scores[0][task]).abs() < 0.005)),
        "{scores:?}"
    );
}

#[test]
fn predicted_labels_are_right_as_often_as_stated() {
    let (graph, labels) = planted(6000, 0.6, 0);
    let embedding = embed(&graph, &Recipe::new(Spectral { dim: 16 }), &Context::default()).unwrap();
    let known: Labels = labels.pairs()[..2000].iter().cloned().collect();
    let known = known.join(graph.names()).unwrap();
    let predicted = predict_labels(&embedding, &known, Listed::All, &Context::default()).unwrap();
    for (band, own) in predicted.iter().into_group_map_by(|own| (own.probability * 4.0).min(3.0) as usize) {
        let is_right =
            |own: &&&PredictedLabel| known.classes[own.label as usize] == labels.pairs()[own.node as usize].1;
        let stated = own.iter().map(|own| own.probability).sum::<f32>() / own.len() as f32;
        let right = own.iter().filter(is_right).count() as f32 / own.len() as f32;
        assert!(
            (stated - right).abs() < 0.02 + 1.0 / (own.len() as f32).sqrt(),
            "band {band}: {stated} {right}"
        );
    }
}

#[test]
fn a_long_path_has_its_cosines_as_eigenvectors() {
    let nodes = 20_000;
    let path = Graph::numbered(nodes, (1..nodes as u32).map(|node| (node - 1, node)));
    let vectors: Array2<f32> =
        embed(&path, &Recipe::new(Spectral { dim: 3 }), &Context::default()).unwrap().vectors().to_owned();
    let sign_changes =
        vectors.columns().into_iter().map(|column| column.iter().map(|&x| x > 0.0).dedup().count() - 1);
    assert_eq!(sign_changes.collect_vec(), [1, 2, 3]);
}

#[test]
fn every_community_is_connected() {
    let listed = include_str!("../../io/tests/exports/louvain-split.txt")
        .split_whitespace()
        .map(|node| node.parse().unwrap());
    let graph = Graph::numbered(500, listed.tuples());
    for seed in 0..20 {
        let found = communities(
            &graph,
            &Recipe::default().with_topics(LouvainLevels::default()),
            &Context::seeded(seed),
        )
        .unwrap();
        let inside = graph.filter_edges(|u, v| found.partition[u as usize] == found.partition[v as usize]);
        assert_eq!(inside.components().len(), found.count);
    }
}

#[test]
fn a_hub_its_leaves_and_isolated_nodes_have_a_role_each() {
    let star = Graph::numbered(53, (1..51).map(|leaf| (0, leaf)));
    for count in [Auto::Automatic, Auto::Fixed(3)] {
        let main = roles(&star, count, &Context::default()).unwrap().main;
        assert_eq!(main.into_iter().dedup_with_count().map(|(size, _)| size).collect_vec(), [1, 50, 2]);
    }
}

#[test]
fn separate_triangles_stay_apart_in_latent_space() {
    let triangles = Graph::numbered(30_000, (0..30_000).map(|node| (node, node / 3 * 3 + (node + 1) % 3)));
    let embedding = embed(&triangles, &Recipe::new(LatentSpace::default()), &Context::default()).unwrap();
    let is_at_home = |&node: &u32| embedding.nearest(node, 1).unwrap()[0].node / 3 == node / 3;
    assert_eq!((0..30_000).step_by(301).filter(is_at_home).count(), 100);
}
