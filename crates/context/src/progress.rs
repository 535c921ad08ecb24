//! Progress, notes and cancellation.
//!
//! The observer belongs to the threads of [`Context::run`](crate::Context::run), as rayon's pool
//! does, so algorithms reach it without an argument. On other threads these calls do nothing.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::context::CURRENT;
use crate::{Error, Message, Result};

/// Hears of a call while it runs. Its methods are called often, and from any thread.
pub trait Observer: Send + Sync {
    /// A share from 0 to 1 of `step` is done.
    fn progress(&self, _step: &str, _share: f64) {}

    /// Something that the user should know, such as that a method ignores weights.
    fn note(&self, _note: &Message) {}

    /// Whether the call should stop, with [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

fn tell<T>(news: impl FnOnce(&dyn Observer) -> T) -> Option<T> {
    CURRENT.with_borrow(|context| context.observer.as_deref().map(news))
}

/// Fails if the call was cancelled.
pub fn checkpoint() -> Result<()> {
    if tell(|observer| observer.is_cancelled()) == Some(true) { Err(Error::Cancelled) } else { Ok(()) }
}

/// Tells the user something.
pub fn note(note: impl Into<Message>) {
    tell(|observer| observer.note(&note.into()));
}

/// Tells the user what was done.
pub fn inform(news: impl Into<Message>) {
    note(news.into().routine());
}

/// Counts the finished parts of a step. Threads may share it.
pub struct Progress {
    step: &'static str,
    total: usize,
    done: AtomicUsize,
}

impl Progress {
    /// Starts a step that has at most `total` parts.
    pub fn start(step: &'static str, total: usize) -> Self {
        tell(|observer| observer.progress(step, 0.0));
        Self { step, total, done: AtomicUsize::new(0) }
    }

    /// Reports that further `parts` are done, and fails if the call was cancelled.
    pub fn advance(&self, parts: usize) -> Result<()> {
        let done = self.done.fetch_add(parts, Ordering::Relaxed) + parts;
        tell(|observer| observer.progress(self.step, (done as f64 / self.total.max(1) as f64).min(1.0)));
        checkpoint()
    }
}
