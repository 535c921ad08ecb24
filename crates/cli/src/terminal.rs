//! Notes and progress on standard error: a bar in a terminal, and a line now and then in a log.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use tne_experiment::schedule::Outcome;
use tne_experiment::stages::Job;
use tne_pipeline::{Message, Observer};

use crate::args::as_flag;

const REDRAW: Duration = Duration::from_millis(100);
const LOG_LINE: Duration = Duration::from_secs(30);
/// A step gets an estimate of its time once it has run this long.
const ESTIMATE_AFTER: Duration = Duration::from_secs(1);

pub struct Terminal {
    quiet: bool,
    bar: ProgressBar,
    clock: Mutex<Clock>,
    /// The notes so far, none of which is repeated.
    said: Mutex<HashSet<String>>,
    pub cancelled: AtomicBool,
}

struct Clock {
    /// When each step began.
    starts: HashMap<String, Instant>,
    last_shown: Instant,
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let clock = Clock { starts: HashMap::new(), last_shown: Instant::now() };
        Self {
            quiet,
            said: Mutex::default(),
            bar: bar.with_style(style("{spinner} {elapsed} {wide_msg}")),
            clock: clock.into(),
            cancelled: false.into(),
        }
    }

    /// Runs `print` with the bar out of its way.
    pub fn pause<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Prints a line even when quiet.
    pub fn warn(&self, line: impl Display) {
        self.pause(|| _ = writeln!(std::io::stderr(), "{line}"));
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Makes the bar count this many stages.
    pub fn expect_stages(&self, count: usize) {
        self.bar.set_style(style("{spinner} {bar:24} {pos}/{len} {elapsed} {prefix} {wide_msg}"));
        self.bar.set_length(count as u64);
    }

    /// Shows that a stage has started, or how it ended.
    pub fn watch(&self, job: &Job, outcome: Option<&Outcome>) {
        match outcome {
            None => self.bar.set_prefix(job.describe()),
            Some(_) => self.bar.inc(1),
        }
        if let Some(Outcome::Failed(message)) = outcome {
            self.warn(format_args!("failed: {}: {message}", job.describe()));
        }
    }
}

impl Observer for Terminal {
    fn progress(&self, step: &str, share: f64) {
        if self.quiet {
            return;
        }
        let mut clock = self.clock.lock().unwrap_or_else(PoisonError::into_inner);
        if share == 0.0 {
            clock.starts.insert(step.into(), Instant::now());
        }
        if clock.last_shown.elapsed() < if self.bar.is_hidden() { LOG_LINE } else { REDRAW } {
            return;
        }
        clock.last_shown = Instant::now();
        let mut line = format!("{step} {:.0}%", 100.0 * share);
        let spent = clock
            .starts
            .get(step)
            .map(Instant::elapsed)
            .filter(|&spent| spent > ESTIMATE_AFTER && share < 1.0);
        if let Some(spent) = spent {
            line +=
                &format!(", about {} left", HumanDuration(spent.mul_f64((1.0 - share) / share.max(1e-6))));
        }
        match (self.bar.is_hidden(), self.bar.length()) {
            (true, Some(stages)) => {
                self.warn(format_args!("{} of {stages} stages; {line}", self.bar.position()))
            }
            (true, None) => self.warn(line),
            (false, _) => self.bar.set_message(line),
        }
    }

    fn note(&self, note: &Message) {
        let text = note.spelled(as_flag);
        if !self.quiet && self.said.lock().unwrap_or_else(PoisonError::into_inner).insert(text.clone()) {
            self.warn(text);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
