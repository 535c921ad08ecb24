//! Chooses between all threads and one, by the clock. The choice changes no result.
//!
//! Threads hand each other rows thousands of times a second. When their cores share no cache, or
//! are fewer than the threads, that can cost more than they gain.

use std::time::Instant;

/// The slower way is tried again after this many times what trying it loses.
const PATIENCE: f64 = 25.0;
/// One slow stretch, such as after an interruption, raises an estimate by at most this factor.
const MAX_RISE: f64 = 1.15;

#[derive(Default)]
pub(super) struct Pace {
    /// The seconds for a unit of work with all threads, and with one.
    costs: [f64; 2],
    since_trial: f64,
}

impl Pace {
    /// Runs `work`, which is told whether to stay on one thread and is `units` large.
    pub fn run(&mut self, units: usize, work: impl FnOnce(bool)) {
        let faster = usize::from(self.costs[1] < self.costs[0]);
        let loss = (self.costs[0] - self.costs[1]).abs() * units as f64;
        let way = if self.since_trial > PATIENCE * loss { 1 - faster } else { faster };
        let start = Instant::now();
        work(way == 1);
        let seconds = start.elapsed().as_secs_f64();
        let ceiling = if self.costs[way] > 0.0 { MAX_RISE * self.costs[way] } else { f64::INFINITY };
        self.costs[way] = (seconds / units as f64).min(ceiling);
        self.since_trial = if way == faster { self.since_trial + seconds } else { 0.0 };
    }
}
