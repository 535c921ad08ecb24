//! A corpus of walks in blocks. Each block has its own random stream, so a large corpus is drawn
//! again whenever it is read instead of being stored.

use std::borrow::Cow;
use std::sync::OnceLock;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use tne_context::{Progress, Result, checkpoint};
use tne_numeric::{Ragged, Seed, below};

use crate::Budget;
use crate::walker::Walker;

/// Sequences of nodes.
pub type Walks = Ragged<u32>;

const BLOCK_WALKS: usize = 1024;
const BLOCK_POSITIONS: usize = 1 << 18;

/// All the walks of one run of a sampler.
pub struct Corpus<'g> {
    nodes: usize,
    walks: usize,
    block_walks: usize,
    blocks: Blocks<'g>,
    neighbourhoods: bool,
    counts: OnceLock<Vec<u64>>,
}

enum Blocks<'g> {
    Stored(Vec<Walks>),
    Drawn(Plan<'g>),
}

struct Plan<'g> {
    walker: Box<dyn Walker + 'g>,
    length: usize,
    seed: Seed,
    shuffled: Vec<u32>,
    /// Each round goes through `shuffled` from an offset and with a stride of its own, which
    /// shuffles it again without a table for each round.
    rounds: Vec<(usize, usize)>,
}

impl Plan<'_> {
    fn draw(&self, block: usize, block_walks: usize) -> Walks {
        let (nodes, first) = (self.shuffled.len(), block * block_walks);
        let count = block_walks.min(nodes * self.rounds.len() - first);
        let mut starts = Vec::with_capacity(count);
        while starts.len() < count {
            let (round, done) = ((first + starts.len()) / nodes, (first + starts.len()) % nodes);
            let (offset, stride) = self.rounds[round];
            let mut place = (offset + done * stride) % nodes;
            for _ in 0..(nodes - done).min(count - starts.len()) {
                starts.push(self.shuffled[place]);
                place = wrapped(place + stride, nodes);
            }
        }
        self.walker.walk(&starts, self.length, &mut self.seed.stream(block))
    }
}

/// `place % size` for a place below twice the size, without a division or a branch.
fn wrapped(place: usize, size: usize) -> usize {
    place.min(place.wrapping_sub(size))
}

fn coprime(a: usize, b: usize) -> bool {
    if b == 0 { a == 1 } else { coprime(b, a % b) }
}

impl<'g> Corpus<'g> {
    /// The most positions that are kept in memory.
    pub const MAX_STORED: usize = 1 << 26;

    pub(crate) fn drawn(
        walker: Box<dyn Walker + 'g>,
        neighbourhoods: bool,
        nodes: usize,
        budget: &Budget,
        seed: Seed,
    ) -> Result<Self> {
        let mut stream = seed.derive("starts").stream(0);
        let mut shuffled: Vec<u32> = (0..nodes as u32).collect();
        shuffled.shuffle(&mut stream);
        let rounds = std::iter::repeat_with(|| (below(&mut stream, nodes), 1 + below(&mut stream, nodes)));
        let rounds = rounds.filter(|&(_, stride)| coprime(nodes, stride)).take(budget.walks).collect();
        let (walks, block_walks) =
            (nodes * budget.walks, (BLOCK_POSITIONS / budget.length).clamp(16, BLOCK_WALKS));

        let plan = Plan { walker, length: budget.length, seed: seed.derive("walks"), shuffled, rounds };
        let blocks = if walks * budget.length > Self::MAX_STORED {
            Blocks::Drawn(plan)
        } else {
            let draw = |block| checkpoint().map(|()| plan.draw(block, block_walks));
            Blocks::Stored((0..walks.div_ceil(block_walks)).into_par_iter().map(draw).collect::<Result<_>>()?)
        };
        Ok(Self { nodes, walks, block_walks, blocks, neighbourhoods, counts: OnceLock::new() })
    }

    /// A corpus of given walks over the nodes `0..nodes`, in a shuffled order.
    pub fn from_walks(nodes: usize, walks: &Walks, seed: Seed) -> Self {
        // Other tools often write all walks of a node together, which gradient descent suffers from.
        let mut order: Vec<&[u32]> = walks.iter().collect();
        order.shuffle(&mut seed.derive("starts").stream(0));
        let blocks =
            order.chunks(BLOCK_WALKS).map(|block| block.iter().map(|walk| walk.iter().copied()).collect());
        let blocks = Blocks::Stored(blocks.collect());
        Self {
            nodes,
            walks: walks.len(),
            block_walks: BLOCK_WALKS,
            blocks,
            neighbourhoods: false,
            counts: OnceLock::new(),
        }
    }

    /// The number of nodes of the graph.
    pub fn node_count(&self) -> usize {
        self.nodes
    }

    /// The number of walks.
    pub fn walk_count(&self) -> usize {
        self.walks
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.walks.div_ceil(self.block_walks)
    }

    /// Whether each sequence is its first node's neighbourhood, so that only that node predicts.
    pub fn holds_neighbourhoods(&self) -> bool {
        self.neighbourhoods
    }

    /// The walks of one block.
    pub fn block(&self, block: usize) -> Cow<'_, Walks> {
        match &self.blocks {
            Blocks::Stored(blocks) => Cow::Borrowed(&blocks[block]),
            Blocks::Drawn(plan) => Cow::Owned(plan.draw(block, self.block_walks)),
        }
    }

    /// The blocks in order.
    pub fn blocks(&self) -> impl Iterator<Item = Cow<'_, Walks>> {
        (0..self.block_count()).map(|block| self.block(block))
    }

    /// How often each node occurs.
    pub fn counts(&self) -> Result<&[u64]> {
        if let Some(counts) = self.counts.get() {
            return Ok(counts);
        }
        let progress = Progress::start("walks", self.block_count());
        let per_task = self.block_count().div_ceil(rayon::current_num_threads().min(8)).max(1);
        let count = |first: usize| {
            let mut counts = vec![0u64; self.nodes];
            for block in first..self.block_count().min(first + per_task) {
                self.block(block).items().iter().for_each(|&node| counts[node as usize] += 1);
                progress.advance(1)?;
            }
            Ok(counts)
        };
        let parts = (0..self.block_count()).into_par_iter().step_by(per_task).map(count);
        let sum = |a: Vec<u64>, b: Vec<u64>| Ok(a.iter().zip(b).map(|(a, b)| a + b).collect());
        let counts = parts.try_reduce_with(sum).unwrap_or_else(|| Ok(vec![0; self.nodes]))?;
        Ok(self.counts.get_or_init(|| counts))
    }
}
