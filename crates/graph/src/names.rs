//! Node names and their canonical order.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Distinct names in canonical order: plain whole numbers by value, then all else by its bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names {
    names: Arc<[String]>,
    sides: Option<Arc<Sides>>,
}

/// The two sides of a graph whose edges all run between them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sides {
    /// Whether each node is on the second side.
    pub is_second: Vec<bool>,
    /// What stands before each id of the second side. It is empty unless the sides share ids.
    pub prefix: String,
}

impl Sides {
    /// The usual prefix.
    pub const PREFIX: &str = "right-";
}

/// Whether `name` is a whole number as a program would print it, so `7` but not `007`.
pub fn is_plain_number(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|b| b.is_ascii_digit())
        && (name.len() == 1 || !name.starts_with('0'))
}

impl Names {
    /// `name` in Unicode's composed form (NFC), since systems store the same accented letter in two ways.
    pub fn composed<'a>(name: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let name = name.into();
        if name.is_ascii() || is_nfc(&name) { name } else { name.nfc().collect() }
    }

    /// Sorts `names` and drops repeats.
    pub fn new(names: Vec<String>) -> Self {
        let mut names: Vec<String> = names.into_iter().map(|name| Self::composed(name).into()).collect();
        names.sort_unstable_by(|a, b| Self::order(a).cmp(&Self::order(b)));
        names.dedup();
        Self::from_sorted(names)
    }

    /// The names `0` to `count - 1`.
    pub fn numbered(count: usize) -> Self {
        Self::from_sorted((0..count).map(|node| node.to_string()).collect())
    }

    /// The key that sorts names canonically.
    pub fn order(name: &str) -> (usize, &str) {
        (if is_plain_number(name) { name.len() } else { usize::MAX }, name)
    }

    /// The position of `name`.
    pub fn find(&self, name: &str) -> Option<u32> {
        let name = Self::composed(name);
        let key = Self::order(&name);
        self.names.binary_search_by(|other| Self::order(other).cmp(&key)).ok().map(|node| node as u32)
    }

    /// Two names that differ only in letter case, in width, in a full stop or in how a number is spelt, if there are any.
    pub fn lookalikes(&self) -> Option<(&str, &str)> {
        let mut seen = foldhash::HashMap::default();
        // Every load runs this on every name, and most need no Unicode tables.
        let folded = |name: &str| match name.is_ascii() {
            true => name.to_ascii_lowercase(),
            false => name.nfkc().flat_map(char::to_lowercase).collect(),
        };
        let same_number = |name: &str| {
            let number: f64 = name.parse().ok().filter(|_| name.contains(['.', '+']))?;
            Some(self[self.find(&number.to_string())? as usize].as_str()).filter(|&twin| twin != name)
        };
        let mut texts = self.iter().map(String::as_str).filter(|name| !is_plain_number(name));
        texts.find_map(|name| {
            Some((seen.insert(folded(name.trim_end_matches('.')), name).or_else(|| same_number(name))?, name))
        })
    }

    pub(crate) fn from_sorted(names: Vec<String>) -> Self {
        Self { names: names.into(), sides: None }
    }

    /// The same names on two sides.
    ///
    /// # Panics
    /// Unless `sides` has an entry for each name.
    pub fn with_sides(self, sides: Sides) -> Self {
        assert_eq!(sides.is_second.len(), self.len());
        Self { sides: Some(sides.into()), ..self }
    }

    /// The sides, if there are two.
    pub fn sides(&self) -> Option<&Sides> {
        self.sides.as_deref()
    }

    /// Whether `node` is on the second of two sides.
    #[inline]
    pub fn is_second(&self, node: u32) -> bool {
        self.sides().is_some_and(|sides| sides.is_second[node as usize])
    }

    /// Whether an edge could join two nodes.
    #[inline]
    pub fn can_link(&self, u: u32, v: u32) -> bool {
        self.sides().map_or(u != v, |sides| sides.is_second[u as usize] != sides.is_second[v as usize])
    }

    /// The id that the user gave `node`, without its side's prefix.
    pub fn own_id(&self, node: u32) -> &str {
        let name = &self[node as usize];
        let prefix = self.sides().filter(|_| self.is_second(node)).map_or("", |sides| &sides.prefix);
        name.strip_prefix(prefix).unwrap_or(name)
    }

    /// The names of `nodes`, which must be in ascending order.
    pub(crate) fn subset(&self, nodes: &[u32]) -> Self {
        let sides = self.sides().map(|Sides { prefix, .. }| {
            Arc::new(Sides {
                is_second: nodes.iter().map(|&node| self.is_second(node)).collect(),
                prefix: prefix.clone(),
            })
        });
        Self { names: nodes.iter().map(|&node| self[node as usize].clone()).collect(), sides }
    }
}

impl Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.names
    }
}
