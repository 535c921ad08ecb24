//! What every topic model returns.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use tne_numeric::{Ragged, Rows, Seed, Stream, unit};
use tne_samplers::Walks;

/// P(v|k) for all nodes and topics, and the topics of a corpus's positions.
///
/// P(v|k) is a floor that topic k gives every node, plus a sparse excess, so nothing here has the
/// size of nodes times topics.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Topics {
    floors: Vec<f32>,
    /// For each node, `(topic, excess)` in ascending order of topic.
    excess: Ragged<(u32, f32)>,
    /// P(k): each topic's share of the positions or memberships.
    shares: Vec<f32>,
    /// The topic of each position of each block, for the models that were fitted to walks.
    positions: Option<Vec<Vec<u16>>>,
    seed: Seed,
}

impl Topics {
    /// From the communities of each node, in ascending order. P(v|k) is uniform over k's members.
    pub fn from_memberships(memberships: &Ragged<u32>, seed: Seed) -> Self {
        let mut sizes = vec![0usize; memberships.items().iter().max().map_or(0, |&last| last as usize + 1)];
        memberships.items().iter().for_each(|&topic| sizes[topic as usize] += 1);
        let excess =
            memberships.iter().map(|own| own.iter().map(|&k| (k, 1.0 / sizes[k as usize] as f32))).collect();
        let shares = sizes.iter().map(|&size| size as f32 / memberships.items().len() as f32).collect();
        Self { floors: vec![0.0; sizes.len()], excess, shares, positions: None, seed }
    }

    /// From counts of nodes by topics, as the mean of a Dirichlet posterior.
    pub(crate) fn from_counts(counts: &Rows, prior: f64, positions: Vec<Vec<u16>>, seed: Seed) -> Self {
        // Counts this far below the prior move no probability in single precision.
        let least = (prior * 1e-4) as f32;
        let row = |node: usize| (0u32..).zip(counts.values(node)).filter(move |&(_, &count)| count > least);
        let mut totals = vec![0.0; counts.dim()];
        (0..counts.count()).flat_map(row).for_each(|(k, &count)| totals[k as usize] += f64::from(count));
        let scales: Vec<f64> =
            totals.iter().map(|total| 1.0 / (total + prior * counts.count() as f64)).collect();
        let scaled = |(k, &count): (u32, &f32)| (k, (f64::from(count) * scales[k as usize]) as f32);
        let sum: f64 = totals.iter().sum();
        Self {
            floors: scales.iter().map(|scale| (prior * scale) as f32).collect(),
            excess: (0..counts.count()).map(|node| row(node).map(scaled)).collect(),
            shares: totals.iter().map(|total| (total / sum) as f32).collect(),
            positions: Some(positions),
            seed,
        }
    }

    /// The number of topics.
    pub fn count(&self) -> usize {
        self.floors.len()
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.excess.len()
    }

    /// For each topic, the least P(v|k) that it gives any node.
    pub fn floors(&self) -> &[f32] {
        &self.floors
    }

    /// The topics whose P(v|k) for `node` exceeds their floor, and by how much.
    pub fn excess(&self, node: usize) -> &[(u32, f32)] {
        &self.excess[node]
    }

    /// P(v|k).
    pub fn probability(&self, node: usize, topic: u32) -> f32 {
        let own = self.excess(node);
        self.floors[topic as usize] + own.binary_search_by_key(&topic, |&(k, _)| k).map_or(0.0, |i| own[i].1)
    }

    /// The topics that `node` was seen in, each with P(k|v), from the likeliest down.
    pub fn memberships(&self, node: usize) -> Vec<(u32, f32)> {
        let mut own: Vec<_> =
            self.excess(node).iter().map(|&(k, p)| (k, p * self.shares[k as usize])).collect();
        let total: f32 = own.iter().map(|&(_, mass)| mass).sum();
        // Rounding keeps the equal shares of overlapping communities equal, so the lowest leads.
        own.iter_mut().for_each(|(_, mass)| *mass = (*mass / total * 1e5).round() / 1e5);
        own.sort_by(|a, b| b.1.total_cmp(&a.1));
        if own.is_empty() { vec![(0, 0.0)] } else { own }
    }

    /// The likeliest topic of each node.
    pub fn partition(&self) -> Vec<u32> {
        (0..self.node_count()).map(|node| self.memberships(node)[0].0).collect()
    }

    /// The topic of each position in `walks`, which is block number `block` of the corpus.
    ///
    /// With communities, a node keeps the previous position's if it belongs to it, and otherwise
    /// draws one of its own by P(v|k).
    pub fn assign(&self, block: usize, walks: &Walks) -> Vec<u32> {
        if let Some(positions) = &self.positions {
            return positions[block].iter().map(|&topic| topic.into()).collect();
        }
        let (mut stream, mut topics) = (self.seed.stream(block), Vec::with_capacity(walks.items().len()));
        for walk in walks.iter() {
            let mut topic = u32::MAX;
            topics.extend(walk.iter().map(|&node| {
                topic = match self.excess(node as usize) {
                    &[(only, _)] => only,
                    own if own.iter().any(|&(k, _)| k == topic) => topic,
                    own => draw(own, &mut stream),
                };
                topic
            }));
        }
        topics
    }

    /// A control: the same topics, dealt to the nodes at random.
    pub fn shuffled(&self, seed: Seed) -> Self {
        let mut rows: Vec<Vec<(u32, f32)>> = self.excess.iter().map(<[_]>::to_vec).collect();
        rows.iter_mut().filter(|own| own.is_empty()).for_each(|own| own.push((0, 0.0)));
        rows.shuffle(&mut seed.stream(0));
        let (floors, shares) = (self.floors.clone(), self.shares.clone());
        Self { floors, excess: rows.into_iter().collect(), shares, positions: None, seed: self.seed }
    }
}

fn draw(weights: &[(u32, f32)], stream: &mut Stream) -> u32 {
    let mut rest = unit(stream) * weights.iter().map(|&(_, weight)| weight).sum::<f32>();
    let chosen = weights.iter().find(|(_, weight)| {
        rest -= weight;
        rest < 0.0
    });
    chosen.or(weights.last()).map_or(0, |&(topic, _)| topic)
}
