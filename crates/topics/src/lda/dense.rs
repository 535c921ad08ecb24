//! Draws among few topics: the odds of all are summed in vector lanes, and a draw picks a lane, then a
//! topic in it, with no branch. [`LANES`] walks are sampled in step, so that their draws share vectors.

use std::array::from_fn;
use std::hint::select_unpredictable;

use bytemuck::{cast_mut, cast_slice};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};
use rand::RngExt;
use tne_numeric::kernel::{load, store};
use tne_numeric::{LANES, Lanes, Stream, prefetch, vectorised};
use tne_samplers::Walks;

use super::counts::Counts;

/// The most [`Lanes`] of topics. With more, the sparse draws are faster.
pub(super) const MAX_WIDTH: usize = 8;
const MAX_TOPICS: usize = MAX_WIDTH * LANES;
/// A table of fewer lanes than this stays in the caches unasked.
const CACHED_LANES: usize = 1 << 15;

/// Draws new `topics` for `walks`.
pub(super) fn resample(walks: &Walks, topics: &mut [u16], alpha: f32, counts: &Counts, stream: &mut Stream) {
    // A fixed width lets the loops over lanes unroll.
    macro_rules! with_width {
        ($($width:literal)*) => {
            match counts.by_node.width() {
                $($width => vectorised!(simd => sample::<_, $width>(simd, walks, topics, alpha, counts, stream)),)*
                _ => vectorised!(simd => sample::<_, MAX_WIDTH>(simd, walks, topics, alpha, counts, stream)),
            }
        };
    }
    with_width!(1 2 3 4 5 6 7)
}

/// One walk's side of the odds.
#[derive(Clone, Copy)]
struct Walk {
    /// n_dk + alpha.
    counts: [Lanes; MAX_WIDTH],
    /// What n_vk + beta is multiplied by: `counts` times the topic's scale.
    factors: [Lanes; MAX_WIDTH],
    /// The running sums of the odds down each lane.
    running: [Lanes; MAX_WIDTH],
}

/// A topic's number in `lanes`. The remainder spares a check of the bounds.
#[inline(always)]
fn cell(lanes: &mut [Lanes; MAX_WIDTH], topic: u16) -> &mut f32 {
    &mut cast_mut::<_, [f32; MAX_TOPICS]>(lanes)[usize::from(topic) % MAX_TOPICS]
}

impl Walk {
    #[inline(always)]
    fn add(&mut self, topic: u16, change: f32, scale: f32) {
        *cell(&mut self.counts, topic) += change;
        *cell(&mut self.factors, topic) = *cell(&mut self.counts, topic) * scale;
    }
}

/// `WIDTH` is the number of lanes of topics.
#[inline(always)]
fn sample<S: Simd, const WIDTH: usize>(
    simd: S,
    walks: &Walks,
    topics: &mut [u16],
    alpha: f32,
    counts: &Counts,
    stream: &mut Stream,
) {
    let (nodes, table, beta) = (walks.items(), counts.by_node.lanes(), counts.beta);
    let topics = &mut topics[..nodes.len()];
    let last_topic = counts.by_node.dim() as u16 - 1;
    let [mut scales, mut own_scales] = [&counts.scales, &counts.own_scales]
        .map(|row| from_fn(|part| row.lanes().get(part).copied().unwrap_or_default()));
    let factors = scales.map(|scales: Lanes| Lanes(scales.0.map(|scale| alpha * scale)));
    let empty = Walk { counts: [Lanes([alpha; LANES]); MAX_WIDTH], factors, running: factors };
    let (mut held, mut rows) = ([empty; LANES], [&table[..WIDTH]; LANES]);
    for first in (0..walks.len()).step_by(LANES) {
        let spans: [_; LANES] =
            from_fn(|d| if first + d < walks.len() { walks.span(first + d) } else { 0..0 });
        for (span, walk) in spans.iter().zip(&mut held) {
            walk.counts[..WIDTH].copy_from_slice(&empty.counts[..WIDTH]);
            walk.factors[..WIDTH].copy_from_slice(&empty.factors[..WIDTH]);
            topics[span.clone()].iter().for_each(|&topic| walk.add(topic, 1.0, *cell(&mut scales, topic)));
        }
        let ahead = spans[LANES - 1].end.saturating_sub(spans[0].start);
        for step in 0..spans.iter().map(|span| span.len()).max().unwrap_or(0) {
            let turns =
                || (0..LANES).map(|d| (d, spans[d].start + step)).filter(|&(d, at)| at < spans[d].end);
            // Each loop goes through all walks, so that single numbers are stored long before vectors read them.
            for (d, at) in turns() {
                rows[d] = &table[nodes[at] as usize * WIDTH..][..WIDTH];
                // The position's own count leaves the walk, the topic and the node.
                let with = cast_slice::<_, f32>(rows[d])[usize::from(topics[at])] + beta;
                held[d].add(topics[at], -1.0, *cell(&mut own_scales, topics[at]) * (with - 1.0) / with);
            }
            if table.len() > CACHED_LANES {
                // The same step of the next walks.
                let next = turns().filter_map(|(_, at)| nodes.get(at + ahead));
                next.for_each(|&node| table[node as usize * WIDTH..][..WIDTH].iter().for_each(prefetch));
            }
            let mut sums = [f32x16::splat(simd, 0.0); LANES];
            for ((walk, row), total) in held.iter_mut().zip(rows).zip(&mut sums) {
                let mut sum = f32x16::splat(simd, 0.0);
                for (part, of_node) in row[..WIDTH].iter().enumerate() {
                    sum = (load(simd, of_node) + beta).mul_add(load(simd, &walk.factors[part]), sum);
                    if part + 1 < WIDTH {
                        walk.running[part] = store(sum);
                    }
                }
                *total = sum;
            }
            let (lanes, rests) = pick_lanes(simd, sums, stream);
            for (d, at) in turns() {
                let (walk, old, lane) = (&mut held[d], topics[at], lanes[d] as usize % LANES);
                let passed = walk.running[..WIDTH - 1].iter().filter(|sums| sums.0[lane] <= rests[d]).count();
                // Rounding can leave the draw just past the last topic.
                let new = (lane + passed * LANES) as u16;
                let new = select_unpredictable(new <= last_topic, new, old);
                *cell(&mut walk.factors, old) = *cell(&mut walk.counts, old) * *cell(&mut scales, old);
                walk.add(new, 1.0, *cell(&mut scales, new));
                topics[at] = new;
            }
        }
    }
}

/// Draws a lane of each vector in proportion to its value, and returns what is left of each draw.
#[inline(always)]
fn pick_lanes<S: Simd>(
    simd: S,
    mut sums: [f32x16<S>; LANES],
    stream: &mut Stream,
) -> ([i32; LANES], [f32; LANES]) {
    // Four rounds of interleaving transpose the matrix.
    for _ in 0..4 {
        let before = sums;
        for i in 0..LANES / 2 {
            (sums[2 * i], sums[2 * i + 1]) = before[i].interleave(before[i + LANES / 2]);
        }
    }
    for lane in 1..LANES {
        sums[lane] += sums[lane - 1];
    }
    let mut bits = [0u32; LANES];
    stream.fill(&mut bits);
    let draws =
        (u32x16::simd_from(simd, bits) >> 8).to_float::<f32x16<S>>() * (sums[LANES - 1] / (1 << 24) as f32);
    let (mut lanes, mut rests) = (i32x16::splat(simd, 0), draws);
    for (next, &sum) in (1..LANES as i32).zip(&sums) {
        let past = sum.simd_le(draws);
        (lanes, rests) = (past.select(i32x16::splat(simd, next), lanes), past.select(draws - sum, rests));
    }
    (lanes.into(), rests.into())
}
