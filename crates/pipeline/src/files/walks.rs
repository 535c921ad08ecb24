//! Walks as text: one a line, with names between spaces.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use tne_graph::Names;
use tne_graph::read::table::Dialect;
use tne_graph::read::{Fault, Source};
use tne_numeric::Ragged;
use tne_samplers::{Corpus, Walks};

use super::tables::word;

/// Blocks that are turned into text together.
const WAVE: usize = 64;

/// Writes every walk of `corpus`.
pub fn write(corpus: &Corpus, names: &Names, mut out: impl Write) -> Result<()> {
    let words: Ragged<u8> = names.iter().map(|name| format!("{} ", word(name)).into_bytes()).collect();
    let text = |block: usize| {
        let mut text = Vec::new();
        for walk in corpus.block(block).iter() {
            walk.iter().for_each(|&node| text.extend_from_slice(&words[node as usize]));
            text.pop();
            text.push(b'\n');
        }
        text
    };
    for first in (0..corpus.block_count()).step_by(WAVE) {
        let texts: Vec<_> =
            (first..corpus.block_count().min(first + WAVE)).into_par_iter().map(text).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// Reads walks over the nodes `names`.
pub fn read(path: &Path, names: &Names) -> Result<Walks> {
    let nodes: std::collections::HashMap<&str, u32> = names.iter().map(String::as_str).zip(0..).collect();
    Ok(Source::open(path)?.parse_text(|text| {
        let mut walks = Walks::default();
        Dialect::WHITE_SPACE.read(text, 0..text.len(), |offset, fields| {
            let node = |name: &&str| {
                nodes
                    .get(name)
                    .copied()
                    .ok_or_else(|| Fault::at(offset, format!("{name:?} is not a node of the graph")))
            };
            walks.push(fields.iter().map(node).collect::<Result<Vec<_>, _>>()?);
            Ok(true)
        })?;
        if walks.is_empty() { Err(Fault::whole("the file has no walks")) } else { Ok(walks) }
    })?)
}
