//! Runs stages side by side, within a number of threads and a budget of memory.

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use tne_pipeline::Store;
use tne_pipeline::stages::Job;

/// What the stages may use together.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Threads.
    pub threads: usize,
    /// Bytes of memory, by the stages' estimates.
    pub memory: u64,
}

/// How a stage ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It took this many seconds.
    Done(f64),
    /// It failed with this message.
    Failed(String),
    /// One of its inputs failed.
    Skipped,
}

/// The outcome of each stage that wasn't cached, by key.
pub type Outcomes = HashMap<String, Outcome>;

/// Runs `jobs`, which come inputs first. `observe` hears of each start, and of each end with its
/// outcome. A failure stops only what depends on it.
pub fn run(
    jobs: &[Job],
    store: &Store,
    limits: Limits,
    observe: &dyn Fn(&Job, Option<&Outcome>),
) -> Outcomes {
    let positions: HashMap<&str, usize> =
        jobs.iter().enumerate().map(|(index, job)| (job.key(), index)).collect();
    let (mut waiting_for, mut dependants) = (vec![0; jobs.len()], vec![Vec::new(); jobs.len()]);
    for (index, job) in jobs.iter().enumerate() {
        for &input in job.inputs().iter().filter_map(|input| positions.get(input.key())) {
            waiting_for[index] += 1;
            dependants[input].push(index);
        }
    }
    let mut ready: BTreeSet<usize> = (0..jobs.len()).filter(|&index| waiting_for[index] == 0).collect();
    let (mut outcomes, mut doomed, mut free) = (Outcomes::new(), vec![false; jobs.len()], limits);
    let (sender, ended) = mpsc::channel();
    std::thread::scope(|scope| {
        while outcomes.len() < jobs.len() {
            while let Some(&index) = ready.first().filter(|_| free.threads > 0) {
                let (job, sender, memory) =
                    (&jobs[index], sender.clone(), jobs[index].memory().min(limits.memory));
                if memory > free.memory {
                    break;
                }
                // Whole jobs side by side scale best, so a job gets more threads only when others can't use them.
                let side_by_side = ready.len().min((free.memory / memory.max(1)) as usize).max(1);
                let (threads, skip) = ((free.threads / side_by_side).max(1), doomed[index]);
                ready.remove(&index);
                free = Limits { threads: free.threads - threads, memory: free.memory - memory };
                observe(job, None);
                scope.spawn(move || {
                    sender.send((
                        index,
                        Limits { threads, memory },
                        if skip { Outcome::Skipped } else { attempt(job, store, threads) },
                    ))
                });
            }
            let (index, used, outcome) = ended.recv().expect("a job is running");
            free = Limits { threads: free.threads + used.threads, memory: free.memory + used.memory };
            for &dependant in &dependants[index] {
                doomed[dependant] |= !matches!(outcome, Outcome::Done(_));
                waiting_for[dependant] -= 1;
                if waiting_for[dependant] == 0 {
                    ready.insert(dependant);
                }
            }
            observe(&jobs[index], Some(&outcome));
            outcomes.insert(jobs[index].key().into(), outcome);
        }
    });
    outcomes
}

/// Runs `job` in a pool of its own, so that waiting for its parts never starts another job.
fn attempt(job: &Job, store: &Store, threads: usize) -> Outcome {
    let start = Instant::now();
    let run = || -> Result<()> {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| job.run(store))
    };
    match catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err(anyhow!("it stopped on a fault in tne")))
    {
        Ok(()) => Outcome::Done(start.elapsed().as_secs_f64()),
        Err(error) => Outcome::Failed(format!("{error:#}")),
    }
}
