//! The nearest vectors by cosine: exact while that is affordable, and else within the nearest k-means cells.

use std::cmp::Ordering;
use std::collections::HashMap;

use itertools::Itertools;
use ndarray::ArrayView2;
use rayon::prelude::*;
use tne_context::{Progress, Result, checkpoint};
use tne_numeric::kernel::{COLUMNS, dots};
use tne_numeric::{Lanes, Ragged, Rows, dense, prefetch, vectorised};

use crate::kmeans;

const MIN_PROBES: usize = 4;
/// A query meets its candidates in about this many cells, until the cells would be too many.
const PROBES: usize = 12;
/// The cells are learnt from this many vectors each.
const SAMPLE_PER_CELL: usize = 16;
/// A cell this many times the mean size holds vectors so alike that some of them will do.
const MAX_CROWDING: usize = 12;
const QUERIES_PER_TASK: usize = 32;
const TARGETS_PER_TILE: usize = 16;

/// A node near another.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Neighbour {
    /// Its row.
    pub node: u32,
    /// The cosine of their vectors.
    pub cosine: f32,
}

/// How hard a search tries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// It compares every pair, however many there are.
    Exact,
    /// It does so up to 20,000 nodes. Past that its time grows about as the nodes do, and it misses some neighbours.
    Bounded,
    /// It starts to miss some at 5,000 nodes, and misses more. That is enough for a map.
    Quick,
}

impl Effort {
    /// Whether a search of this size compares every pair.
    pub fn is_exact(self, queries: usize, targets: usize) -> bool {
        self.candidates(queries, targets).is_none()
    }

    /// About how many targets each query meets, unless it meets all.
    fn candidates(self, queries: usize, targets: usize) -> Option<usize> {
        let (candidates, max_exact) = match self {
            Self::Exact => return None,
            Self::Bounded => (3072, 20_000 * 20_000),
            Self::Quick => (1280, 5000 * 5000),
        };
        (targets > 2 * candidates && queries * targets > max_exact).then_some(candidates)
    }
}

/// A copy of `vectors` in which dot products are cosines.
pub fn directions(vectors: ArrayView2<f32>) -> Rows {
    let mut rows = Rows::from_array(vectors);
    dense::set_row_lengths(rows.view_mut(), 1.0);
    rows
}

/// For each of `queries`, the `count` of `targets` whose `directions` are nearest, among those that
/// `accept` allows it. The nearest come first, and of equals the lowest.
pub fn nearest(
    directions: &Rows,
    queries: &[u32],
    targets: &[u32],
    count: usize,
    effort: Effort,
    accept: impl Fn(u32, u32) -> bool + Sync,
) -> Result<Ragged<Neighbour>> {
    let search = Search { queries: directions, targets: directions, count: count.min(targets.len()), accept };
    match effort.candidates(queries.len(), targets.len()) {
        None => search.among(queries, targets, "nearest vectors"),
        Some(candidates) => search.in_cells(queries, targets, candidates),
    }
}

struct Search<'a, A> {
    queries: &'a Rows,
    targets: &'a Rows,
    count: usize,
    accept: A,
}

/// The best targets that one query has met so far, and some others.
#[derive(Default)]
struct Shortlist {
    query: u32,
    found: Vec<Neighbour>,
    /// The cosine to beat.
    least: f32,
}

fn nearer(a: &Neighbour, b: &Neighbour) -> Ordering {
    b.cosine.total_cmp(&a.cosine).then(a.node.cmp(&b.node))
}

impl Shortlist {
    fn new(query: u32) -> Self {
        Self { query, found: Vec::new(), least: f32::MIN }
    }

    /// Keeps only the `count` best.
    fn prune(&mut self, count: usize) {
        if self.found.len() > count {
            self.least = self.found.select_nth_unstable_by(count, nearer).1.cosine;
            self.found.truncate(count);
        }
    }

    fn into_sorted(mut self, count: usize) -> Vec<Neighbour> {
        self.prune(count);
        self.found.sort_unstable_by(nearer);
        self.found
    }
}

impl<A: Fn(u32, u32) -> bool + Sync> Search<'_, A> {
    /// Compares every query with every target.
    fn among(&self, queries: &[u32], targets: &[u32], step: &'static str) -> Result<Ragged<Neighbour>> {
        let progress = Progress::start(step, queries.len());
        let task = |queries: &[u32]| {
            progress.advance(queries.len())?;
            let mut lists = queries.iter().map(|&query| Shortlist::new(query)).collect_vec();
            self.meet(&mut lists, targets);
            Ok(lists.into_iter().map(|list| list.into_sorted(self.count)).collect())
        };
        Ok(Ragged::joined(queries.par_chunks(QUERIES_PER_TASK).map(task).collect::<Result<_>>()?))
    }

    /// Compares each query with the targets in the cells whose centres are nearest to it.
    fn in_cells(&self, queries: &[u32], targets: &[u32], candidates: usize) -> Result<Ragged<Neighbour>> {
        let cells = (targets.len() * PROBES / candidates).min(2 * targets.len().isqrt());
        let cell_size = targets.len() / cells;
        let probes = (candidates / cell_size).max(MIN_PROBES);
        let sample = targets.iter().copied().step_by(cell_size / SAMPLE_PER_CELL);
        let centres = kmeans::rough_centres(dense::select_rows(self.targets.view(), sample).view(), cells)?;
        let centres = directions(centres.view());
        let nearest_cells = |nodes: &[u32], count: usize| {
            let search = Search { queries: self.queries, targets: &centres, count, accept: |_, _| true };
            search.among(nodes, &(0..cells as u32).collect_vec(), "cells of near vectors")
        };
        let probed = nearest_cells(queries, probes)?;
        let homes = if queries == targets { &probed } else { &nearest_cells(targets, 1)? };
        let members =
            Ragged::grouped(cells, homes.iter().map(|own| own[0].node).zip(targets.iter().copied()));

        let members =
            Ragged::from_parallel(cells, |cell| self.thinned(&members[cell], MAX_CROWDING * cell_size));
        let progress = Progress::start("nearest vectors", probes);
        let mut lists = queries.iter().map(|&query| Shortlist::new(query)).collect_vec();
        for probe in 0..probes {
            let visitors = Ragged::grouped(cells, probed.iter().map(|own| own[probe].node).zip(0usize..));
            let mut take = |&visitor: &usize| std::mem::take(&mut lists[visitor]);
            let mut groups = visitors.iter().map(|own| own.iter().map(&mut take).collect_vec()).collect_vec();
            groups.par_iter_mut().enumerate().try_for_each(|(cell, group)| {
                let targets = &members[cell];
                let meet = |lists: &mut [Shortlist]| checkpoint().map(|()| self.meet(lists, targets));
                group.par_chunks_mut(QUERIES_PER_TASK).with_min_len(8).try_for_each(meet)
            })?;
            visitors
                .items()
                .iter()
                .zip(groups.into_iter().flatten())
                .for_each(|(&at, list)| lists[at] = list);
            progress.advance(1)?;
        }
        let sorted: Vec<_> = lists.into_par_iter().map(|list| list.into_sorted(self.count)).collect();
        Ok(sorted.into_iter().collect())
    }

    /// At most `limit` of `members`. Spare copies of one vector go first.
    fn thinned(&self, members: &[u32], limit: usize) -> Vec<u32> {
        let mut members = members.to_vec();
        if members.len() > limit {
            let mut copies = HashMap::new();
            members.retain(|&node| {
                let bits = self.targets.values(node as usize).iter().map(|x| x.to_bits()).collect_vec();
                *copies.entry(bits).and_modify(|earlier| *earlier += 1).or_insert(0) <= self.count
            });
        }
        members.iter().copied().step_by(members.len().div_ceil(limit).max(1)).collect()
    }

    /// Shows `targets` to each of `lists`.
    fn meet(&self, lists: &mut [Shortlist], targets: &[u32]) {
        let queries = lists.iter().map(|list| self.queries.row(list.query as usize)).collect_vec();
        queries.iter().copied().flatten().for_each(prefetch);
        let rows: Vec<&[Lanes]> = targets.iter().map(|&target| self.targets.row(target as usize)).collect();
        let mut tile = vec![0.0; lists.len() * TARGETS_PER_TILE];
        vectorised!(simd => {
            let mut ahead = rows.chunks(TARGETS_PER_TILE).skip(1);
            for (rows, targets) in rows.chunks(TARGETS_PER_TILE).zip(targets.chunks(TARGETS_PER_TILE)) {
                ahead.next().unwrap_or_default().iter().copied().flatten().for_each(prefetch);
                dots(simd, &queries, rows, &mut tile);
                for (list, cosines) in lists.iter_mut().zip(tile.chunks(rows.len().next_multiple_of(COLUMNS))) {
                    if !cosines.iter().fold(false, |any, &cosine| any | (cosine > list.least)) {
                        continue;
                    }
                    for (&cosine, &node) in cosines.iter().zip(targets) {
                        if cosine > list.least && (self.accept)(list.query, node) {
                            list.found.push(Neighbour { node, cosine });
                        }
                    }
                    if list.found.len() >= 2 * self.count {
                        list.prune(self.count);
                    }
                }
            }
        });
    }
}
