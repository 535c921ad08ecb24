//! Building, generating and measuring graphs.

use rand::seq::SliceRandom;
use tne_graph::Graph;
use tne_graph::generate::Planted;
use tne_graph::read::{self, Options, Source};
use tne_numeric::Seed;

#[test]
fn neither_the_order_of_rows_nor_the_threads_change_a_graph() {
    let (graph, _) =
        Planted { nodes: 20_000, edges: 200_000, ..Planted::default() }.generate(Seed::new(1)).unwrap();
    let name = |node: u32| if node.is_multiple_of(3) { format!("n{node}") } else { node.to_string() };
    let mut lines: Vec<_> =
        graph.edges().map(|(u, v, _)| format!("{} {} 0.{}1\n", name(u), name(v), u % 7)).collect();
    let mut read = |threads: usize| {
        lines.shuffle(&mut Seed::new(2).stream(threads));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| read::parse(&Source::new("f", lines.concat()), &Options::default()).unwrap().graph)
    };
    let first = read(1);
    assert_eq!((first.node_count(), first.edge_count()), (20_000, 200_000));
    assert!(first == read(3));
}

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
    assert_eq!(graph.triangles(), [0, 0, 0, 0, 1, 1, 1]);
    assert_eq!((graph.edge_count(), graph.self_loops(), graph.isolated()), (6, 1, vec![3]));
    assert_eq!(graph.largest_component().names().join(" "), "1 4 5 6");
}
