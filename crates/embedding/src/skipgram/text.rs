//! What both trainers read: thinned walks, the noise distribution and the learning rate.

use tne_context::Result;
use tne_numeric::{Ragged, Seed, Stratified, unit};
use tne_samplers::Corpus;
use tne_topics::Topics;

use super::{FINAL_RATE, SkipGram};

/// A position of a walk.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Token {
    /// Its row of the input matrix.
    pub input: u32,
    /// Its row of the context matrix.
    pub node: u32,
}

pub(super) struct Text<'a> {
    pub params: &'a SkipGram,
    pub corpus: &'a Corpus<'a>,
    pub topics: Option<&'a Topics>,
    /// How often each node occurs.
    pub counts: &'a [u64],
    /// The chance that a position of each node survives thinning.
    pub kept: Vec<f32>,
    /// The chance that a negative sample is each node.
    pub noise_chances: Vec<f64>,
    pub noise: Stratified,
    pub seed: Seed,
}

impl<'a> Text<'a> {
    pub fn new(
        params: &'a SkipGram,
        corpus: &'a Corpus<'a>,
        topics: Option<&'a Topics>,
        seed: Seed,
    ) -> Result<Self> {
        let counts = corpus.counts()?;
        let threshold = params.subsample * counts.iter().sum::<u64>() as f64;
        let keep = |&count: &u64| match threshold / count.max(1) as f64 {
            0.0 => 1.0,
            ratio => (ratio.sqrt() + ratio).min(1.0) as f32,
        };
        // Square roots are exact on every platform, and `powf` is not.
        let mut noise_chances: Vec<f64> =
            counts.iter().map(|&n| (n as f64 * (n as f64).sqrt()).sqrt()).collect();
        let total: f64 = noise_chances.iter().sum();
        noise_chances.iter_mut().for_each(|chance| *chance /= total);
        let noise = Stratified::new(noise_chances.iter().copied(), &mut seed.derive("strata").stream(0));
        let kept = counts.iter().map(keep).collect();
        Ok(Self { params, corpus, topics, counts, kept, noise_chances, noise, seed })
    }

    /// The number of blocks in all epochs together.
    pub fn steps(&self) -> usize {
        self.params.epochs * self.corpus.block_count()
    }

    /// The thinned walks of block number `step`, counted through the epochs.
    pub fn sentences(&self, step: usize) -> Ragged<Token> {
        let (block, mut stream) = (step % self.corpus.block_count(), self.seed.stream(step));
        let walks = self.corpus.block(block);
        let topics = self.topics.map(|topics| topics.assign(block, &walks));
        let (nodes, inputs) = (walks.items(), topics.as_deref().unwrap_or(walks.items()));
        let (mut tokens, mut count) = (vec![Token::default(); nodes.len()], 0);
        let thin = |walk: usize| {
            let (span, before) = (walks.span(walk), count);
            let source = self.corpus.holds_neighbourhoods().then_some(span.start);
            for at in span {
                let chance = self.kept[nodes[at] as usize];
                tokens[count] = Token { input: inputs[at], node: nodes[at] };
                count += match chance == 1.0 || Some(at) == source {
                    true => 1,
                    false => usize::from(unit(&mut stream) < chance),
                };
            }
            count - before
        };
        let lengths: Vec<usize> = (0..walks.len()).map(thin).collect();
        tokens.truncate(count);
        Ragged::from_lengths(lengths, tokens)
    }

    /// The learning rate at a share `done` of the way through block `step`.
    pub fn rate(&self, step: usize, done: f64) -> f32 {
        let (first, progress) = (self.params.learning_rate, (step as f64 + done) / self.steps() as f64);
        (first - (first - FINAL_RATE.min(first)) * progress) as f32
    }
}
