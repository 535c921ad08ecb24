//! The nearest vectors by cosine: exact while that is affordable, and else within a few k-means cells.

use itertools::Itertools;
use ndarray::ArrayView2;
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_numeric::kernel::{COLUMNS, dots};
use tne_numeric::{Lanes, Ragged, Rows, Seed, dense, vectorised};

use crate::cluster::kmeans;

/// Up to this many pairs, all are compared.
const MAX_EXACT: usize = 1_500_000_000;
const CELL_SIZE: usize = 1000;
const CELLS_SEARCHED: usize = 4;
/// The cells are learnt from this many vectors each.
const SAMPLE_PER_CELL: usize = 20;
const QUERIES_PER_TASK: usize = 64;
const TARGETS_PER_TILE: usize = 256;

/// A copy of `vectors` in which dot products are cosines.
pub(crate) fn directions(vectors: ArrayView2<f32>) -> Rows {
    let mut rows = Rows::from_array(vectors);
    dense::set_row_lengths(rows.view_mut(), 1.0);
    rows
}

/// For each of `queries`, the `count` of `targets` whose `directions` are nearest, among those that
/// `accept` allows it.
pub(crate) fn nearest(
    directions: &Rows,
    queries: &[u32],
    targets: &[u32],
    count: usize,
    accept: impl Fn(u32, u32) -> bool + Sync,
) -> Result<Ragged<u32>> {
    let progress = Progress::start("nearest vectors", queries.len());
    let search = |queries: &[u32], targets: &[u32]| -> Result<Vec<Vec<u32>>> {
        let task = |queries: &[u32]| {
            progress
                .advance(queries.len())
                .map(|()| best(directions, queries, directions, targets, count, &accept))
        };
        Ok(queries.par_chunks(QUERIES_PER_TASK).map(task).collect::<Result<Vec<_>>>()?.concat())
    };
    if queries.len() * targets.len() <= MAX_EXACT {
        return Ok(search(queries, targets)?.into_iter().collect());
    }
    let cells = targets.len().div_ceil(CELL_SIZE);
    let sample =
        crate::select_rows(directions.view(), targets.iter().copied().step_by(CELL_SIZE / SAMPLE_PER_CELL));
    let centres = self::directions(kmeans::centres(sample.view(), cells, Seed::new(0))?.view());
    let all_cells = (0..cells as u32).collect_vec();
    let cell_of = |nodes: &[u32]| -> Vec<u32> {
        let task = |nodes: &[u32]| best(directions, nodes, &centres, &all_cells, 1, |_, _| true).concat();
        nodes.par_chunks(QUERIES_PER_TASK).flat_map_iter(task).collect()
    };
    let members = Ragged::grouped(cells, cell_of(targets).into_iter().zip(targets.iter().copied()));
    let askers = Ragged::grouped(cells, cell_of(queries).into_iter().zip(0..queries.len()));
    let mut found = vec![Vec::new(); queries.len()];
    for (askers, around) in
        askers.iter().zip(best(&centres, &all_cells, &centres, &all_cells, CELLS_SEARCHED, |_, _| true))
    {
        let targets = around.iter().flat_map(|&cell| &members[cell as usize]).copied().collect_vec();
        // Many equal vectors can't be divided, and then any of them will do.
        let targets = targets
            .iter()
            .copied()
            .step_by(targets.len() / (8 * CELLS_SEARCHED * CELL_SIZE) + 1)
            .collect_vec();
        let own = search(&askers.iter().map(|&asker| queries[asker]).collect_vec(), &targets)?;
        askers.iter().zip(own).for_each(|(&asker, own)| found[asker] = own);
    }
    Ok(found.into_iter().collect())
}

/// Compares every query with every target.
fn best(
    left: &Rows,
    queries: &[u32],
    right: &Rows,
    targets: &[u32],
    count: usize,
    accept: impl Fn(u32, u32) -> bool,
) -> Vec<Vec<u32>> {
    let rows = |matrix, nodes: &[u32]| -> Vec<&[Lanes]> {
        nodes.iter().map(|&node| Rows::row(matrix, node as usize)).collect()
    };
    let own = rows(left, queries);
    // Each list is kept in order, so that its last is the cosine to beat.
    let mut lists: Vec<Vec<(f32, u32)>> = vec![Vec::new(); queries.len()];
    let mut tile = vec![0.0; queries.len() * TARGETS_PER_TILE];
    for targets in targets.chunks(TARGETS_PER_TILE) {
        let others = rows(right, targets);
        vectorised!(simd => {
            dots(simd, &own, &others, &mut tile);
            for ((list, &query), cosines) in lists.iter_mut().zip(queries).zip(tile.chunks(targets.len().next_multiple_of(COLUMNS))) {
                let mut least = list.get(count - 1).map_or(f32::MIN, |last| last.0);
                for (cosines, targets) in cosines.chunks(32).zip(targets.chunks(32)) {
                    if !cosines.iter().fold(false, |any, &cosine| any | (cosine > least)) {
                        continue;
                    }
                    for (&cosine, &target) in cosines.iter().zip(targets) {
                        if cosine > least && accept(query, target) {
                            list.insert(list.partition_point(|kept| kept.0 >= cosine), (cosine, target));
                            list.truncate(count);
                            least = list.get(count - 1).map_or(f32::MIN, |last| last.0);
                        }
                    }
                }
            }
        });
    }
    lists.into_iter().map(|list| list.into_iter().map(|(_, target)| target).collect()).collect()
}
