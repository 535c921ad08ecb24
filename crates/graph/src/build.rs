//! From edges between names, in any order and with repeats, to a canonical graph.

use indexmap::IndexSet;
use rayon::prelude::*;

use crate::names::is_plain_number;
use crate::{Graph, Names, Weight};

/// Numbers of up to this many digits are their own key, which spares most files any hashing.
const KEY_DIGITS: usize = 8;
/// Keys from here up are positions in the set of other names.
const FIRST_TEXT_KEY: u32 = 10u32.pow(KEY_DIGITS as u32);

/// Named nodes and edges, in any order and with repeats.
#[derive(Debug, Default)]
pub struct EdgeList {
    /// Bit `n` is set when the number `n` is a node.
    numbers: Vec<u64>,
    texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
    edges: Vec<(u32, u32, f32)>,
    weighted: bool,
    dropped: usize,
}

/// What became of the listed edges that are not edges of the graph.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Merges {
    /// Repeats of another edge.
    pub merged: usize,
    /// Edges of weight zero.
    pub dropped: usize,
}

impl EdgeList {
    /// Adds a node, which need not have an edge.
    pub fn add_node(&mut self, name: &str) {
        self.key(name);
    }

    /// Adds an edge. A weight of zero adds only the two nodes.
    #[inline]
    pub fn add_edge(&mut self, source: &str, target: &str, weight: Option<Weight>) {
        let edge = (self.key(source), self.key(target), weight.map_or(1.0, Weight::get));
        self.weighted |= weight.is_some();
        if edge.2 > 0.0 { self.edges.push(edge) } else { self.dropped += 1 }
    }

    /// Whether `name` was added and is not a short number.
    pub fn has_text(&self, name: &str) -> bool {
        self.texts.contains(&*Names::composed(name))
    }

    #[inline]
    fn key(&mut self, name: &str) -> u32 {
        if name.len() > KEY_DIGITS || !is_plain_number(name) {
            let known = self.texts.get_index_of(name);
            return FIRST_TEXT_KEY
                + known.unwrap_or_else(|| self.texts.insert_full(Names::composed(name).into()).0) as u32;
        }
        let number = name.bytes().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
        let word = number as usize / 64;
        if word >= self.numbers.len() {
            self.numbers.resize(word + 1, 0);
        }
        self.numbers[word] |= 1 << (number % 64);
        number
    }

    /// Adds everything in `other`.
    pub fn append(&mut self, other: Self) {
        self.numbers.resize(self.numbers.len().max(other.numbers.len()), 0);
        self.numbers.iter_mut().zip(&other.numbers).for_each(|(ours, theirs)| *ours |= theirs);
        let keys: Vec<u32> = other.texts.iter().map(|name| self.key(name)).collect();
        let key = |old: u32| old.checked_sub(FIRST_TEXT_KEY).map_or(old, |text| keys[text as usize]);
        self.edges.par_extend(other.edges.par_iter().map(|&(u, v, weight)| (key(u), key(v), weight)));
        self.weighted |= other.weighted;
        self.dropped += other.dropped;
    }

    /// The graph. Unweighted repeats collapse; an undirected pair listed both ways with one
    /// weight counts once; other weights add.
    pub fn build(mut self, directed: bool) -> (Graph, Merges) {
        let (mut names, mut before) = (Vec::new(), Vec::with_capacity(self.numbers.len()));
        for (index, &word) in self.numbers.iter().enumerate() {
            before.push(names.len() as u32);
            let bits = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            let set = bits.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize);
            names.extend(set.map(|bit| (index * 64 + bit).to_string()));
        }
        let mut texts: Vec<_> = self.texts.iter().map(|name| Names::order(name)).zip(0..).collect();
        texts.par_sort_unstable();
        let mut text_nodes = vec![0; texts.len()];
        for ((_, name), key) in texts {
            text_nodes[key] = names.len() as u32;
            names.push(name.to_owned());
        }
        let node = |key: u32| match key.checked_sub(FIRST_TEXT_KEY) {
            Some(text) => text_nodes[text as usize],
            None => {
                before[key as usize / 64]
                    + (self.numbers[key as usize / 64] & ((1 << (key % 64)) - 1)).count_ones()
            }
        };
        self.edges.par_iter_mut().for_each(|edge| *edge = (node(edge.0), node(edge.1), edge.2));
        let listed = self.edges.len();
        merge(&mut self.edges, directed, self.weighted);
        let merges = Merges { merged: listed - self.edges.len(), dropped: self.dropped };
        (Graph::from_sorted(Names::from_sorted(names), &self.edges, directed), merges)
    }
}

/// Sorts `edges` and leaves one for each pair.
pub(crate) fn merge(edges: &mut Vec<(u32, u32, f32)>, directed: bool, weighted: bool) {
    if !directed {
        // The weight's sign remembers which way the edge was listed.
        edges.par_iter_mut().for_each(|edge| {
            let (u, v, weight) = *edge;
            *edge = (u.min(v), u.max(v), if u > v { -weight } else { weight });
        });
    }
    let pair = |&(u, v, _): &(u32, u32, f32)| u64::from(u) << 32 | u64::from(v);
    edges.par_sort_unstable_by_key(pair);
    for repeats in edges.chunk_by_mut(|a, b| pair(a) == pair(b)) {
        repeats[0].2 = if weighted { merged_weight(repeats) } else { 1.0 };
    }
    edges.dedup_by_key(|edge| pair(edge));
}

fn merged_weight(repeats: &mut [(u32, u32, f32)]) -> f32 {
    // A fixed order of summation, whatever the order of the file's rows.
    repeats.sort_unstable_by(|a, b| a.2.abs().total_cmp(&b.2.abs()));
    let listed = |sign: f32| repeats.iter().map(|edge| (sign * edge.2).max(0.0)).sum::<f32>();
    let (forward, backward) = (listed(1.0), listed(-1.0));
    if forward == backward { forward } else { forward + backward }
}
