//! The search against sorting all cosines, and the map against the groups that it was given.

use itertools::Itertools;
use ndarray::Array2;
use tne_context::Context;
use tne_geometry::nearest::{Effort, directions, nearest};
use tne_geometry::tsne;
use tne_numeric::{Rows, Seed};

/// Vectors around `groups` random centres, which the rows take in turn.
fn grouped(rows: usize, groups: usize, noise: f32) -> Rows {
    let centres = Rows::uniform(groups, 20, 1.0, Seed::new(1)).into_array();
    let noise = Rows::uniform(rows, 20, noise, Seed::new(2)).into_array();
    directions(
        Array2::from_shape_fn((rows, 20), |(row, d)| centres[(row % groups, d)] + noise[(row, d)]).view(),
    )
}

fn by_sorting(vectors: &Rows, query: u32, count: usize) -> Vec<u32> {
    let cosines = vectors.view().dot(&vectors.view().row(query as usize));
    let others = (0..vectors.count() as u32).filter(|&other| other != query);
    others.k_smallest_by(count, |&a, &b| cosines[b as usize].total_cmp(&cosines[a as usize])).collect()
}

#[test]
fn a_small_search_is_exact_for_any_count() {
    let (vectors, all) = (grouped(301, 5, 1.0), (0..301).collect_vec());
    for count in [0, 1, 7, usize::MAX] {
        let found = nearest(&vectors, &all[..9], &all, count, Effort::Bounded, |u, v| u != v).unwrap();
        for (list, query) in found.iter().zip(0..) {
            assert_eq!(
                list.iter().map(|own| own.node).collect_vec(),
                by_sorting(&vectors, query, count.min(300))
            );
        }
    }
}

#[test]
fn a_large_search_finds_most_neighbours() {
    let (vectors, all) = (grouped(21_000, 300, 0.6), (0..21_000).collect_vec());
    assert!(!Effort::Bounded.is_exact(all.len(), all.len()));
    let found = nearest(&vectors, &all, &all, 10, Effort::Bounded, |u, v| u != v).unwrap();
    let hits = |query: u32| {
        let truth = by_sorting(&vectors, query, 10);
        found[query as usize].iter().filter(|own| truth.contains(&own.node)).count()
    };
    let recall = (0..100).map(hits).sum::<usize>() as f64 / 1000.0;
    assert!(recall > 0.9, "{recall}");
}

#[test]
fn the_map_keeps_groups_apart_on_any_number_of_threads() {
    let (vectors, all) = (grouped(2500, 25, 0.5), (0..2500).collect_vec());
    let map = |threads: usize| {
        Context { threads: Some(threads), ..Context::default() }.run(|| {
            let near = nearest(&vectors, &all, &all, tsne::NEIGHBOURS, Effort::Bounded, |u, v| u != v)?;
            tsne::layout(&near, &vec![[0.0; 2]; all.len()], Seed::new(0))
        })
    };
    let points = map(1).unwrap();
    assert!(points == map(3).unwrap());
    let distance = |a: usize, b: usize| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]);
    let is_at_home = |&node: &usize| {
        let others = (0..points.len()).filter(|&other| other != node);
        others.min_by(|&a, &b| distance(node, a).total_cmp(&distance(node, b))).unwrap() % 25 == node % 25
    };
    assert!((0..500).filter(is_at_home).count() >= 495);
}
