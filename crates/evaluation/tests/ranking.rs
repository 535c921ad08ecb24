//! The ranking measures, against lists that are written out in full.

use itertools::Itertools;
use rand::seq::SliceRandom;
use tne_evaluation::links::ranking::Task;
use tne_evaluation::links::{HeldOut, Heuristic, Pair, Split};
use tne_evaluation::{Measure, Metric};
use tne_graph::generate::Planted;
use tne_numeric::Seed;

/// The other end of a pair, its score, and whether it is held out.
type Entry = (u32, f32, bool);

fn split(seed: Seed) -> Split {
    let planted = Planted { nodes: 80, edges: 400, communities: 4, mixing: 0.3, exponent: 3.0 };
    HeldOut::Random.split(&planted.generate(seed).unwrap().0, 0.2, seed).unwrap()
}

/// Every non-edge that starts at `node`.
fn pairs(split: &Split, node: u32, score: &impl Fn(Pair) -> f32) -> Vec<Entry> {
    let others = split.graph.nodes().filter(|&other| other != node && !split.graph.has_edge(node, other));
    let pair = |other: u32| (node.min(other), node.max(other));
    others.map(|other| (other, score(pair(other)), split.test.edges.contains(&pair(other)))).collect()
}

/// The mean of `measure` over orders in which ties fall at random.
fn expected(list: &[Entry], measure: impl Fn(&[bool]) -> f64) -> f64 {
    const ORDERS: usize = 300;
    let (mut list, mut stream) = (list.to_vec(), Seed::new(0).stream(0));
    let once = |_| {
        list.shuffle(&mut stream);
        list.sort_by(|a, b| b.1.total_cmp(&a.1));
        measure(&list.iter().map(|own| own.2).collect_vec())
    };
    (0..ORDERS).map(once).sum::<f64>() / ORDERS as f64
}

fn naive(split: &Split, score: impl Fn(Pair) -> f32) -> [(Metric, f64); 6] {
    let found = |hits: &[bool], count: usize| hits.iter().take(count).filter(|&&hit| hit).count() as f64;
    let gain = |hits: &[bool]| {
        hits.iter().take(20).positions(|&hit| hit).map(|place| 1.0 / (place as f64 + 2.0).log2()).sum::<f64>()
    };
    let mut lists = split.graph.nodes().map(|node| pairs(split, node, &score)).collect_vec();
    let whole = lists
        .iter()
        .zip(0..)
        .flat_map(|(list, node)| list.iter().copied().filter(move |own| own.0 > node))
        .collect_vec();
    lists.retain(|list| list.iter().any(|own| own.2));
    let precision_at = |level: f32| {
        let above = whole.iter().filter(|own| own.1 >= level).map(|own| own.2).collect_vec();
        found(&above, usize::MAX) / above.len() as f64
    };
    let edges = whole.iter().filter(|own| own.2).map(|own| precision_at(own.1));
    let mean = |of_list: &dyn Fn(&[Entry]) -> f64| {
        lists.iter().map(|list| of_list(list)).sum::<f64>() / lists.len() as f64
    };
    let ideal = |hits: &[bool]| gain(&vec![true; found(hits, usize::MAX) as usize]);
    let rank = |hits: &[bool]| 1.0 + hits.iter().position(|&hit| hit).unwrap() as f64;
    [
        (Metric::PrecisionAt100, expected(&whole, |hits| found(hits, 100) / 100.0)),
        (Metric::AveragePrecision, edges.sum::<f64>() / split.test.edges.len() as f64),
        (Metric::RecallAt20, mean(&|list| expected(list, |hits| found(hits, 20) / found(hits, usize::MAX)))),
        (Metric::NdcgAt20, mean(&|list| expected(list, |hits| gain(hits) / ideal(hits)))),
        (Metric::HitsAt10, mean(&|list| expected(list, |hits| found(hits, 10).min(1.0)))),
        (Metric::Mrr, mean(&|list| 1.0 / expected(list, rank))),
    ]
}

fn assert_close(measures: &[Measure], wanted: [(Metric, f64); 6], tolerance: f64) {
    let means = Measure::means(measures).into_iter().collect_vec();
    for (metric, wanted) in wanted {
        let own = means.iter().find(|own| own.0 == metric).unwrap().1;
        assert!((own - wanted).abs() < tolerance, "{metric}: {own} for {wanted}");
    }
}

#[test]
fn each_measure_matches_the_full_lists_with_and_without_ties() {
    // With few levels the full lists are a sample of the orders, so they are less exact.
    for (levels, tolerance) in [(1_000_003, 1e-9), (7, 0.01), (1, 0.03)] {
        let split = split(Seed::new(levels));
        let score = |(u, v): Pair| ((u64::from(u * 100 + v) * 7919) % levels) as f32;
        let fill = |(): &mut (), askers: &[u32], scores: &mut [f32]| {
            let pairs = askers.iter().cartesian_product(split.graph.nodes().collect_vec());
            scores.iter_mut().zip(pairs).for_each(|(out, (&u, v))| *out = score((u.min(v), u.max(v))));
        };
        assert_close(
            &Task::new(&split, Seed::new(0)).measure(|| (), fill).unwrap(),
            naive(&split, score),
            tolerance,
        );
    }
}

#[test]
fn the_heuristics_rank_by_their_definitions() {
    let split = split(Seed::new(1));
    let (graph, task) = (&split.graph, Task::new(&split, Seed::new(0)));
    let degree = |node: u32| graph.degree(node) as f64;
    let three_steps = |(u, v): Pair| {
        let middles = graph.neighbours(u).iter().cartesian_product(graph.neighbours(v));
        middles
            .filter(|&(&a, &b)| graph.has_edge(a, b))
            .map(|(&a, &b)| (degree(a) * degree(b)).powf(-0.5))
            .sum::<f64>() as f32
    };
    assert_close(&Heuristic::ThreeSteps.ranking(&task).unwrap(), naive(&split, three_steps), 0.01);
    let allocation =
        |(u, v): Pair| graph.common_neighbours(u, v).map(|middle| 1.0 / degree(middle)).sum::<f64>() as f32;
    assert_close(&Heuristic::ResourceAllocation.ranking(&task).unwrap(), naive(&split, allocation), 0.01);
}
