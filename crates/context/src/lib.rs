//! What every call of tne shares: the [`Context`] that it runs in, its progress, and its [`Error`].
//!
//! Nothing here decides a result, so this crate is in no cache key.

mod allocator;
mod context;
mod error;
mod memory;
mod message;
mod progress;
mod usage;

pub use allocator::CountingAllocator;
pub use context::{Context, admit};
pub use error::{Error, Result, nearest_spelling, suggest};
pub use message::{Message, Spelling, Wanted};
pub use progress::{Observer, Progress, checkpoint, inform, note};
pub use usage::{ProcessWatch, Usage};
