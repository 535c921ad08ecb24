//! Walks as text: one a line, with names between spaces.

use std::io::{Result, Write};

use rayon::prelude::*;
use tne_context::Progress;
use tne_graph::Names;
use tne_samplers::Corpus;

use super::tables::Style;

/// Blocks that are turned into text together.
const WAVE: usize = 64;

/// Writes every walk of `corpus`.
pub fn write(corpus: &Corpus, names: &Names, mut out: impl Write) -> Result<()> {
    let spellings = Style::Spaced.spellings(names);
    let text = |block: usize| {
        let (walks, mut text) = (corpus.block(block), Vec::new());
        let words = spellings.of(walks.items().iter().copied());
        for walk in 0..walks.len() {
            words[walks.span(walk)].iter().for_each(|word| text.extend_from_slice(word));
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
