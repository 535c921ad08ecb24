//! The topic models against planted communities and brute force.

use itertools::Itertools;
use statrs::function::gamma::ln_gamma;
use tne_graph::Graph;
use tne_graph::generate::Planted;
use tne_numeric::{Seed, unit};
use tne_samplers::{Budget, Corpus, DeepWalk, Sampler, Walks};
use tne_topics::{BigClam, Hmm, Lda, Leiden, Louvain, Topics, modularity};

/// The share of nodes that are in their part's commonest planted community.
fn purity(partition: &[u32], planted: &[String]) -> f64 {
    let parts = partition.iter().zip(planted).into_group_map();
    parts.values().map(|labels| *labels.iter().counts().values().max().unwrap()).sum::<usize>() as f64
        / partition.len() as f64
}

#[test]
fn every_model_recovers_planted_communities_on_any_number_of_threads() {
    let (graph, labels) = Planted { nodes: 300, edges: 3000, communities: 3, mixing: 0.05, exponent: 5.0 }
        .generate(Seed::new(0))
        .unwrap();
    let planted = labels.pairs().iter().map(|(_, label)| label.clone()).collect_vec();
    let corpus =
        Sampler::DeepWalk(DeepWalk::default()).sample(&graph, &Budget::default(), Seed::new(0)).unwrap();
    let seed = Seed::new(0);
    let models: [(&str, &(dyn Fn() -> Topics + Sync)); 5] = [
        ("lda", &|| Lda { k: 3, ..Lda::default() }.fit(&corpus, seed).unwrap()),
        ("hmm", &|| Hmm { k: 6, ..Hmm::default() }.fit(&corpus, seed).unwrap()),
        ("bigclam", &|| BigClam { k: 6 }.fit(&graph, seed).unwrap()),
        ("leiden", &|| Leiden::default().fit(&graph, seed).unwrap()),
        ("louvain", &|| Louvain::default().fit(&graph, seed).unwrap()),
    ];
    for (model, run) in models {
        let fit =
            |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run);
        let topics = fit(1);
        assert!(topics == fit(3), "{model}");
        assert!(
            topics.count() <= 6 && purity(&topics.partition(), &planted) > 0.9,
            "{model}: {}",
            purity(&topics.partition(), &planted)
        );
        for topic in 0..topics.count() as u32 {
            assert!(
                ((0..300).map(|node| topics.probability(node, topic)).sum::<f32>() - 1.0).abs() < 1e-3,
                "{model}"
            );
        }
    }
}

/// With each node in one position, no count is ever stale but the topics' totals, which a large
/// vocabulary makes immaterial. The chain must then have the collapsed posterior.
#[test]
fn lda_samples_the_posterior_of_a_tiny_corpus() {
    // The last has too many topics for dense draws.
    for k in [2, 19, 130] {
        let lda = Lda { k, alpha: 2.0 / k as f64, beta: 1.0, sweeps: 20.into() };
        let walks = Walks::from_lengths([3], vec![0, 1, 2]);
        let distinct = |topics: &[u32]| topics.iter().unique().count() - 1;
        let (mut exact, mut sampled) = ([0.0; 3], [0.0; 3]);
        let k = k as f64;
        // Three positions share one topic, or two do, or none, in this many ways.
        let patterns: [(&[usize], f64); 3] =
            [(&[3], k), (&[2, 1], 3.0 * k * (k - 1.0)), (&[1, 1, 1], k * (k - 1.0) * (k - 2.0))];
        for (counts, ways) in patterns {
            let term = |&n: &usize| {
                ln_gamma(n as f64 + lda.alpha) - ln_gamma(lda.alpha) - ln_gamma(n as f64 + 100.0)
                    + ln_gamma(100.0)
            };
            exact[counts.len() - 1] = ways * counts.iter().map(term).sum::<f64>().exp();
        }
        let corpus = Corpus::from_walks(100, &walks, Seed::new(0));
        (0..2000).for_each(|seed| {
            sampled[distinct(&lda.fit(&corpus, Seed::new(seed)).unwrap().assign(0, &walks))] += 1.0 / 2000.0
        });
        let total: f64 = exact.iter().sum();
        assert!(
            exact.iter().zip(sampled).all(|(exact, sampled)| (exact / total - sampled).abs() < 0.04),
            "{exact:?} {sampled:?}"
        );
    }
}

#[test]
fn bigclam_finds_an_overlap_and_gives_small_components_a_community() {
    let (first, second, mut stream) = (0..60, 45..105, Seed::new(3).stream(0));
    let pairs =
        [first, second].into_iter().flat_map(|nodes| nodes.array_combinations().map(<(u32, u32)>::from));
    let graph = Graph::numbered(108, pairs.filter(|_| unit(&mut stream) < 0.6).chain([(105, 106)]));
    let topics = BigClam { k: 2 }.fit(&graph, Seed::new(0)).unwrap();
    let right = (0..105)
        .filter(|&node| topics.excess(node).len() == 1 + usize::from((45..60).contains(&node)))
        .count();
    assert!(right >= 100, "{right}");
    assert_ne!(topics.excess(0), topics.excess(104));
    assert_eq!([105, 106, 107].map(|node| topics.excess(node)), [[(2, 0.5)], [(2, 0.5)], [(3, 1.0)]]);
    // A node of both keeps the community that the walk came from.
    let shared = (45..60).find(|&node| topics.excess(node as usize).len() == 2).unwrap();
    let assigned = topics.assign(0, &Walks::from_lengths([2, 2], vec![0, shared, 104, shared]));
    assert!(assigned[0] == assigned[1] && assigned[2] == assigned[3]);
}

#[test]
fn louvain_finds_the_best_partition_of_two_triangles() {
    let graph = Graph::numbered(6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)]);
    let all = (0..6).map(|_| 0..4).multi_cartesian_product();
    let best = all.map(|partition| modularity(&graph, &partition)).fold(0.0, f64::max);
    assert!((best - 5.0 / 14.0).abs() < 1e-12);
    assert_eq!(Louvain::default().partition(&graph, Seed::new(0)).unwrap(), [0, 0, 0, 1, 1, 1]);
}

#[test]
fn leiden_beats_louvain_on_weak_communities_and_keeps_them_connected() {
    let planted = Planted { nodes: 3000, edges: 9000, communities: 30, mixing: 0.6, ..Planted::default() };
    let (graph, _) = planted.generate(Seed::new(0)).unwrap();
    let mut lead = 0.0;
    for seed in (0..5).map(Seed::new) {
        let found = Leiden::default().fit(&graph, seed).unwrap();
        let partition = found.partition();
        let inside = graph.filter_edges(|u, v| partition[u as usize] == partition[v as usize]);
        assert_eq!(inside.components().len(), found.count());
        lead += modularity(&graph, &partition)
            - modularity(&graph, &Louvain::default().partition(&graph, seed).unwrap());
    }
    assert!(lead > 0.005, "{lead}");
}
