//! The flags that every command takes, and the terminal.

use std::fmt::{self, Display};
use std::io::{ErrorKind, Write};
use std::time::Duration;

use anyhow::{Result, bail};
use bytesize::ByteSize;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use tne_experiment::schedule::{self, Limits, Outcome, Outcomes};
use tne_numeric::Seed;
use tne_pipeline::stages::{Embed, Job, in_order};
use tne_pipeline::{Store, memory};

/// The error of a check or a job that failed, as opposed to bad usage or input.
#[derive(Debug)]
pub struct Failed(pub String);

impl Display for Failed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Failed {}

#[derive(Args)]
#[command(next_help_heading = "Everywhere")]
pub struct Session {
    /// The seed of every random choice; for a spec, the only seed to run [default: 0]
    #[arg(long, global = true)]
    pub seed: Option<u32>,
    /// Threads to use; results don't depend on it [default: all cores]
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most memory to plan for, such as 8GB [default: what is free]
    #[arg(long, global = true)]
    memory: Option<ByteSize>,
    /// Print no progress or notes
    #[arg(long, global = true)]
    quiet: bool,
}

impl Session {
    pub fn start_threads(&self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, Into::into)).build_global()?)
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0).into()
    }

    pub fn root_seed(&self) -> Seed {
        Seed::new(self.seed())
    }

    pub fn chosen_memory(&self) -> Option<u64> {
        self.memory.map(|memory| memory.0)
    }

    pub fn memory(&self) -> u64 {
        self.chosen_memory().unwrap_or_else(memory::available)
    }

    /// Writes a result to standard output. A reader such as `head` may stop early.
    pub fn print(&self, text: impl Display) -> Result<()> {
        match write!(std::io::stdout().lock(), "{text}") {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Prints named results, as JSON or one to a line.
    pub fn print_fields(&self, fields: serde_json::Value, json: bool) -> Result<()> {
        fn lines(prefix: &str, value: &serde_json::Value) -> String {
            match value {
                serde_json::Value::Object(fields) => {
                    fields.iter().map(|(name, value)| lines(&format!("{prefix} {name}"), value)).collect()
                }
                number if number.is_f64() => {
                    format!("{:<26}{:.4}\n", prefix.trim(), number.as_f64().unwrap_or_default())
                }
                other => {
                    format!("{:<26}{}\n", prefix.trim(), other.as_str().map_or(other.to_string(), Into::into))
                }
            }
        }
        self.print(if json { format!("{fields}\n") } else { lines("", &fields) })
    }

    pub fn note(&self, text: impl Display) {
        if !self.quiet {
            let _ = writeln!(std::io::stderr(), "{text}");
        }
    }

    fn progress(&self, stages: usize) -> ProgressBar {
        if self.quiet {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} {elapsed} {wide_msg}")
            .expect("the template is valid");
        let bar = ProgressBar::new(stages as u64).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(200));
        bar
    }

    /// Runs `jobs` side by side, and tells of each failure.
    pub fn schedule(&self, jobs: &[Job], store: &Store) -> Outcomes {
        let (bar, limits) = (
            self.progress(jobs.len()),
            Limits { threads: rayon::current_num_threads(), memory: self.memory() },
        );
        let outcomes = schedule::run(jobs, store, limits, &|job, outcome| match outcome {
            None => bar.set_message(job.describe()),
            Some(outcome) => {
                bar.inc(1);
                // A log file gets a line for each tenth of the work.
                if bar.is_hidden()
                    && jobs.len() >= 100
                    && bar.position().is_multiple_of(jobs.len() as u64 / 10)
                {
                    self.note(format_args!(
                        "{} of {} stages after {:.0?}",
                        bar.position(),
                        jobs.len(),
                        bar.elapsed()
                    ));
                }
                if let Outcome::Failed(message) = outcome {
                    bar.suspend(|| eprintln!("failed: {}: {message}", job.describe()));
                }
            }
        });
        bar.finish_and_clear();
        outcomes
    }

    /// Computes `goals` in memory, for a single command.
    pub fn compute(&self, goals: Vec<Job>) -> Result<Store> {
        let (jobs, store) = (in_order(goals, &|_| false), Store::in_memory());
        memory::admit(&jobs, self.memory())?;
        let bar = self.progress(jobs.len());
        let done = jobs.iter().try_for_each(|job| {
            bar.set_message(job.describe());
            job.run(&store).inspect(|()| bar.inc(1))
        });
        bar.finish_and_clear();
        done.map(|()| store)
    }

    /// Computes the stages of an embedding.
    pub fn compute_embedding(&self, embed: &Embed) -> Result<Store> {
        memory::require("the embedding", embed.memory(), self.memory())?;
        self.compute(embed.jobs())
    }
}

/// Refuses to write over one of a command's own inputs.
pub fn check_output<'a>(
    output: &std::path::Path,
    inputs: impl IntoIterator<Item = &'a std::path::PathBuf>,
) -> Result<()> {
    let own = output.canonicalize().ok();
    if own.is_some() && inputs.into_iter().any(|input| input.canonicalize().ok() == own) {
        bail!("{} is an input of this command; choose another output", output.display());
    }
    tne_pipeline::files::check_writable(output)
}
