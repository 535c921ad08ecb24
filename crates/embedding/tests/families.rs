//! The spectral, latent-space, RolX and NetMF embeddings against closed forms and naive versions.

use std::f64::consts::PI;

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis, array};
use tne_embedding::rolx::{Reduction, Roles, local_features};
use tne_embedding::{Finish, LatentSpace, NetMf, Propagation, Rolx, Spectral, laplacian_eigenpairs};
use tne_graph::Graph;
use tne_graph::generate::Planted;
use tne_numeric::{Rows, Seed, dense, unit};

fn karate() -> Graph {
    let lines = tne_datasets::KARATE_EDGES.lines().filter(|line| !line.starts_with('#'));
    let mut edges = tne_graph::EdgeList::default();
    lines.flat_map(str::split_whitespace).tuples().for_each(|(u, v)| edges.add_edge(u, v, None));
    edges.build(false).0
}

#[test]
fn eigenvalues_match_closed_forms_with_their_repeats() {
    let cycle = Graph::numbered(400, (0..400).map(|node| (node, (node + 1) % 400)));
    let cube =
        Graph::numbered(512, (0..512).cartesian_product(0..9).map(|(node, bit)| (node, node ^ (1 << bit))));
    let star = Graph::numbered(300, (1..300).map(|leaf| (0, leaf)));
    let of_cycle = |j: usize| 1.0 - (2.0 * PI * (j / 2 + 1) as f64 / 400.0).cos();
    let of_cube = |j: usize| if j < 9 { 2.0 / 9.0 } else { 4.0 / 9.0 };
    for (graph, exact) in [(cycle, &of_cycle as &dyn Fn(usize) -> f64), (cube, &of_cube), (star, &|_| 1.0)] {
        let (values, vectors) = laplacian_eigenpairs(&graph, 12, Seed::new(0)).unwrap();
        assert!(values.iter().enumerate().all(|(j, value)| (value - exact(j)).abs() < 1e-6), "{values:?}");
        assert!((vectors.t().dot(&vectors) - Array2::<f32>::eye(12)).iter().all(|x| x.abs() < 1e-3));
    }
}

/// A graph this large is reordered on the way.
#[test]
fn the_eigenvectors_of_a_large_graph_belong_to_its_nodes() {
    let planted = Planted { nodes: 21_000, edges: 150_000, communities: 5, ..Planted::default() };
    let graph = planted.generate(Seed::new(0)).unwrap().0.largest_component();
    let (values, vectors) = laplacian_eigenpairs(&graph, 4, Seed::new(0)).unwrap();
    let image = graph.normalised_adjacency(0.5, 0.5).times(&Rows::from_array(vectors.view())).into_array();
    let factors = Array1::from_iter(values.iter().map(|value| 1.0 - *value as f32));
    assert!((image - &vectors * &factors).pow2().sum() < 1e-6 && vectors.pow2().sum() > 3.9);
}

#[test]
fn spectral_rows_have_unit_length_in_every_component() {
    let graph = Graph::numbered(9, [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (6, 7)]);
    let lengths = Spectral { dim: 3 }.embed(&graph, Seed::new(0)).unwrap().pow2().sum_axis(Axis(1));
    assert!(lengths.iter().take(8).all(|length| (length - 1.0).abs() < 1e-5) && lengths[8] == 0.0);
    assert!(Spectral { dim: 4 }.embed(&graph, Seed::new(0)).unwrap_err().to_string().contains("below 4"));
}

#[test]
fn latent_distances_are_recovered_with_exact_and_with_sampled_non_edges() {
    for nodes in [300, 1200] {
        let (truth, mut stream) =
            (Rows::uniform(nodes, 2, 4.0, Seed::new(1)).into_array(), Seed::new(2).stream(0));
        let squared = |z: &Array2<f32>, (i, j): (u32, u32)| {
            (0..2).map(|d| (z[(i as usize, d)] - z[(j as usize, d)]).powi(2)).sum::<f32>()
        };
        let pairs = || (0..nodes as u32).array_combinations().map(<(u32, u32)>::from);
        let graph = Graph::numbered(
            nodes,
            pairs().filter(|&pair| unit(&mut stream) < 1.0 / (1.0 + (squared(&truth, pair) - 0.5).exp())),
        );
        let fit = LatentSpace { dim: 2, ..LatentSpace::default() }.fit(&graph, Seed::new(0)).unwrap();
        let [a, b] = [&truth, &fit.positions].map(|z| {
            let distances: Array1<f64> = pairs().map(|pair| squared(z, pair).sqrt().into()).collect();
            (&distances - distances.mean().unwrap()) / distances.std(0.0)
        });
        assert!(
            (a * b).mean().unwrap() > 0.95 && (fit.alpha + 0.5).abs() < 0.3,
            "{nodes} nodes, alpha {}",
            fit.alpha
        );
    }
}

#[test]
fn local_features_match_networkx() {
    let features = local_features(&karate()).unwrap();
    let expected = [
        [16.0, 9.0, 17.0],
        [256.0, 81.0, 289.0],
        [18.0, 12.0, 15.0],
        [3.29791, 1.79782, 3.43125],
        [34.0, 21.0, 32.0],
        [17.0, 19.0, 18.0],
    ];
    for (feature, expected) in features.iter().zip(expected) {
        assert!(
            [0, 1, 33].iter().zip(expected).all(|(&node, value)| (feature[node] - value).abs() < 1e-4),
            "{feature:?}"
        );
    }
}

#[test]
fn mirror_images_get_the_same_roles() {
    let half = karate();
    let mirrored = half.edges().flat_map(|(u, v, _)| [(u, v), (67 - u, 67 - v)]);
    let graph = Graph::numbered(68, mirrored.chain([(5, 62)]));
    for reduction in [Reduction::Pca, Reduction::RobustPca, Reduction::Nmf] {
        let vectors = Rolx { reduction, ..Rolx::default() }.embed(&graph, Seed::new(0)).unwrap();
        assert!((0..34).all(|node| vectors.row(node) == vectors.row(67 - node)), "{reduction:?}");
        assert_ne!(vectors.row(0), vectors.row(11));
    }
}

#[test]
fn every_role_has_members_and_means_what_they_are() {
    let planted = Planted::default().generate(Seed::new(0)).unwrap().0;
    for graph in [karate(), planted] {
        let roles = Roles::new(&graph, 6.into(), Seed::new(0)).unwrap();
        for (role, meaning) in roles.meanings.iter().enumerate() {
            let degrees = graph
                .nodes()
                .filter(|&node| roles.main[node as usize] == role)
                .map(|node| graph.degree(node))
                .collect_vec();
            assert!((1..graph.node_count() * 2 / 3).contains(&degrees.len()));
            assert!((meaning[0] - degrees.iter().sum::<usize>() as f64 / degrees.len() as f64).abs() < 1e-9);
        }
    }
}

#[test]
fn netmf_matches_the_dense_definition() {
    let graph = karate();
    let step = Array2::from_shape_fn((34, 34), |(u, v)| {
        f64::from(graph.has_edge(u as u32, v as u32)) / graph.strength(u as u32)
    });
    let reach = (&step + &step.dot(&step) + step.dot(&step).dot(&step)) / 3.0;
    let mut matrix = Array2::from_shape_fn((34, 34), |(u, v)| {
        (reach[(u, v)] * 156.0 / graph.strength(v as u32)).max(1.0).ln()
    });
    matrix -= &matrix.mean_axis(Axis(0)).unwrap();
    let (squares, axes) = dense::eigen(&matrix.dot(&matrix.t()));
    let naive = axes.slice(ndarray::s![.., ..4]).to_owned()
        * squares.slice(ndarray::s![..4]).mapv(|square| square.powf(0.25));
    let ours = NetMf { dim: 4, window: 3.into(), ..NetMf::default() }
        .embed(&graph, Seed::new(0))
        .unwrap()
        .mapv(f64::from);
    assert!((ours.dot(&ours.t()) - naive.dot(&naive.t())).iter().all(|error| error.abs() < 0.01));
}

#[test]
fn netmf_on_groups_of_nodes_keeps_communities_together() {
    let (graph, labels) = Planted::default().generate(Seed::new(0)).unwrap();
    let vectors =
        NetMf { dim: 10, columns: 50.into(), ..NetMf::default() }.embed(&graph, Seed::new(0)).unwrap();
    let embedding = tne_embedding::Embedding::new(graph.names().clone(), vectors).unwrap();
    let same = graph.nodes().filter(|&node| {
        labels.pairs()[node as usize].1
            == labels.pairs()[embedding.nearest(node, 1).unwrap()[0].node as usize].1
    });
    assert!(same.count() > 950);
}

#[test]
fn propagation_mixes_in_the_neighbours_mean() {
    let mut vectors = array![[4.0], [0.0], [8.0]];
    Propagation { propagate: 1, propagate_share: 0.25 }
        .apply(&Graph::numbered(3, [(0, 1), (1, 2)]), vectors.view_mut())
        .unwrap();
    assert_eq!(vectors, array![[3.0], [1.5], [6.0]]);
}

#[test]
fn finishing_scales_both_parts_and_keeps_the_degree() {
    let star = Graph::numbered(5, (1..5).map(|leaf| (0, leaf)));
    let propagation = Propagation { propagate: 2, ..Propagation::default() };
    let finished = |degree_weight: f64| {
        let mut vectors = Rows::uniform(5, 20, 1.0, Seed::new(0)).into_array();
        let finish =
            Finish { propagation: propagation.clone(), row_length: 3.0, length_gain: 0.0, degree_weight };
        finish.apply(&star, vectors.view_mut(), 16, 0.5, Seed::new(0)).unwrap();
        vectors
    };
    let (plain, mut with_degree) = (finished(0.0), finished(0.2));
    for row in plain.rows() {
        let (own, topic) = row.split_at(Axis(0), 16);
        assert!((own.dot(&own) - 9.0).abs() < 1e-4 && (topic.dot(&topic) - 2.25).abs() < 1e-4);
    }
    // One value in five lies 2 standard deviations above the mean, and the others 0.5 below.
    let error = &with_degree.column(15) - array![0.4, -0.1, -0.1, -0.1, -0.1];
    assert!(error.iter().all(|error| error.abs() < 1e-6));
    with_degree.column_mut(15).assign(&plain.column(15));
    assert_eq!(with_degree, plain);
}
