//! Draws among few topics: the odds of all are summed in vector lanes, and a draw picks a lane, then a
//! topic in it, with no branch. [`LANES`] walks are sampled in step, so that their draws share vectors.

use std::array::from_fn;
use std::hint::select_unpredictable;

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};
use rand::Rng;
use tne_numeric::kernel::{load, store};
use tne_numeric::{LANES, Lanes, Stream, prefetch, vectorised};
use tne_samplers::Walks;

use super::counts::Counts;

/// The most [`Lanes`] of topics. With more, the sparse draws are faster.
pub(super) const MAX_WIDTH: usize = 8;

/// Draws new `topics` for `walks`.
pub(super) fn resample(walks: &Walks, topics: &mut [u16], alpha: f32, counts: &Counts, stream: &mut Stream) {
    // A fixed width lets the loops over lanes unroll.
    match counts.by_node.width() {
        1 => vectorised!(simd => sample::<_, 1>(simd, walks, topics, alpha, counts, stream)),
        2 => vectorised!(simd => sample::<_, 2>(simd, walks, topics, alpha, counts, stream)),
        5 => vectorised!(simd => sample::<_, 5>(simd, walks, topics, alpha, counts, stream)),
        _ => vectorised!(simd => sample::<_, MAX_WIDTH>(simd, walks, topics, alpha, counts, stream)),
    }
}

/// `WIDTH` is the number of lanes of topics, or else [`MAX_WIDTH`].
#[inline(always)]
fn sample<S: Simd, const WIDTH: usize>(
    simd: S,
    walks: &Walks,
    topics: &mut [u16],
    alpha: f32,
    counts: &Counts,
    stream: &mut Stream,
) {
    let width = if WIDTH == MAX_WIDTH { counts.by_node.width().min(MAX_WIDTH) } else { WIDTH };
    let (nodes, table) = (walks.items(), counts.by_node.lanes());
    let (scales, own_scales) = (&counts.scales.lanes()[..width], &counts.own_scales.lanes()[..width]);
    let last_topic = counts.by_node.dim() as u16 - 1;
    let numbers: [Lanes; WIDTH] = from_fn(|part| Lanes(from_fn(|lane| (part * LANES + lane) as f32)));
    // For each walk, n_dk + alpha, and the running sums of the odds down each lane.
    let (mut held, mut running) = ([numbers; LANES], [numbers; LANES]);
    for first in (0..walks.len()).step_by(LANES) {
        let spans: [_; LANES] =
            from_fn(|d| if first + d < walks.len() { walks.span(first + d) } else { 0..0 });
        for (span, held) in spans.iter().zip(&mut held) {
            held.fill(Lanes([alpha; LANES]));
            topics[span.clone()]
                .iter()
                .for_each(|&topic| cast_slice_mut::<_, f32>(held)[usize::from(topic)] += 1.0);
        }
        // The last draw of each walk joins its counts in the next step. Changing them in whole vectors
        // spares the processor from waiting for a single number to be stored.
        let ahead = spans[LANES - 1].end.saturating_sub(spans[0].start);
        let mut drawn = [-1.0; LANES];
        for step in 0..spans.iter().map(|span| span.len()).max().unwrap_or(0) {
            let turns =
                || (0..LANES).map(|d| (d, spans[d].start + step)).filter(|&(d, at)| at < spans[d].end);
            let mut sums = [f32x16::splat(simd, 0.0); LANES];
            for (d, at) in turns() {
                let row = &table[nodes[at] as usize * width..][..width];
                // The same step of the next walks.
                if let Some(&ahead) = nodes.get(at + ahead) {
                    table[ahead as usize * width..][..width].iter().for_each(prefetch);
                }
                let mut sum = f32x16::splat(simd, 0.0);
                for part in 0..width {
                    let numbers = load(simd, &numbers[part]);
                    let is_old = numbers.simd_eq(f32::from(topics[at]));
                    let (of_walk, of_node) =
                        (load(simd, &held[d][part]), load(simd, &row[part]) + counts.beta);
                    let of_walk = numbers.simd_eq(drawn[d]).select(of_walk + 1.0, of_walk);
                    let of_walk = is_old.select(of_walk - 1.0, of_walk);
                    let own_phi = (of_node - 1.0) * load(simd, &own_scales[part]);
                    sum = is_old.select(own_phi, of_node * load(simd, &scales[part])).mul_add(of_walk, sum);
                    (held[d][part], running[d][part]) = (store(of_walk), store(sum));
                }
                sums[d] = sum;
            }
            let (lanes, rests) = pick_lanes(simd, sums, stream);
            for (d, at) in turns() {
                let lane = lanes[d] as usize % LANES;
                let passed = running[d][..width].iter().filter(|sums| sums.0[lane] <= rests[d]).count();
                // Rounding can leave the draw just past the last topic.
                let new = (lane + passed * LANES) as u16;
                topics[at] = select_unpredictable(new <= last_topic, new, topics[at]);
                drawn[d] = topics[at].into();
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
