//! Which labelled nodes are learnt from, and which are scored.

use std::collections::HashSet;

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::Serialize;
use strum::{Display, EnumString};
use tne_context::{Error, Result};
use tne_graph::{JoinedLabels, Names};
use tne_numeric::{Auto, Seed, Stream};

use super::Classify;

/// A user's own division of the nodes, by their rows. A node may be in no part.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct NodeSplit {
    /// The nodes to learn from.
    pub train: Vec<u32>,
    /// The nodes on which settings are chosen. Without any, a third of the training nodes serve.
    pub validation: Vec<u32>,
    /// The nodes to score.
    pub test: Vec<u32>,
}

/// A node's place in a [`NodeSplit`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Part {
    /// It is learnt from.
    #[strum(serialize = "train", to_string = "training")]
    Train,
    /// Settings are chosen on it.
    #[strum(serialize = "val", serialize = "valid", serialize = "dev", to_string = "validation")]
    Validation,
    /// It is scored.
    #[strum(serialize = "testing", to_string = "test")]
    Test,
}

impl Part {
    /// The part that `word` stands for.
    pub fn named(word: &str) -> Result<Self> {
        word.parse().map_err(|_| Error::unknown("split", "part", word, ["train", "validation", "test"]))
    }
}

/// Positions among the labelled nodes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parts {
    /// Those that are learnt from.
    pub train: Vec<usize>,
    /// Those that are scored.
    pub scored: Vec<usize>,
}

impl FromIterator<(u32, Part)> for NodeSplit {
    fn from_iter<I: IntoIterator<Item = (u32, Part)>>(nodes: I) -> Self {
        let mut split = Self::default();
        for (node, part) in nodes {
            match part {
                Part::Train => split.train.push(node),
                Part::Validation => split.validation.push(node),
                Part::Test => split.test.push(node),
            }
        }
        split
    }
}

impl NodeSplit {
    /// The same split of the nodes `from`, in the rows of `to`, which may lack some of them.
    pub fn renumbered(&self, from: &Names, to: &Names) -> Self {
        let rows = |part: &[u32]| part.iter().filter_map(|&row| to.find(&from[row as usize])).collect();
        Self { train: rows(&self.train), validation: rows(&self.validation), test: rows(&self.test) }
    }

    /// A class that has test nodes but no training node.
    pub(super) fn unlearnt_class<'a>(&self, labels: &'a JoinedLabels) -> Option<&'a str> {
        let learnt: HashSet<&u32> = self.train.iter().flat_map(|&node| labels.of(node)).collect();
        let class =
            self.test.iter().flat_map(|&node| labels.of(node)).find(|class| !learnt.contains(class))?;
        Some(&labels.classes[*class as usize])
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.train.iter().chain(&self.validation).chain(&self.test).duplicates().next() {
            Some(row) => Err(Error::unsuitable(format!("a split lists the node in row {row} twice"))),
            None => Ok(()),
        }
    }
}

impl Classify {
    /// The number of splits.
    pub fn split_count(&self) -> usize {
        if self.splits.is_empty() { self.repeats } else { self.splits.len() }
    }

    /// The nodes of one repeat.
    pub fn split(&self, labels: &JoinedLabels, seed: Seed, repeat: usize) -> Result<Parts> {
        let mut stream = seed.derive("label splits").stream(repeat);
        let labelled = |rows: &[u32]| {
            rows.iter().filter_map(|row| labels.nodes.binary_search(row).ok()).sorted().collect_vec()
        };
        let given = self.splits.get(repeat);
        let mut parts = match given {
            Some(given) => Parts { train: labelled(&given.train), scored: labelled(&given.test) },
            None => self.random_split(labels, &mut stream)?,
        };
        if self.validation {
            parts.scored = given.map(|given| labelled(&given.validation)).unwrap_or_default();
        }
        if self.validation && parts.scored.is_empty() {
            parts = match (given, self.train_per_class) {
                (None, Auto::Automatic) => {
                    Parts { scored: parts.train.split_off(parts.train.len() * 2 / 3), ..parts }
                }
                _ => third_of_each_class(parts.train, labels, &mut stream)?,
            };
        }
        if parts.train.is_empty() || parts.scored.is_empty() {
            return Err(Error::unsuitable(match given {
                Some(_) => {
                    let empty = if parts.train.is_empty() { Part::Train } else { Part::Test };
                    format!(
                        "split {} of {} has no labelled node in its {empty} part",
                        repeat + 1,
                        self.splits.len()
                    )
                }
                None => format!(
                    "{} labelled nodes are too few for a train_ratio of {}",
                    labels.nodes.len(),
                    self.train_ratio
                ),
            }));
        }
        Ok(parts)
    }

    fn random_split(&self, labels: &JoinedLabels, stream: &mut Stream) -> Result<Parts> {
        let mut order = (0..labels.nodes.len()).collect_vec();
        order.shuffle(stream);
        let Auto::Fixed(wanted) = self.train_per_class else {
            // The margin keeps 0.29 * 100 from being rounded down to 28.
            let scored = order.split_off((self.train_ratio * order.len() as f64 + 1e-9) as usize);
            return Ok(Parts { train: order, scored });
        };
        if let Some((name, size)) = labels.class_sizes().find(|&(_, size)| size <= wanted) {
            return Err(Error::setting(
                "train_per_class",
                format!("the class {name:?} has {size} nodes, so training on {wanted} leaves none to test"),
            ));
        }
        let mut taken = vec![0; labels.classes.len()];
        let (train, scored) = order.into_iter().partition(|&node| {
            let is_needed = labels.sets[node].iter().any(|&label| taken[label as usize] < wanted);
            labels.sets[node].iter().for_each(|&label| taken[label as usize] += usize::from(is_needed));
            is_needed
        });
        Ok(Parts { train, scored })
    }
}

/// Holds back a third of `train`. Those nodes can be so few that a random third would take a whole class.
fn third_of_each_class(mut train: Vec<usize>, labels: &JoinedLabels, stream: &mut Stream) -> Result<Parts> {
    train.shuffle(stream);
    let mut seen = vec![0; labels.classes.len()];
    let (scored, train): (Vec<usize>, _) = train.into_iter().partition(|&node| {
        let seen = &mut seen[labels.sets[node][0] as usize];
        *seen += 1;
        *seen % 3 == 2
    });
    if scored.is_empty() {
        return Err(Error::unsuitable("validation needs a class with two or more training nodes"));
    }
    Ok(Parts { train, scored })
}
