//! Link splits and their scores.

use std::collections::HashSet;

use itertools::Itertools;
use tne_evaluation::links::{Heuristic, Split, auc};
use tne_graph::Graph;
use tne_graph::generate::Planted;
use tne_numeric::Seed;
use tne_samplers::{Budget, Node2vec, Sampler};

#[test]
fn the_sides_are_disjoint_and_no_walk_crosses_a_held_out_edge() {
    for seed in (0..6).map(Seed::new) {
        let (graph, _) = Planted { nodes: 60, edges: 400, communities: 2, mixing: 0.3, exponent: 3.0 }
            .generate(seed)
            .unwrap();
        let split = Split::connected(&graph, 0.5, seed).unwrap();
        let lists = [&split.train.edges, &split.test.edges, &split.train.non_edges, &split.test.non_edges];
        assert_eq!(lists.map(Vec::len), [200; 4]);
        assert!(lists.into_iter().flatten().all_unique() && lists.into_iter().flatten().all(|(u, v)| u < v));
        assert_eq!(
            lists.map(|pairs| pairs.iter().filter(|&&(u, v)| graph.has_edge(u, v)).count()),
            [200, 200, 0, 0]
        );
        assert_eq!(split.graph.components().len(), 1);

        let corpus =
            Sampler::Node2vec(Node2vec::default()).sample(&split.graph, &Budget::default(), seed).unwrap();
        let steps = |walk: &[u32]| walk.array_windows().map(|&[u, v]| (u.min(v), u.max(v))).collect_vec();
        let crossed: HashSet<_> =
            corpus.blocks().flat_map(|block| block.iter().flat_map(steps).collect_vec()).collect();
        assert_eq!(crossed, split.train.edges.iter().copied().collect());

        let inner = Split::inner(&split.graph, 0, seed).unwrap();
        assert!(
            inner.test.edges.iter().all(|&(u, v)| split.graph.has_edge(u, v) && !inner.graph.has_edge(u, v))
        );
    }
}

#[test]
fn impossible_splits_say_how_much_there_is() {
    let error = |graph: Graph| Split::connected(&graph, 0.5, Seed::new(0)).unwrap_err().to_string();
    let path = || (0..9).map(|node| (node, node + 1));
    assert!(error(Graph::numbered(10, path())).contains("0 of the largest component's 9 edges"));
    assert!(
        error(Graph::numbered(10, path().chain([(0, 9)]))).contains("largest test_ratio that works is 0.1")
    );
    assert!(
        error(Graph::numbered(6, (0..6).cartesian_product(0..6)))
            .contains("needs 15 non-edges, but the graph has only 0")
    );
    assert_eq!(
        Split::connected(&Graph::numbered(13, path().chain([(0, 9), (10, 11)])), 0.1, Seed::new(0))
            .unwrap()
            .outside,
        3
    );
}

#[test]
fn auc_and_the_heuristics_match_worked_examples() {
    assert_eq!(auc(&[3.0, 1.0], vec![1.0, 0.0, 2.0]), 4.5 / 6.0);
    let graph = Graph::numbered(5, [(0, 2), (1, 2), (0, 3), (1, 3), (3, 4), (1, 4)]);
    assert_eq!(
        [Heuristic::DegreeProduct, Heuristic::ResourceAllocation].map(|own| own.scores(&graph, &[(0, 1)])[0]),
        [6.0, 1.0 / 2.0 + 1.0 / 3.0]
    );
}
