//! The reference trainer: one pair at a time.

use tne_context::{Progress, Result};
use tne_numeric::kernel::{add_scaled, dot};
use tne_numeric::{Lanes, below, vectorised};

use super::{Model, Text};

pub(super) fn train(text: &Text, model: &mut Model) -> Result<()> {
    let progress = Progress::start("skip-gram", text.steps());
    let mut stream = text.seed.derive("pairs").stream(0);
    let mut change = vec![Lanes::default(); model.inputs.width()];
    for step in 0..text.steps() {
        let sentences = text.sentences(step);
        for (index, sentence) in sentences.iter().enumerate() {
            let rate = text.rate(step, index as f64 / sentences.len() as f64);
            let neighbourhood = text.corpus.holds_neighbourhoods();
            for (i, centre) in sentence.iter().enumerate().take(if neighbourhood { 1 } else { usize::MAX }) {
                let reach =
                    if neighbourhood { sentence.len() } else { 1 + below(&mut stream, text.params.window) };
                let input = model.inputs.row_mut(centre.input as usize);
                for j in (i.saturating_sub(reach)..sentence.len().min(i + reach + 1)).filter(|&j| j != i) {
                    let noise = (0..text.params.negative).map(|_| (text.noise.draw_one(&mut stream), 0.0));
                    change.fill(Lanes::default());
                    vectorised!(simd => {
                        for (node, label) in [(sentence[j].node as usize, 1.0)].into_iter().chain(noise) {
                            let context = model.contexts.row_mut(node);
                            let factor = rate * (label - 1.0 / (1.0 + (-dot(simd, input, context)).exp()));
                            add_scaled(simd, &mut change, factor, context);
                            add_scaled(simd, context, factor, input);
                        }
                        add_scaled(simd, input, 1.0, &change);
                    });
                }
            }
        }
        progress.advance(1)?;
    }
    Ok(())
}
