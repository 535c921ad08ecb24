//! How often each node has each topic, and the sums that let a draw skip most topics.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use itertools::izip;
use rayon::prelude::*;
use tne_numeric::kernel::{load, sum_lanes};
use tne_numeric::{LANES, Lanes, Rows, Stream, prefetch, unit, vectorised};

/// How many moves ahead their counts are requested from memory.
const LOOKAHEAD: usize = 64;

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

    /// phi_vk as the sums have it, and without one of its positions.
    #[inline(always)]
    pub fn phi_with_and_without(&self, node: usize, topic: usize) -> (f32, f32) {
        let count = self.by_node.values(node)[topic] + self.beta;
        (count * self.scales.values(0)[topic], (count - 1.0) * self.own_scales.values(0)[topic])
    }

    /// The topic that `mark`, from 0 to the total, picks for a position with the topic `old`. The sums still
    /// count that position, so its own topic is sometimes turned down.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &self,
        simd: S,
        node: usize,
        old: usize,
        mark: f32,
        stream: &mut Stream,
    ) -> Option<usize> {
        let new = self.topic_at(simd, node, mark).unwrap_or(old);
        if new != old {
            return Some(new);
        }
        let (with, without) = self.phi_with_and_without(node, old);
        (unit(stream) * with <= without).then_some(old)
    }

    /// Finds the run in which the sums pass `mark`, a lane of that run, and a topic in the lane.
    #[inline(always)]
    fn topic_at<S: Simd>(&self, simd: S, node: usize, mark: f32) -> Option<usize> {
        let (run, mark) = passed(load(simd, &self.running[node]), mark);
        let first = run * self.run_width();
        let parts = first..(first + self.run_width()).min(self.by_node.width());
        let (counts, scales) = (self.by_node.row(node).get(parts.clone())?, self.scales.lanes().get(parts)?);
        let (lane, mark) = passed(running_sum(phi_sums(simd, counts, scales, self.beta)), mark);
        let mut sum = 0.0;
        let before = counts.iter().zip(scales).skip(1).rev().filter(|(counts, scales)| {
            sum += (counts.0[lane % LANES] + self.beta) * scales.0[lane % LANES];
            sum <= mark
        });
        let topic = (first + counts.len()).checked_sub(1 + before.count())? * LANES + lane;
        // Rounding can leave the mark past the end.
        (lane < LANES && topic < self.by_node.dim()).then_some(topic)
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

/// How many of the running `sums` are at most `mark`, and what they leave of it.
#[inline(always)]
fn passed<S: Simd>(sums: f32x16<S>, mark: f32) -> (usize, f32) {
    let count = sums.simd_le(mark).to_bitmask().trailing_ones() as usize;
    (count, mark - sums.shift_elements_right::<1>(0.0)[count % LANES])
}

#[inline(always)]
fn running_sum<S: Simd>(mut sums: f32x16<S>) -> f32x16<S> {
    sums += sums.shift_elements_right::<1>(0.0);
    sums += sums.shift_elements_right::<2>(0.0);
    sums += sums.shift_elements_right::<4>(0.0);
    sums + sums.shift_elements_right::<8>(0.0)
}

/// The sum of phi_vk in each lane of a run.
#[inline(always)]
fn phi_sums<S: Simd>(simd: S, counts: &[Lanes], scales: &[Lanes], beta: f32) -> f32x16<S> {
    let mut sums = f32x16::splat(simd, 0.0);
    for (counts, scales) in counts.iter().zip(scales) {
        sums += (load(simd, counts) + beta) * load(simd, scales);
    }
    sums
}

#[inline(always)]
fn running_sums<S: Simd>(simd: S, row: &[Lanes], scales: &[Lanes], beta: f32, run_width: usize) -> Lanes {
    let (mut running, mut sum) = (Lanes::default(), 0.0);
    let mut runs = row.chunks(run_width).zip(scales.chunks(run_width));
    for end in &mut running.0 {
        if let Some((counts, scales)) = runs.next() {
            sum += sum_lanes(phi_sums(simd, counts, scales, beta));
        }
        *end = sum;
    }
    running
}
