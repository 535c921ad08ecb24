//! Lists of different lengths in one allocation.

use std::ops::{Index, Range};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A sequence of lists, stored end to end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ragged<T> {
    offsets: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl<T> Ragged<T> {
    /// Lists of the given `lengths`, cut from `items` in order.
    pub fn from_lengths(lengths: impl IntoIterator<Item = usize>, items: Vec<T>) -> Self {
        let mut offsets = vec![0];
        offsets.extend(lengths.into_iter().scan(0, |end, length| {
            *end += length;
            Some(*end)
        }));
        assert_eq!(offsets.last(), Some(&items.len()));
        Self { offsets, items }
    }

    /// Sorts `(list, item)` pairs into `lists` lists, keeping their order.
    pub fn grouped(lists: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self
    where
        T: Default + Clone,
    {
        let mut lengths = vec![0; lists];
        pairs.clone().for_each(|(list, _)| lengths[list as usize] += 1);
        let items = vec![T::default(); lengths.iter().sum()];
        let mut grouped = Self::from_lengths(lengths, items);
        let mut next = grouped.offsets.clone();
        pairs.for_each(|(list, item)| {
            grouped.items[next[list as usize]] = item;
            next[list as usize] += 1;
        });
        grouped
    }

    /// The lists that `list` gives for the numbers below `count`, made by all threads.
    pub fn from_parallel<L: IntoIterator<Item = T>>(count: usize, list: impl Fn(usize) -> L + Sync) -> Self
    where
        T: Copy + Default + Send + Sync,
    {
        const LISTS_PER_TASK: usize = 1024;
        let part = |first: usize| (first..count.min(first + LISTS_PER_TASK)).map(&list).collect();
        Self::joined((0..count).into_par_iter().step_by(LISTS_PER_TASK).map(part).collect())
    }

    /// The lists of all `parts`, in order.
    pub fn joined(parts: Vec<Self>) -> Self
    where
        T: Copy + Default + Send + Sync,
    {
        let count = parts.iter().map(|part| part.items.len()).sum();
        let mut items = crate::hints::huge_vec(count);
        items.par_extend(rayon::iter::repeat_n(T::default(), count));
        let mut joined = Self::from_lengths(parts.iter().flat_map(Self::iter).map(<[T]>::len), items);
        let mut rest = &mut joined.items[..];
        let places: Vec<_> = parts.iter().filter_map(|part| rest.split_off_mut(..part.items.len())).collect();
        places.into_par_iter().zip(parts).for_each(|(place, part)| place.copy_from_slice(&part.items));
        joined
    }

    /// The items of all lists, end to end.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    /// Appends a list.
    #[inline]
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.offsets.push(self.items.len());
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a list lies in [`Self::items`].
    #[inline(always)]
    pub fn span(&self, list: usize) -> Range<usize> {
        self.offsets[list]..self.offsets[list + 1]
    }

    /// Starts loading a list's [`Self::span`].
    #[inline(always)]
    pub fn prefetch_span(&self, list: usize) {
        crate::prefetch(&self.offsets[list]);
    }

    /// The items of all lists, end to end.
    #[inline(always)]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The lists in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.offsets.array_windows().map(|&[start, end]| &self.items[start..end])
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.span(list)]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Ragged<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut ragged = Self::default();
        lists.into_iter().for_each(|list| ragged.push(list));
        ragged
    }
}
