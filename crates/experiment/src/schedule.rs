//! Runs stages side by side, within a number of threads and a budget of memory.

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use anyhow::{Result, anyhow};
use tne_context::{Context, checkpoint};

use crate::Store;
use crate::stages::Job;

/// Hears of a stage's start, and of its end with its outcome.
pub type Watcher<'a> = &'a (dyn Fn(&Job, Option<&Outcome>) + Sync);

/// Threads, and bytes of memory by the stages' estimates.
#[derive(Debug, Clone, Copy)]
struct Resources {
    threads: usize,
    memory: u64,
}

/// How a stage ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// Its output is stored.
    Done,
    /// It failed with this message.
    Failed(String),
    /// One of its inputs failed, or the run was cancelled.
    Skipped,
}

/// The outcome of each stage that wasn't cached, by key.
pub type Outcomes = HashMap<String, Outcome>;

/// The stages that are not finished, by their position among the jobs.
struct Queue {
    waiting_for: Vec<usize>,
    dependants: Vec<Vec<usize>>,
    ready: BTreeSet<usize>,
    /// Whether one of a stage's inputs failed.
    doomed: Vec<bool>,
}

impl Queue {
    fn new(jobs: &[Job]) -> Self {
        let positions: HashMap<&str, usize> = jobs.iter().map(|job| job.key()).zip(0..).collect();
        let mut waiting_for = vec![0; jobs.len()];
        let mut dependants = vec![Vec::new(); jobs.len()];
        for (index, job) in jobs.iter().enumerate() {
            for &input in job.inputs().iter().filter_map(|input| positions.get(input.key())) {
                waiting_for[index] += 1;
                dependants[input].push(index);
            }
        }
        let ready = (0..jobs.len()).filter(|&index| waiting_for[index] == 0).collect();
        Self { waiting_for, dependants, ready, doomed: vec![false; jobs.len()] }
    }

    fn finish(&mut self, index: usize, outcome: &Outcome) {
        for &dependant in &self.dependants[index] {
            self.doomed[dependant] |= *outcome != Outcome::Done;
            self.waiting_for[dependant] -= 1;
            if self.waiting_for[dependant] == 0 {
                self.ready.insert(dependant);
            }
        }
    }
}

/// Runs `jobs`, which come inputs first. A failure stops only what depends on it.
/// If they are `timed`, each runs alone.
pub(crate) fn run(jobs: &[Job], timed: bool, store: &Store, context: &Context, watcher: Watcher) -> Outcomes {
    let all = Resources { threads: context.thread_count(), memory: context.memory_budget() };
    let mut free = all;
    let mut queue = Queue::new(jobs);
    let mut outcomes = Outcomes::new();
    let (sender, ended) = mpsc::channel();
    std::thread::scope(|scope| {
        while outcomes.len() < jobs.len() {
            while let Some(&index) = queue.ready.first().filter(|_| free.threads > 0) {
                let job = &jobs[index];
                let memory = job.memory().min(all.memory);
                if memory > free.memory {
                    break;
                }
                // Whole jobs side by side scale best, so a job gets more threads only when others can't use them.
                let waiting = if timed { 1 } else { queue.ready.len() };
                let side_by_side = waiting.min((free.memory / memory.max(1)) as usize).max(1);
                let used = Resources { threads: (free.threads / side_by_side).max(1), memory };
                free = Resources { threads: free.threads - used.threads, memory: free.memory - used.memory };
                queue.ready.remove(&index);
                watcher(job, None);
                let is_skipped = queue.doomed[index] || checkpoint().is_err();
                let own = Context { threads: Some(used.threads), ..context.clone() };
                let sender = sender.clone();
                scope.spawn(move || {
                    let outcome = if is_skipped { Outcome::Skipped } else { attempt(job, store, &own) };
                    sender.send((index, used, outcome))
                });
            }
            let (index, used, outcome) = ended.recv().expect("a job is running");
            free = Resources { threads: free.threads + used.threads, memory: free.memory + used.memory };
            let outcome = if checkpoint().is_err() { Outcome::Skipped } else { outcome };
            queue.finish(index, &outcome);
            watcher(&jobs[index], Some(&outcome));
            outcomes.insert(jobs[index].key().into(), outcome);
        }
    });
    outcomes
}

/// Runs `job` on threads of its own, so that waiting for its parts never starts another job.
fn attempt(job: &Job, store: &Store, context: &Context) -> Outcome {
    let ended: Result<()> = catch_unwind(AssertUnwindSafe(|| context.run(|| job.run(store))))
        .unwrap_or_else(|_| Err(anyhow!("it stopped on a fault in tne")));
    match ended {
        Ok(()) => Outcome::Done,
        Err(error) => Outcome::Failed(format!("{error:#}")),
    }
}
