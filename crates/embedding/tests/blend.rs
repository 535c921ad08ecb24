//! The default recipe's promises, and placing vectors in earlier coordinates.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, s};
use rand::RngExt;
use tne_embedding::{Anchor, Blend, Embedding, NetMf};
use tne_graph::Graph;
use tne_numeric::{Rows, Seed};

#[test]
fn separate_components_get_vectors_of_their_own() {
    let cycles = (0..2000).map(|node| (node, node / 4 * 4 + (node + 1) % 4));
    let graph = Graph::numbered(2000, cycles);
    let (blend, netmf) = (Blend::default(), NetMf::default());
    for vectors in [blend.embed(&graph, Seed::new(0)), netmf.embed(&graph, Seed::new(0))] {
        let embedding = Embedding::new(graph.names().clone(), vectors.unwrap()).unwrap();
        assert!((0..2000).step_by(7).all(|node| embedding.nearest(node, 1).unwrap()[0].node / 4 == node / 4));
    }
}

#[test]
fn roles_do_not_drown_the_communities_of_a_small_graph() {
    let mut random = Seed::new(0).stream(0);
    let pairs = (0..100_u32).flat_map(|u| (0..u).map(move |v| (u, v)));
    let edges = pairs.filter(|(u, v)| random.random_bool(if u / 50 == v / 50 { 0.15 } else { 0.02 }));
    let vectors = Blend::default().embed(&Graph::numbered(100, edges.collect_vec()), Seed::new(0)).unwrap();
    let mean = |rows: ArrayView2<f32>| rows.mean_axis(Axis(0)).unwrap();
    let between = (mean(vectors.slice(s![..50, ..])) - mean(vectors.slice(s![50.., ..]))) / 2.0;
    let share = between.pow2().sum() / vectors.var_axis(Axis(0), 0.0).sum();
    assert!(share > 0.3, "the two halves explain {share} of the variance");
}

#[test]
fn netmf_tells_the_centre_of_a_star_from_its_leaves() {
    let star = Graph::numbered(30, (1..30).map(|leaf| (0, leaf)));
    let vectors = NetMf { dim: 4, ..NetMf::default() }.embed(&star, Seed::new(0)).unwrap();
    assert!((&vectors.row(0) - &vectors.row(1)).pow2().sum() > 0.1);
}

#[test]
fn the_default_recipe_uses_direction() {
    // Without direction, nodes 0 and 1 are twins.
    let (sources, targets): (Vec<u32>, Vec<u32>) = (2..20).flat_map(|other| [(0, other), (other, 1)]).unzip();
    let distance = |directed: bool| {
        let graph = Graph::from_arrays(20, &sources, &targets, None, directed).unwrap();
        let vectors = Blend::default().embed(&graph, Seed::new(0)).unwrap();
        (&vectors.row(0) - &vectors.row(1)).pow2().sum()
    };
    assert!(distance(false) < 0.01 && distance(true) > 0.5, "{} {}", distance(false), distance(true));
}

#[test]
fn a_rotated_scaled_and_shifted_embedding_is_put_back() {
    let graph = Graph::numbered(50, (0..50).tuple_windows());
    let truth = Rows::uniform(50, 6, 1.0, Seed::new(0)).into_array();
    let turn = Array2::from_shape_fn((6, 6), |(row, column)| f32::from(row == column) - 1.0 / 3.0);
    let fresh = 3.0 * truth.dot(&turn) + 1.0;
    let old = Embedding::new(tne_graph::Names::numbered(40), truth.slice(s![..40, ..]).to_owned()).unwrap();
    let anchor = Anchor::new(&old, &graph).unwrap();
    for placed in [anchor.align(fresh.view()).unwrap(), anchor.extend(fresh.view()).unwrap()] {
        assert!(
            placed.fit > 0.9999
                && (&placed.embedding.vectors() - &truth).iter().all(|error| error.abs() < 1e-4)
        );
    }
}
