//! Triangle counts.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use tne_context::{Result, checkpoint};
use tne_numeric::{Ragged, prefetch};

use crate::Graph;

const NODES_PER_TASK: usize = 256;

impl Graph {
    /// The number of triangles at each node of an undirected graph.
    pub fn triangles(&self) -> Result<Vec<u64>> {
        // Following edges only towards higher degree finds each triangle once, in time m^1.5.
        let degrees: Vec<u32> = self.nodes().map(|node| self.degree(node) as u32).collect();
        let rank = |node: u32| (degrees[node as usize], node);
        let upward = Ragged::from_parallel(self.node_count(), |u| {
            self.adjacency()[u].iter().copied().filter(move |&v| rank(v) > rank(u as u32))
        });
        let counts: Vec<AtomicU64> = self.nodes().map(|_| AtomicU64::new(0)).collect();
        let tasks = (0..self.node_count()).into_par_iter().step_by(NODES_PER_TASK);
        let per_thread = tasks.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        // For each node, 0 or else 1 plus its position among the current node's upward neighbours.
        let slots = || vec![0u32; self.node_count()];
        tasks.with_min_len(per_thread).try_for_each_init(slots, |slots, first| {
            let mut found = Vec::new();
            for u in first..self.node_count().min(first + NODES_PER_TASK) {
                if u + 1 < self.node_count() {
                    let next = upward[u + 1].iter().filter_map(|&v| upward[v as usize].first());
                    next.for_each(prefetch);
                }
                found.clear();
                found.resize(upward[u].len() + 1, 0u32);
                upward[u].iter().zip(1..).for_each(|(&v, slot)| slots[v as usize] = slot);
                for (&v, own) in upward[u].iter().zip(1..) {
                    let mut shared = 0;
                    // Without a branch, which would be mispredicted. Slot 0 takes the misses.
                    for slot in upward[v as usize].iter().map(|&w| slots[w as usize] as usize) {
                        let hit = u32::from(slot > 0);
                        found[slot] += hit;
                        shared += hit;
                    }
                    found[own] += shared;
                }
                let mut corners = 0;
                for (&v, &count) in upward[u].iter().zip(&found[1..]) {
                    slots[v as usize] = 0;
                    corners += u64::from(count);
                    if count > 0 {
                        counts[v as usize].fetch_add(count.into(), Ordering::Relaxed);
                    }
                }
                counts[u].fetch_add(corners / 2, Ordering::Relaxed);
            }
            checkpoint()
        })?;
        Ok(counts.into_iter().map(AtomicU64::into_inner).collect())
    }
}
