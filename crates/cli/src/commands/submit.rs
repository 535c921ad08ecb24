use std::path::PathBuf;

use anyhow::{Context, Result};
use tne_experiment::slurm::{self, Resources};
use tne_experiment::{Plan, Spec};
use tne_pipeline::Store;
use tne_pipeline::cache::Cache;
use tne_pipeline::stages::in_order;

use super::run::create_folder;
use crate::args::SpecArgs;
use crate::session::{Failed, Session};

/// Run a spec on a Slurm cluster, submitting only what the cache lacks
#[derive(clap::Args)]
#[command(
    after_help = "The program, the cache and the results must be on a file system that the nodes share.

Example:
  TNE_CACHE_DIR=$SCRATCH/tne tne submit sweep.toml --partition short --time 30 --mem 4G"
)]
pub struct Submit {
    #[command(flatten)]
    specs: SpecArgs,
    /// The partition
    #[arg(long)]
    partition: Option<String>,
    /// Each task's time limit, as sbatch takes it
    #[arg(long)]
    time: Option<String>,
    /// Each task's memory, as sbatch takes it [default: from the stages' estimates]
    #[arg(long)]
    mem: Option<String>,
    /// Each task's cores [default: 1]
    #[arg(long)]
    cpus: Option<usize>,
}

impl Submit {
    pub fn run(&self, session: &Session) -> Result<()> {
        let store = Store::Disk(Cache::of_user()?);
        for (plan, path) in self.specs.plans(session)? {
            let own = plan.spec.slurm.clone().unwrap_or_default();
            let resources = Resources {
                partition: self.partition.clone().or(own.partition),
                time: self.time.clone().or(own.time),
                memory: self
                    .mem
                    .clone()
                    .or(session.chosen_memory().map(|bytes| format!("{}M", bytes.div_ceil(1 << 20))))
                    .or(own.memory),
                cpus: self.cpus.or(own.cpus),
            };
            let jobs = in_order(plan.goals(), &|job| store.contains(job.key()));
            session.note(format_args!("{} stages to compute", jobs.len()));
            let submitted = slurm::submit(&jobs, &mut create_folder(&plan, &path, session)?, &resources)
                .map_err(|error| Failed(format!("{error:#}")))?;
            submitted
                .iter()
                .try_for_each(|(id, tasks)| session.print(format_args!("job {id}: {tasks} tasks\n")))?;
        }
        Ok(())
    }
}

/// Compute some stages of a spec; this is what a Slurm task runs
#[derive(clap::Args)]
pub struct Work {
    spec: PathBuf,
    keys: Vec<String>,
}

impl Work {
    pub fn run(&self) -> Result<()> {
        let (plans, store) = (Plan::all(vec![Spec::read(&self.spec, &[])?])?, Store::Disk(Cache::of_user()?));
        let jobs = in_order(plans[0].goals(), &|_| false);
        for key in &self.keys {
            let job = jobs
                .iter()
                .find(|job| job.key() == key)
                .context("the spec, its data or the program changed since `tne submit`")?;
            job.run(&store).map_err(|error| Failed(format!("{}: {error:#}", job.describe())))?;
        }
        Ok(())
    }
}
