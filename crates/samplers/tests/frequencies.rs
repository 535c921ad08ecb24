//! Each sampler's steps against its definition.

use std::collections::BTreeMap;

use tne_graph::{EdgeList, Graph};
use tne_numeric::{Seed, below};
use tne_samplers::{Budget, DeepWalk, Mixture, Node2vec, Sampler};

fn walks(sampler: &Sampler, graph: &Graph, walks: usize, length: usize) -> Vec<Vec<u32>> {
    let corpus = sampler.sample(graph, &Budget { walks, length }, Seed::new(0)).unwrap();
    corpus.blocks().flat_map(|block| block.iter().map(<[_]>::to_vec).collect::<Vec<_>>()).collect()
}

/// Small graphs with self-loops, of each of the four kinds.
fn graphs() -> impl Iterator<Item = Graph> {
    (0..8).map(|kind| {
        let (mut edges, mut stream) = (EdgeList::default(), Seed::new(1).stream(kind));
        for _ in 0..18 {
            let [u, v, weight] = [8, 8, 4].map(|bound| below(&mut stream, bound));
            edges.add_edge(
                &u.to_string(),
                &v.to_string(),
                (kind & 1 == 1).then_some(tne_graph::Weight::new([0.01, 1.0, 2.0, 30.0][weight]).unwrap()),
            );
        }
        edges.build(kind & 2 == 2).0
    })
}

/// Tests the last node of each walk, given the ones before, against `odds`. No count may be more
/// than five standard deviations from its binomial mean.
fn assert_follows(walks: &[Vec<u32>], length: usize, odds: impl Fn(&[u32]) -> Vec<(u32, f64)>) {
    let mut counts: BTreeMap<&[u32], BTreeMap<u32, f64>> = BTreeMap::new();
    for walk in walks.iter().filter(|walk| walk.len() == length) {
        *counts.entry(&walk[..length - 1]).or_default().entry(walk[length - 1]).or_default() += 1.0;
    }
    assert!(!counts.is_empty());
    for (before, mut seen) in counts {
        let (odds, trials) = (odds(before), seen.values().sum::<f64>());
        for &(node, own) in &odds {
            let chance = own / odds.iter().map(|(_, odds)| odds).sum::<f64>();
            let count = seen.remove(&node).unwrap_or(0.0);
            let slack =
                if chance == 0.0 { 0.0 } else { 5.0 * (trials * chance * (1.0 - chance)).sqrt() + 2.0 };
            assert!(
                (count - trials * chance).abs() <= slack,
                "{before:?} to {node}: {count} of {trials}, not {chance}"
            );
        }
        assert!(seen.is_empty(), "{before:?} can't go to {seen:?}");
    }
}

/// 0 for a step back, 1 for a shared neighbour, 2 for one outward.
fn kind(graph: &Graph, previous: u32, next: u32) -> usize {
    if next == previous { 0 } else { 2 - usize::from(graph.has_edge(previous, next)) }
}

#[test]
fn deepwalk_steps_by_weight_and_restarts() {
    for (graph, restart) in graphs().zip([0.0, 0.0, 0.3].into_iter().cycle()) {
        assert_follows(&walks(&Sampler::DeepWalk(DeepWalk { restart }), &graph, 5000, 3), 3, |walk| {
            let mut odds = BTreeMap::from([(walk[0], restart)]);
            graph.arcs(walk[1]).for_each(|(x, w)| {
                *odds.entry(x).or_default() += (1.0 - restart) * f64::from(w) / graph.strength(walk[1])
            });
            odds.into_iter().collect()
        });
    }
}

#[test]
fn node2vec_is_exact_for_any_p_and_q() {
    for graph in graphs() {
        for (p, q) in [(4.0, 1.0), (1.0, 4.0), (0.01, 100.0), (100.0, 0.01), (1e6, 1e6)] {
            assert_follows(&walks(&Sampler::Node2vec(Node2vec { p, q }), &graph, 5000, 4), 4, |walk| {
                graph
                    .arcs(walk[2])
                    .map(|(x, w)| (x, f64::from(w) / [p, 1.0, q][kind(&graph, walk[1], x)]))
                    .collect()
            });
        }
    }
}

#[test]
fn the_mixture_picks_a_kind_and_then_a_neighbour() {
    for graph in graphs() {
        assert_follows(
            &walks(&Sampler::Mixture(Mixture { return_chance: 0.2, shared_chance: 0.5 }), &graph, 5000, 3),
            3,
            |walk| {
                let arcs = || graph.arcs(walk[1]).map(|(x, w)| (x, f64::from(w), kind(&graph, walk[0], x)));
                let total = |own: usize| arcs().filter(|arc| arc.2 == own).map(|arc| arc.1).sum::<f64>();
                arcs().map(|(x, w, kind)| (x, [0.2, 0.5, 0.3][kind] * w / total(kind))).collect()
            },
        );
    }
}

#[test]
fn searches_go_to_a_uniform_new_neighbour_of_the_oldest_or_newest_node() {
    for graph in graphs() {
        let new = |walk: &[u32], node: &u32| {
            graph
                .neighbours(*node)
                .iter()
                .filter(|x| !walk.contains(x))
                .map(|&x| (x, 1.0))
                .collect::<Vec<_>>()
        };
        let first_open = |walk: &[u32], order: Vec<&u32>| {
            order.into_iter().map(|node| new(walk, node)).find(|odds| !odds.is_empty()).unwrap()
        };
        assert_follows(&walks(&Sampler::Bfs, &graph, 3000, 4), 4, |walk| {
            first_open(walk, walk.iter().collect())
        });
        assert_follows(&walks(&Sampler::Dfs, &graph, 3000, 4), 4, |walk| {
            first_open(walk, walk.iter().rev().collect())
        });
    }
}

#[test]
fn every_round_starts_once_from_each_node_and_stops_at_dead_ends() {
    let mut edges = EdgeList::default();
    (0..11).for_each(|node| edges.add_edge(&node.to_string(), &(node + 1).to_string(), None));
    let all = walks(&Sampler::Node2vec(Node2vec::default()), &edges.build(true).0, 200, 5);
    for round in all.chunks(12) {
        let mut round = round.to_vec();
        round.sort();
        assert_eq!(
            round,
            (0..12).map(|start| (start..12.min(start + 5)).collect::<Vec<_>>()).collect::<Vec<_>>()
        );
    }
    assert_ne!(all[..12], all[12..24]);
}
