//! Finds the two sides of a listing, such as its users and its items.

use super::Listing;
use crate::{Names, Sides, UnionFind};

/// With this many independent cycles, it is no chance that none is odd.
const MANY_CYCLES: usize = 20;

/// Whether a graph has two sides.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SideRule {
    /// If it has many cycles and no odd one.
    #[default]
    ByShape,
    /// It has. Unless its shape shows them, they are the sources and the targets.
    Yes,
    /// They are the sources and the targets, even where those have the same names.
    ByEnds,
    /// It has not.
    No,
}

impl Listing {
    /// `names` with their sides. Where that takes new names, the listing is renumbered.
    pub(super) fn with_sides(&mut self, names: Names, rule: SideRule) -> Names {
        let by_shape =
            matches!(rule, SideRule::ByShape | SideRule::Yes).then(|| self.colouring(names.len())).flatten();
        match (by_shape, rule) {
            (Some(is_second), _) => names.with_sides(Sides { is_second, prefix: String::new() }),
            (None, SideRule::Yes | SideRule::ByEnds) => self.separate_ends(names),
            (None, SideRule::ByShape | SideRule::No) => names,
        }
    }

    /// Which nodes are on the second side, if the shape shows two. In each component, the first
    /// side is the one that is more often the source.
    fn colouring(&self, nodes: usize) -> Option<Vec<bool>> {
        // Set 2v stands for v's side, and set 2v + 1 for the other.
        let mut sets = UnionFind::new(2 * nodes);
        let mut tree_edges = 0;
        for &(u, v, _) in &self.edges {
            if sets.find(2 * u) == sets.find(2 * v) {
                return None;
            }
            tree_edges += usize::from(sets.join(2 * u, 2 * v + 1));
            sets.join(2 * u + 1, 2 * v);
        }
        let mut pairs = foldhash::HashSet::default();
        let mut distinct = self.edges.iter().filter(|&&(u, v, _)| pairs.insert((u.min(v), u.max(v))));
        distinct.nth(tree_edges + MANY_CYCLES - 1)?;
        let mut as_source = vec![0usize; 2 * nodes];
        self.edges.iter().for_each(|&(u, ..)| as_source[sets.find(2 * u) as usize] += 1);
        let is_second = |node: u32| {
            let [own, other] = [2 * node, 2 * node + 1].map(|set| sets.find(set));
            (as_source[own as usize], other) < (as_source[other as usize], own)
        };
        Some((0..nodes as u32).map(is_second).collect())
    }

    fn separate_ends(&mut self, names: Names) -> Names {
        let mut is_source = vec![false; names.len()];
        let mut is_target = vec![false; names.len()];
        self.edges
            .iter()
            .map(|edge| &edge.0)
            .chain(&self.sources)
            .for_each(|&node| is_source[node as usize] = true);
        self.edges
            .iter()
            .map(|edge| &edge.1)
            .chain(&self.targets)
            .for_each(|&node| is_target[node as usize] = true);
        if !is_source.iter().zip(&is_target).any(|(&source, &target)| source && target) {
            return names.with_sides(Sides { is_second: is_target, prefix: String::new() });
        }
        let firsts = || names.iter().zip(&is_source).filter(|&(_, &is)| is).map(|(name, _)| name);
        let mut prefix = Sides::PREFIX.to_owned();
        while firsts().any(|name| name.starts_with(&prefix)) {
            prefix += Sides::PREFIX;
        }
        let seconds =
            names.iter().zip(&is_target).filter(|&(_, &is)| is).map(|(name, _)| format!("{prefix}{name}"));
        let apart = Names::new(firsts().cloned().chain(seconds).collect());
        let numbers = |prefix: &str| -> Vec<u32> {
            names.iter().map(|name| apart.find(&format!("{prefix}{name}")).unwrap_or(u32::MAX)).collect()
        };
        let (as_source, as_target) = (numbers(""), numbers(&prefix));
        self.renumber_apart(|node| as_source[node as usize], |node| as_target[node as usize]);
        let is_second = apart.iter().map(|name| name.starts_with(&prefix)).collect();
        apart.with_sides(Sides { is_second, prefix })
    }
}
