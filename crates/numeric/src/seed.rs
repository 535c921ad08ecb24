//! Random streams named after their purpose, so that neither threads nor job order can move them.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The generator behind every random choice.
pub type Stream = ChaCha8Rng;

/// The key of a family of independent streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed([u8; 32]);

impl Seed {
    /// The root key for a user's seed.
    pub fn new(seed: u64) -> Self {
        Self(Sha256::digest(seed.to_le_bytes()).into())
    }

    /// An independent key for one purpose.
    pub fn derive(self, purpose: &str) -> Self {
        Self(Sha256::new().chain_update(self.0).chain_update(purpose).finalize().into())
    }

    /// Stream number `index` of this key.
    pub fn stream(self, index: usize) -> Stream {
        let mut stream = Stream::from_seed(self.0);
        stream.set_stream(index as u64);
        stream
    }
}

/// A uniform integer below `bound`, from one draw. Each chance is within 2^-32 of exact.
#[inline(always)]
pub fn below(stream: &mut Stream, bound: usize) -> usize {
    ((u64::from(stream.next_u32()) * bound as u64) >> 32) as usize
}

/// A uniform number in [0, 1).
#[inline(always)]
pub fn unit(stream: &mut Stream) -> f32 {
    (stream.next_u32() >> 8) as f32 / (1 << 24) as f32
}
