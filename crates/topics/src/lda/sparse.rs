//! Draws among many topics. The part of the odds with n_dk needs only the walk's few topics, and the part with
//! alpha has running sums for each node (after Yao, Mimno and McCallum 2009). So a draw hardly grows with K.

use std::hint::select_unpredictable;

use tne_numeric::kernel::Simd;
use tne_numeric::{Stream, prefetch, unit, vectorised};
use tne_samplers::Walks;

use super::counts::Counts;

/// How many positions ahead a node's counts are requested from memory.
const LOOKAHEAD: usize = 16;
const ABSENT: u16 = u16::MAX;

/// One of a walk's topics.
#[derive(Clone, Copy)]
struct Held {
    topic: usize,
    /// n_dk.
    count: f32,
    scale: f32,
    /// The sum of the odds up to here, in the current draw.
    running: f32,
}

/// The few topics that one walk has.
struct WalkTopics {
    held: Vec<Held>,
    /// Each topic's position in `held`.
    slots: Vec<u16>,
}

impl WalkTopics {
    #[inline(always)]
    fn clear(&mut self) {
        self.held.drain(..).for_each(|held| self.slots[held.topic] = ABSENT);
    }

    #[inline(always)]
    fn add(&mut self, topic: usize, counts: &Counts) {
        if self.slots[topic] == ABSENT {
            self.slots[topic] = self.held.len() as u16;
            self.held.push(Held { topic, count: 0.0, scale: counts.scales.values(0)[topic], running: 0.0 });
        }
        self.held[usize::from(self.slots[topic])].count += 1.0;
    }

    /// Gives a position of `node`, which has the topic `old`, a new one. It asks memory for the
    /// counts that the node `soon` will need.
    #[inline(always)]
    fn redraw<S: Simd>(
        &mut self,
        simd: S,
        [node, soon]: [usize; 2],
        old: usize,
        alpha: f32,
        counts: &Counts,
        stream: &mut Stream,
    ) -> usize {
        let (row, next) = (counts.by_node.values(node), counts.by_node.values(soon));
        let (listed_phi, own_phi) = counts.phi_with_and_without(node, old);
        self.held[usize::from(self.slots[old])].count -= 1.0;
        let mut of_walk = 0.0;
        for held in &mut self.held {
            prefetch(&next[held.topic]);
            let phi = (row[held.topic] + counts.beta) * held.scale;
            of_walk += held.count * select_unpredictable(held.topic == old, own_phi, phi);
            held.running = of_walk;
        }
        let shortfall = (own_phi - listed_phi).max(0.0);
        loop {
            let mark = unit(stream) * (of_walk + alpha * (counts.total(node) + shortfall));
            if mark < of_walk {
                let slot = self.held.iter().filter(|held| held.running <= mark).count();
                self.held[slot].count += 1.0;
                return self.held[slot].topic;
            }
            if let Some(new) = counts.draw(simd, node, old, (mark - of_walk) / alpha, stream) {
                self.add(new, counts);
                return new;
            }
        }
    }
}

/// Draws new `topics` for `walks`.
pub(super) fn resample(walks: &Walks, topics: &mut [u16], alpha: f32, counts: &Counts, stream: &mut Stream) {
    let (nodes, k) = (walks.items(), counts.by_node.dim());
    let mut own = WalkTopics { held: Vec::new(), slots: vec![ABSENT; k] };
    vectorised!(simd => for span in (0..walks.len()).map(|walk| walks.span(walk)) {
        own.clear();
        topics[span.clone()].iter().for_each(|&topic| own.add(topic.into(), counts));
        for at in span {
            if let Some(&ahead) = nodes.get(at + LOOKAHEAD) {
                prefetch(&counts.by_node.values(ahead as usize)[usize::from(topics[at + LOOKAHEAD])]);
            }
            let pair = [at, (at + 2).min(nodes.len() - 1)].map(|at| nodes[at] as usize);
            topics[at] = own.redraw(simd, pair, topics[at].into(), alpha, counts, stream) as u16;
        }
    });
}
