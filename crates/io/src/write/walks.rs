//! Walks as text: one a line, with names between spaces.

use std::io::{Result, Write};

use rayon::prelude::*;
use tne_context::Progress;
use tne_graph::Names;
use tne_numeric::Ragged;
use tne_samplers::Corpus;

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
    let progress = Progress::start("walks", corpus.block_count());
    for first in (0..corpus.block_count()).step_by(WAVE) {
        let texts: Vec<_> =
            (first..corpus.block_count().min(first + WAVE)).into_par_iter().map(text).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
        progress.advance(texts.len())?;
    }
    Ok(())
}
