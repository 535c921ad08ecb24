//! One level of the search: its nodes move between communities, and merge into the next level's.

use std::hint::{black_box, select_unpredictable};

use rand::seq::SliceRandom;
use tne_context::{Result, checkpoint};
use tne_numeric::{Ragged, Stream, prefetch};

const VISITS_PER_CHECKPOINT: usize = 1 << 16;
/// The nodes whose links are requested from memory together.
const VISITS_PER_FETCH: usize = 32;
/// A level of fewer nodes stays in the caches unasked.
const CACHED_NODES: usize = 20_000;

/// The input graph, or a graph of communities.
pub(super) struct Level<L> {
    links: L,
    loops: Vec<i64>,
    /// The input graph lists a self-loop once, though both its ends count.
    loops_count_twice: bool,
    volumes: Vec<f64>,
}

impl<I: DoubleEndedIterator<Item = (u32, i64)>, L: Fn(usize) -> I> Level<L> {
    pub fn new(nodes: usize, links: L, loops_count_twice: bool) -> Self {
        let own = |node: usize| {
            links(node).map(|(other, weight)| if other as usize == node { weight } else { 0 }).sum()
        };
        let loops: Vec<i64> = (0..nodes).map(own).collect();
        let volume = |node: usize| {
            links(node).map(|(_, weight)| weight).sum::<i64>() + i64::from(loops_count_twice) * loops[node]
        };
        let volumes = (0..nodes).map(|node| volume(node) as f64).collect();
        Self { links, loops, loops_count_twice, volumes }
    }

    pub fn len(&self) -> usize {
        self.volumes.len()
    }

    /// Before visit number `visit` in `order`: heeds a cancellation, and now and then requests from memory what
    /// the next visits that are `due` will read, so that their misses overlap.
    #[inline(always)]
    fn look_ahead(
        &self,
        order: &[u32],
        visit: usize,
        due: impl Fn(usize) -> bool,
        fetch: impl Fn(usize),
    ) -> Result<()> {
        if visit.is_multiple_of(VISITS_PER_FETCH) && self.len() > CACHED_NODES {
            let (mut next, mut count) = ([0; VISITS_PER_FETCH], 0);
            for &node in order[visit..].iter().take(VISITS_PER_FETCH) {
                next[count] = node as usize;
                count += usize::from(due(node as usize));
            }
            for &node in &next[..count] {
                prefetch(&self.volumes[node]);
                prefetch(&self.loops[node]);
                fetch(node);
                black_box(((self.links)(node).next(), (self.links)(node).next_back()));
            }
            next[..count]
                .iter()
                .for_each(|&node| (self.links)(node).for_each(|(other, _)| fetch(other as usize)));
        }
        if visit.is_multiple_of(VISITS_PER_CHECKPOINT) { checkpoint() } else { Ok(()) }
    }

    /// The graph between `count` communities.
    pub fn merged(&self, communities: &[u32], count: usize) -> Result<Links> {
        let (mut merged, mut tally) = (Links::default(), Tally::new(count));
        let members = Ragged::grouped(count, communities.iter().copied().zip(0u32..));
        for own in 0..count as u32 {
            for visit in members.span(own as usize) {
                self.look_ahead(members.items(), visit, |_| true, |node| prefetch(&communities[node]))?;
                let node = members.items()[visit] as usize;
                tally.add((self.links)(node).map(|(other, weight)| (communities[other as usize], weight)));
                if self.loops_count_twice && self.loops[node] > 0 {
                    tally.add(std::iter::once((own, self.loops[node])));
                }
            }
            merged.push(tally.drain());
        }
        Ok(merged)
    }

    /// Groups within `communities`: each node that is still alone joins the group that suits it best, if any.
    pub fn refine(&self, communities: &[u32], resolution: f64, stream: &mut Stream) -> Result<Vec<u32>> {
        let mut groups: Vec<u32> = (0..self.len() as u32).collect();
        let mut order = groups.clone();
        order.shuffle(stream);
        let (mut totals, mut tally) = (self.volumes.clone(), Tally::new(self.len()));
        let mut is_joined = vec![false; self.len()];
        let penalty = resolution / self.volumes.iter().sum::<f64>();
        for (visit, node) in order.iter().map(|&node| node as usize).enumerate() {
            let fetch = |node: usize| [communities, &groups].iter().for_each(|table| prefetch(&table[node]));
            self.look_ahead(&order, visit, |node| !is_joined[node], fetch)?;
            if is_joined[node] {
                continue;
            }
            // Links that leave the community count for the node's own group, which is passed over.
            let group = |other: u32| {
                let is_inside = communities[other as usize] == communities[node];
                select_unpredictable(is_inside, groups[other as usize], node as u32)
            };
            tally.add((self.links)(node).map(|(other, weight)| (group(other), weight)));
            let mut best = (node as u32, 0.0);
            for (group, weight) in tally.drain().filter(|&(group, _)| group as usize != node) {
                let gain = weight as f64 - penalty * self.volumes[node] * totals[group as usize];
                best = select_unpredictable(gain > best.1, (group, gain), best);
            }
            if best.0 as usize != node {
                groups[node] = best.0;
                totals[best.0 as usize] += self.volumes[node];
                is_joined[best.0 as usize] = true;
            }
        }
        Ok(groups)
    }

    /// Moves nodes until none gains by it. If one `may_leave`, it can also start a community of its own.
    /// A node is visited again only when enough of its neighbours have moved to change its choice.
    pub fn move_nodes(
        &self,
        mut communities: Vec<u32>,
        resolution: f64,
        may_leave: bool,
        stream: &mut Stream,
    ) -> Result<Vec<u32>> {
        let nodes = communities.len();
        let (mut totals, mut tally) = (vec![0.0; nodes], Tally::new(nodes));
        communities.iter().zip(&self.volumes).for_each(|(&own, volume)| totals[own as usize] += volume);
        let mut unused =
            communities.iter().max().map_or(0, |last| last + 1)..if may_leave { nodes as u32 } else { 0 };
        let penalty = resolution / self.volumes.iter().sum::<f64>();
        let mut order: Vec<u32> = (0..nodes as u32).collect();
        order.shuffle(stream);
        // The weight of neighbours that must move before a node's second choice can overtake its first.
        let (mut leads, mut any_moved) = (vec![-1; nodes], true);
        while std::mem::take(&mut any_moved) {
            for (visit, node) in order.iter().map(|&node| node as usize).enumerate() {
                self.look_ahead(&order, visit, |node| leads[node] < 0, |node| prefetch(&communities[node]))?;
                if leads[node] >= 0 {
                    continue;
                }
                let (own, volume) = (communities[node], self.volumes[node]);
                totals[own as usize] -= volume;
                tally.add((self.links)(node).map(|(other, weight)| (communities[other as usize], weight)));
                tally.weights[own as usize] -= self.loops[node];
                let gain = |community: u32, weight: i64| {
                    weight as f64 - penalty * volume * totals[community as usize]
                };
                // The margin keeps rounding from moving a node back and forth for ever.
                let (mut best, mut second) =
                    ((own, gain(own, tally.weights[own as usize]) + 1e-9 * volume), 0.0);
                for (community, weight) in tally.drain().filter(|&(community, _)| community != own) {
                    let next = (community, gain(community, weight));
                    let (winner, loser) =
                        select_unpredictable(next.1 > best.1, (next, best.1), (best, next.1));
                    (best, second) = (winner, select_unpredictable(loser > second, loser, second));
                }
                if best.1 < 0.0
                    && let Some(fresh) = unused.next()
                {
                    best = (fresh, 0.0);
                }
                let (best, lead) = (best.0, best.1 - second);
                leads[node] = (lead / 2.0).max(0.0) as i64;
                totals[best as usize] += volume;
                if best != own {
                    (communities[node], any_moved) = (best, true);
                    for (other, weight) in (self.links)(node) {
                        leads[other as usize] -=
                            select_unpredictable(communities[other as usize] == best, 0, weight);
                    }
                }
            }
        }
        Ok(communities)
    }
}

/// Each node's neighbours with whole weights.
pub(super) type Links = Ragged<(u32, i64)>;

/// Weights summed by community.
struct Tally {
    weights: Vec<i64>,
    touched: Vec<u32>,
    used: usize,
}

impl Tally {
    fn new(communities: usize) -> Self {
        Self { weights: vec![0; communities], touched: vec![0; communities + 1], used: 0 }
    }

    #[inline(always)]
    fn add(&mut self, links: impl Iterator<Item = (u32, i64)>) {
        let (weights, touched, mut used) = (&mut self.weights[..], &mut self.touched[..], self.used);
        for (community, weight) in links {
            // Written without a branch, which would be mispredicted half the time.
            touched[used] = community;
            used += usize::from(weights[community as usize] == 0);
            weights[community as usize] += weight;
        }
        self.used = used;
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = (u32, i64)> {
        let used = std::mem::take(&mut self.used);
        self.touched[..used].iter().map(|&c| (c, std::mem::take(&mut self.weights[c as usize])))
    }
}
