//! Truncated breadth-first and depth-first searches that try neighbours in a uniformly random order.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use tne_graph::Graph;
use tne_numeric::{Stream, below};

use crate::Walks;
use crate::walker::Walker;

pub(crate) struct Search<'g> {
    pub graph: &'g Graph,
    pub depth_first: bool,
}

impl Walker for Search<'_> {
    fn walk(&self, starts: &[u32], length: usize, stream: &mut Stream) -> Walks {
        // Each list of neighbours is shuffled lazily, with only the moved entries stored, so that a
        // hub costs no more than the neighbours that are tried.
        let mut moved: HashMap<(u32, usize), u32> = HashMap::default();
        let (mut seen, mut open) = (HashSet::default(), VecDeque::new());
        let search = |&start: &u32| {
            let mut found = vec![start];
            moved.clear();
            seen.clear();
            seen.insert(start);
            open.clear();
            open.push_back((start, self.graph.degree(start)));
            while found.len() < length {
                let Some((node, untried)) = open.front_mut() else { break };
                if *untried == 0 {
                    open.pop_front();
                    continue;
                }
                let at = |index: usize| {
                    *moved.get(&(*node, index)).unwrap_or(&self.graph.neighbours(*node)[index])
                };
                let pick = below(stream, *untried);
                *untried -= 1;
                let (next, last) = (at(pick), at(*untried));
                moved.insert((*node, pick), last);
                if seen.insert(next) {
                    found.push(next);
                    let entry = (next, self.graph.degree(next));
                    if self.depth_first { open.push_front(entry) } else { open.push_back(entry) }
                }
            }
            found
        };
        starts.iter().map(search).collect()
    }
}
