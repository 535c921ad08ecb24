//! The time and memory that a piece of work takes, while others run beside it.

use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::memory;

/// A thread reports once its bytes have changed by this much, so that threads rarely meet.
const GRAIN: isize = 1 << 14;
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
/// A pause between two looks at the processes is this many times as long as a look.
const PAUSE_FACTOR: u32 = 20;

#[derive(Default)]
struct Meter {
    held: AtomicIsize,
    peak: AtomicIsize,
}

thread_local! {
    static METER: Cell<Option<&'static Meter>> = const { Cell::new(None) };
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
}

/// Notes that this thread has taken `bytes`, or given them back.
#[inline]
pub(crate) fn record(bytes: isize) {
    let change = UNREPORTED.get().wrapping_add(bytes);
    let is_small = change.unsigned_abs() < GRAIN.unsigned_abs();
    UNREPORTED.set(if is_small { change } else { 0 });
    if !is_small && let Some(meter) = METER.get() {
        let held = meter.held.fetch_add(change, Ordering::Relaxed).wrapping_add(change);
        meter.peak.fetch_max(held, Ordering::Relaxed);
    }
}

/// What a piece of work took.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// The elapsed time.
    pub seconds: f64,
    /// The threads that it had.
    pub threads: usize,
    /// The most bytes that it held at once. It is 0 without the [`CountingAllocator`](crate::CountingAllocator).
    pub peak_bytes: u64,
}

impl Usage {
    /// Measures `work`, which must have the threads of its [`Context::run`](crate::Context::run) to itself.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        // Two words are leaked, since the allocator can't own or free anything.
        let meter: &'static Meter = Box::leak(Box::default());
        let outer = METER.get();
        rayon::broadcast(|_| METER.set(Some(meter)));
        let start = Instant::now();
        let result = work();
        let seconds = (start.elapsed().as_secs_f64() * 1e4).ceil() / 1e4;
        rayon::broadcast(|_| METER.set(outer));
        let peak_bytes = meter.peak.load(Ordering::Relaxed) as u64;
        (result, Self { seconds, threads: rayon::current_num_threads(), peak_bytes })
    }

    /// This work, and then the `next`.
    pub fn then(self, next: Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            threads: self.threads.max(next.threads),
            peak_bytes: self.peak_bytes.max(next.peak_bytes),
        }
    }
}

/// Counts memory that the allocator doesn't see towards this thread's [`Usage`]: that of a process and all
/// that it started.
pub struct ProcessWatch {
    process: u32,
    /// What it held at the start, if only its growth counts.
    before: Option<u64>,
    next_look: Instant,
}

impl ProcessWatch {
    /// Watches all the memory of another `process`.
    pub fn of(process: u32) -> Self {
        Self { process, before: None, next_look: Instant::now() }
    }

    /// Watches what this process gains from now on.
    pub fn of_growth() -> Self {
        let process = std::process::id();
        Self { before: Some(memory::resident(process).now), ..Self::of(process) }
    }

    /// Takes a look, unless the last was a moment ago.
    pub fn look(&mut self) {
        let start = Instant::now();
        if let Some(meter) = METER.get().filter(|_| start >= self.next_look) {
            let memory::Resident { now, highest } = memory::resident(self.process);
            let bytes = self.before.map_or(now.max(highest), |before| now.saturating_sub(before));
            meter.peak.fetch_max(bytes as isize, Ordering::Relaxed);
            self.next_look = start + SHORTEST_PAUSE.max(PAUSE_FACTOR * start.elapsed());
        }
    }
}
