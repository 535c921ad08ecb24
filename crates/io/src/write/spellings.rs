//! Node names as a file spells them, for files that repeat each name many times.

use std::fmt::Display;
use std::io::{Result, Write};

use itertools::Itertools;
use tne_graph::Names;
use tne_numeric::{Ragged, prefetch};

const PAIRS_PER_FETCH: usize = 1024;

/// Each node's name, and the separator after it.
pub(super) struct Spellings(Ragged<u8>);

impl Spellings {
    pub fn new(names: &Names, separator: u8, spell: impl Fn(&str) -> String) -> Self {
        Self(names.iter().map(|name| spell(name).into_bytes().into_iter().chain([separator])).collect())
    }

    /// Looks up many nodes together, so that their cache misses overlap.
    pub fn of(&self, nodes: impl Iterator<Item = u32>) -> Vec<&[u8]> {
        nodes.map(|node| &self.0[node as usize]).inspect(|spelling| prefetch(&spelling[0])).collect()
    }

    /// Writes a line for each pair of nodes, with its number if it has one.
    pub fn write_pairs(
        &self,
        mut rows: impl Iterator<Item = ([u32; 2], Option<impl Display>)>,
        mut out: impl Write,
    ) -> Result<()> {
        let mut text = Vec::new();
        while let batch @ [_, ..] = &rows.by_ref().take(PAIRS_PER_FETCH).collect_vec()[..] {
            let ends = self.of(batch.iter().flat_map(|&(ends, _)| ends));
            for (ends, (_, number)) in ends.chunks(2).zip(batch) {
                ends.iter().for_each(|end| text.extend_from_slice(end));
                match number {
                    Some(number) => write!(text, "{number}")?,
                    None => _ = text.pop(),
                }
                text.push(b'\n');
            }
            out.write_all(&text)?;
            text.clear();
        }
        Ok(())
    }
}
