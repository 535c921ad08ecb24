//! Node names and their canonical order.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Distinct names in canonical order: plain whole numbers by value, then all else by its bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names(Arc<[String]>);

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
        Self(names.into())
    }

    /// The names `0` to `count - 1`.
    pub fn numbered(count: usize) -> Self {
        Self((0..count).map(|node| node.to_string()).collect())
    }

    /// The key that sorts names canonically.
    pub fn order(name: &str) -> (usize, &str) {
        (if is_plain_number(name) { name.len() } else { usize::MAX }, name)
    }

    /// The position of `name`.
    pub fn find(&self, name: &str) -> Option<u32> {
        let name = Self::composed(name);
        let key = Self::order(&name);
        self.0.binary_search_by(|other| Self::order(other).cmp(&key)).ok().map(|node| node as u32)
    }

    /// Two names that differ only in letter case, in width or in how a number is spelt, if there are any.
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
        texts.find_map(|name| Some((seen.insert(folded(name), name).or_else(|| same_number(name))?, name)))
    }

    pub(crate) fn from_sorted(names: Vec<String>) -> Self {
        Self(names.into())
    }
}

impl Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}
