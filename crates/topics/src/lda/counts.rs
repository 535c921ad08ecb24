//! How often each node has each topic, and the sums that let a draw skip most topics.

use itertools::izip;
use rayon::prelude::*;
use tne_numeric::kernel::{Simd, load, sum_lanes};
use tne_numeric::{LANES, Lanes, Rows, prefetch, vectorised};

/// How many moves ahead their counts are requested from memory.
const LOOKAHEAD: usize = 16;

/// A position whose topic changed.
#[derive(Clone, Copy, Default)]
struct Move {
    node: u32,
    from: u16,
    to: u16,
}

/// The moves of a block of walks, and what they add to each topic.
pub(super) struct Moves {
    /// For each thread, those of its range of nodes.
    lists: Vec<Vec<Move>>,
    by_topic: Vec<i32>,
}

pub(super) struct Counts {
    pub beta: f32,
    /// n_vk.
    pub by_node: Rows,
    /// n_k.
    by_topic: Vec<i64>,
    /// 1 / (n_k + V * beta), in one row.
    pub scales: Rows,
    /// The same once a position has left the topic.
    pub own_scales: Rows,
    /// With many topics, for each node the running sum of phi_vk at the end of each of [`LANES`] runs of topics.
    running: Vec<Lanes>,
}

impl Counts {
    /// From n_vk.
    pub fn new(by_node: Rows, beta: f32) -> Self {
        let mut by_topic = vec![0; by_node.dim()];
        for node in 0..by_node.count() {
            by_topic.iter_mut().zip(by_node.values(node)).for_each(|(total, &count)| *total += count as i64);
        }
        let mut counts = Self {
            beta,
            scales: Rows::zeros(1, by_node.dim()),
            own_scales: Rows::zeros(1, by_node.dim()),
            running: vec![Lanes::default(); by_node.count()],
            by_topic,
            by_node,
        };
        counts.apply(&[]);
        counts
    }

    /// The [`Lanes`] of topics in one run.
    fn run_width(&self) -> usize {
        self.by_node.width().div_ceil(LANES)
    }

    /// Whether there are too many topics for dense draws.
    pub fn is_wide(&self) -> bool {
        self.by_node.width() > super::dense::MAX_WIDTH
    }

    /// The nodes in each thread's range.
    fn owned(&self) -> usize {
        self.by_node.count().div_ceil(rayon::current_num_threads())
    }

    /// What changed between the `old` and the `new` topics of the positions at `nodes`.
    pub fn moves(&self, nodes: &[u32], old: &[u16], new: &[u16]) -> Moves {
        let mut all = vec![Move::default(); nodes.len()];
        let all = filtered(
            izip!(nodes, old, new).map(|(&node, &from, &to)| Move { node, from, to }),
            &mut all,
            |one| one.from != one.to,
        );
        let mut by_topic = vec![0; self.by_topic.len()];
        for &Move { from, to, .. } in all {
            by_topic[usize::from(from)] -= 1;
            by_topic[usize::from(to)] += 1;
        }
        let owned = self.owned();
        let mut room = vec![Move::default(); all.len()];
        let of_range = |first: usize| {
            filtered(all.iter().copied(), &mut room, |one| (one.node as usize).wrapping_sub(first) < owned)
                .to_vec()
        };
        Moves { lists: (0..self.by_node.count()).step_by(owned).map(of_range).collect(), by_topic }
    }

    /// Makes `moves`, and brings the sums up to date. Each thread owns a range of nodes.
    pub fn apply(&mut self, moves: &[Moves]) {
        let smoothing = self.beta * self.by_node.count() as f32;
        for (topic, total) in self.by_topic.iter_mut().enumerate() {
            *total += moves.iter().map(|block| i64::from(block.by_topic[topic])).sum::<i64>();
            self.scales.values_mut(0)[topic] = 1.0 / (*total as f32 + smoothing);
            self.own_scales.values_mut(0)[topic] = 1.0 / ((*total - 1).max(0) as f32 + smoothing);
        }
        let (width, run_width) = (self.by_node.width(), self.run_width());
        let (owned, is_wide) = (self.owned(), self.is_wide());
        let ranges =
            self.by_node.lanes_mut().par_chunks_mut(owned * width).zip(self.running.par_chunks_mut(owned));
        ranges.enumerate().for_each(|(range, (rows, running))| {
            let counts: &mut [f32] = bytemuck::cast_slice_mut(rows);
            let cell =
                |node: u32, topic: u16| (node as usize - range * owned) * width * LANES + usize::from(topic);
            for list in moves.iter().map(|block| &block.lists[range]) {
                for (index, &Move { node, from, to }) in list.iter().enumerate() {
                    if let Some(ahead) = list.get(index + LOOKAHEAD) {
                        [ahead.from, ahead.to]
                            .iter()
                            .for_each(|&topic| prefetch(&counts[cell(ahead.node, topic)]));
                    }
                    counts[cell(node, from)] -= 1.0;
                    counts[cell(node, to)] += 1.0;
                }
            }
            if is_wide {
                vectorised!(simd => for (row, running) in rows.chunks(width).zip(running) {
                    *running = running_sums(simd, row, self.scales.lanes(), self.beta, run_width);
                });
            }
        });
    }

    /// The sum of phi_vk over all topics.
    #[inline(always)]
    pub fn total(&self, node: usize) -> f32 {
        self.running[node].0[LANES - 1]
    }

    /// The topic at which the running sum of phi_vk passes `mark`, unless rounding leaves it short.
    #[inline(always)]
    pub fn topic_at(&self, node: usize, mark: f32) -> Option<usize> {
        let running = &self.running[node].0;
        let run = running.iter().filter(|&&sum| sum <= mark).count();
        let (first, scales) = (run * self.run_width() * LANES, self.scales.values(0));
        let mut sum = if run == 0 { 0.0 } else { running[run - 1] };
        let topics = self.by_node.values(node).get(first..)?.iter().zip(&scales[first..]);
        // Counting to the end of the run is faster than a branch that can't be predicted.
        let passed = topics.take(self.run_width() * LANES).filter(|&(count, scale)| {
            sum += (count + self.beta) * scale;
            sum <= mark
        });
        Some(first + passed.count()).filter(|&topic| topic < scales.len())
    }

    /// The mean over positions of ln P(v|k).
    pub fn log_likelihood(&self) -> f64 {
        let of_node = |node: usize| -> f64 {
            let cells = self.by_node.values(node).iter().zip(self.scales.values(0));
            let seen = cells.filter(|&(&count, _)| count > 0.0);
            seen.map(|(&count, scale)| f64::from(count * ((count + self.beta) * scale).ln())).sum()
        };
        let terms: Vec<f64> = (0..self.by_node.count()).into_par_iter().map(of_node).collect();
        terms.iter().sum::<f64>() / self.by_topic.iter().sum::<i64>() as f64
    }
}

/// Those of `moves` that pass, in `room`, without a branch that can't be predicted.
#[inline(always)]
fn filtered(moves: impl Iterator<Item = Move>, room: &mut [Move], passes: impl Fn(Move) -> bool) -> &[Move] {
    let mut count = 0;
    for one in moves {
        room[count] = one;
        count += usize::from(passes(one));
    }
    &room[..count]
}

#[inline(always)]
fn running_sums<S: Simd>(simd: S, row: &[Lanes], scales: &[Lanes], beta: f32, run_width: usize) -> Lanes {
    let (mut running, mut sum) = (Lanes::default(), 0.0);
    let mut runs = row.chunks(run_width).zip(scales.chunks(run_width));
    for end in &mut running.0 {
        if let Some((counts, scales)) = runs.next() {
            let mut terms = load(simd, &Lanes::default());
            for (counts, scales) in counts.iter().zip(scales) {
                terms += (load(simd, counts) + beta) * load(simd, scales);
            }
            sum += sum_lanes(terms);
        }
        *end = sum;
    }
    running
}
