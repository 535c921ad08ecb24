//! Building, generating and measuring graphs.

use tne_graph::Graph;
use tne_graph::generate::Planted;
use tne_numeric::Seed;

#[test]
fn a_planted_graph_has_the_asked_size_mixing_and_skew() {
    let (graph, labels) =
        Planted { nodes: 5000, edges: 30_000, ..Planted::default() }.generate(Seed::new(0)).unwrap();
    assert_eq!((graph.edge_count(), graph.isolated().len(), graph.self_loops()), (30_000, 0, 0));
    let across = graph
        .edges()
        .filter(|&(u, v, _)| labels.pairs()[u as usize].1 != labels.pairs()[v as usize].1)
        .count();
    assert!((across as f64 / 30_000.0 - 0.2 * 0.9).abs() < 0.03, "{across}");
    assert!(graph.nodes().any(|node| graph.degree(node) > 10 * 12));
}

#[test]
fn components_and_triangles_match_a_drawing() {
    let graph = Graph::numbered(7, [(4, 5), (5, 6), (6, 4), (6, 1), (0, 2), (2, 2)]);
    assert_eq!(graph.components().iter().collect::<Vec<_>>(), [&[1, 4, 5, 6][..], &[0, 2], &[3]]);
    assert_eq!(graph.triangles().unwrap(), [0, 0, 0, 0, 1, 1, 1]);
    assert_eq!((graph.edge_count(), graph.self_loops(), graph.isolated()), (6, 1, vec![3]));
    assert_eq!(graph.largest_component().names().join(" "), "1 4 5 6");
}

#[test]
fn arrays_and_sparse_rows_give_one_graph_with_its_isolated_nodes() {
    let listed = Graph::from_arrays(4, &[2, 0], &[1, 1], Some(&[0.5, 2.0]), false).unwrap();
    let matrix =
        Graph::from_csr(&[0, 1, 3, 4, 4], &[1, 0, 2, 1], Some(&[2.0, 2.0, 0.5, 0.5]), false).unwrap();
    assert_eq!(listed, matrix);
    assert_eq!(listed.edges().collect::<Vec<_>>(), [(0, 1, 2.0), (1, 2, 0.5)]);
    assert_eq!(listed.isolated(), [3]);
}

#[test]
fn bad_arrays_are_refused() {
    for weight in [f32::NAN, f32::INFINITY, -1.0] {
        let error = Graph::from_arrays(3, &[0, 1], &[1, 2], Some(&[1.0, weight]), false).unwrap_err();
        assert!(error.to_string().starts_with("edge 1: the weight"), "{error}");
    }
    assert!(Graph::from_arrays(2, &[0], &[2], None, false).is_err());
    assert!(Graph::from_arrays(2, &[0], &[], None, false).is_err());
    assert!(Graph::from_csr(&[0, 2, 1], &[0], None, false).is_err());
}
