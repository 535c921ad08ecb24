//! Labels of nodes, kept by name until they meet a graph or an embedding.

use serde::Serialize;
use tne_context::{Error, Result};
use tne_numeric::Ragged;

use crate::Names;

/// Pairs of a node's name and a label. A node may have several labels.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Labels(Vec<(String, String)>);

/// Labels matched with the rows of a graph or an embedding.
#[derive(Debug, Clone, PartialEq)]
pub struct JoinedLabels {
    /// The labels' texts.
    pub classes: Names,
    /// The rows that have a label, in ascending order.
    pub nodes: Vec<u32>,
    /// For each of [`Self::nodes`], its positions in [`Self::classes`].
    pub sets: Ragged<u32>,
    /// Labelled names that are not nodes.
    pub unmatched: Vec<String>,
}

impl<N: Into<String>, L: Into<String>> FromIterator<(N, L)> for Labels {
    fn from_iter<I: IntoIterator<Item = (N, L)>>(pairs: I) -> Self {
        let composed = |text: String| Names::composed(text).into_owned();
        let mut pairs: Vec<_> =
            pairs.into_iter().map(|(n, l)| (composed(n.into()), composed(l.into()))).collect();
        pairs.sort_unstable_by(|a, b| (Names::order(&a.0), &a.1).cmp(&(Names::order(&b.0), &b.1)));
        pairs.dedup();
        Self(pairs)
    }
}

impl Labels {
    /// The pairs, in the nodes' canonical order.
    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    /// Matches the labels with `names`. It is an error when most labelled names are not there.
    pub fn join(&self, names: &Names) -> Result<JoinedLabels> {
        let (mut nodes, mut lists, mut unmatched) = (Vec::new(), Vec::new(), Vec::new());
        for pairs in self.0.chunk_by(|a, b| a.0 == b.0) {
            match names.find(&pairs[0].0) {
                Some(node) => {
                    nodes.push(node);
                    lists.push(pairs);
                }
                None => unmatched.push(pairs[0].0.clone()),
            }
        }
        if unmatched.len() > nodes.len() {
            return Err(Error::unsuitable(format!(
                "{} of {} labelled names match no node: labels have names like {:?}, nodes like {:?}",
                unmatched.len(),
                unmatched.len() + nodes.len(),
                unmatched[0],
                names.first().map_or("", String::as_str),
            )));
        }
        let classes = Names::new(lists.iter().copied().flatten().map(|pair| pair.1.clone()).collect());
        let sets = lists.iter().map(|pairs| pairs.iter().filter_map(|pair| classes.find(&pair.1))).collect();
        Ok(JoinedLabels { classes, nodes, sets, unmatched })
    }
}

impl JoinedLabels {
    /// Whether any node has more than one label.
    pub fn has_several_a_node(&self) -> bool {
        self.sets.items().len() > self.nodes.len()
    }

    /// Each class with the number of its nodes.
    pub fn class_sizes(&self) -> impl Iterator<Item = (&str, usize)> {
        let mut sizes = vec![0; self.classes.len()];
        self.sets.items().iter().for_each(|&label| sizes[label as usize] += 1);
        self.classes.iter().map(String::as_str).zip(sizes)
    }

    /// The labels of a row.
    pub fn of(&self, node: u32) -> &[u32] {
        self.nodes.binary_search(&node).map_or(&[], |position| &self.sets[position])
    }
}
