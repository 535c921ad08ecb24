//! The names that people know nodes by, and finding a node by what was typed.

use itertools::Itertools;
use tne_context::{Error, Result, nearest_spelling, note};

use crate::{Names, is_plain_number};

const LISTED: usize = 5;

/// Nodes, of which some have a second name for display. Those may repeat.
#[derive(Debug, Clone, PartialEq)]
pub struct DisplayNames {
    names: Names,
    /// One for each node, or none at all.
    given: Vec<Option<String>>,
}

impl DisplayNames {
    /// `given` has the display name of each of `names`, as far as it goes.
    pub fn new(names: &Names, given: Vec<Option<String>>) -> Self {
        let composed = |name: Option<String>| name.map(|name| Names::composed(name).into());
        Self { names: names.clone(), given: given.into_iter().map(composed).collect() }
    }

    /// The nodes' own names alone.
    pub fn none(names: &Names) -> Self {
        Self::new(names, Vec::new())
    }

    /// Whether any were given.
    pub fn are_given(&self) -> bool {
        !self.given.is_empty()
    }

    /// The display name of `node`, or else its own.
    pub fn of(&self, node: u32) -> &str {
        self.given.get(node as usize).and_then(Option::as_ref).unwrap_or(&self.names[node as usize])
    }

    /// The node that has this `name`, or else the only one that is displayed so.
    pub fn find(&self, name: &str) -> Result<u32> {
        let name = Names::composed(name);
        let displayed = self.given.iter().positions(|given| given.as_deref() == Some(&name)).collect_vec();
        match (self.names.find(&name), &displayed[..]) {
            (Some(node), others) => {
                if let Some(&other) = others.iter().find(|&&other| other != node as usize) {
                    note(format!(
                        "`{name}` is taken as a node's id; it is also the name of `{}`",
                        self.names[other]
                    ));
                }
                Ok(node)
            }
            (None, &[node]) => Ok(node as u32),
            (None, []) => {
                Err(Error::unsuitable(format!("there is no node `{name}`; {}", self.advice(&name))))
            }
            (None, several) => Err(Error::unsuitable(format!(
                "{} nodes are called `{name}`; ask by an id, such as {}",
                several.len(),
                several.iter().take(LISTED).map(|&node| &self.names[node]).join(", ")
            ))),
        }
    }

    fn advice(&self, name: &str) -> String {
        // A number that is spelt like another is not like it.
        let all =
            self.names.iter().chain(self.given.iter().flatten()).filter(|other| !is_plain_number(other));
        match nearest_spelling(name, all.map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("nodes have names like {}", self.names.iter().take(LISTED).join(", ")),
        }
    }
}
