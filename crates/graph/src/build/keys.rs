//! Numbers for names while a graph is being listed.

use indexmap::IndexSet;
use rayon::prelude::*;

use crate::{Names, is_plain_number};

/// Numbers of up to this many digits are their own key, which spares most files any hashing.
const KEY_DIGITS: usize = 8;
/// Keys from here up are positions in the set of other names.
const FIRST_TEXT_KEY: u32 = 10u32.pow(KEY_DIGITS as u32);

#[derive(Debug, Default)]
pub(super) struct Keys {
    /// Bit `n` is set when the number `n` is a node.
    numbers: Vec<u64>,
    texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
}

impl Keys {
    #[inline]
    pub fn of(&mut self, name: &str) -> u32 {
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

    /// Adds the names of `other`, and returns what becomes of its keys.
    pub fn absorb(&mut self, other: &Self) -> impl Fn(u32) -> u32 + Sync + use<> {
        self.numbers.resize(self.numbers.len().max(other.numbers.len()), 0);
        self.numbers.iter_mut().zip(&other.numbers).for_each(|(ours, theirs)| *ours |= theirs);
        let keys: Vec<u32> = other.texts.iter().map(|name| self.of(name)).collect();
        move |old: u32| old.checked_sub(FIRST_TEXT_KEY).map_or(old, |text| keys[text as usize])
    }

    /// The names in canonical order, and the position there of each key.
    pub fn into_names(self) -> (Names, impl Fn(u32) -> u32 + Sync) {
        let mut names = Vec::new();
        let mut numbers_before = Vec::with_capacity(self.numbers.len());
        for (index, &word) in self.numbers.iter().enumerate() {
            numbers_before.push(names.len() as u32);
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
        let node = move |key: u32| match key.checked_sub(FIRST_TEXT_KEY) {
            Some(text) => text_nodes[text as usize],
            None => {
                let (word, lower_bits) = (key as usize / 64, (1 << (key % 64)) - 1);
                numbers_before[word] + (self.numbers[word] & lower_bits).count_ones()
            }
        };
        (Names::from_sorted(names), node)
    }
}
