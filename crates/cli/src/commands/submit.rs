use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use tne_experiment::cache::Cache;
use tne_experiment::slurm::{self, Queued, Resources};
use tne_experiment::{Batch, Folder, Store};

use super::run::tell_of_earlier_results;
use crate::args::SpecArgs;
use crate::session::Session;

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
    /// The account to charge
    #[arg(long)]
    account: Option<String>,
    /// The quality of service
    #[arg(long)]
    qos: Option<String>,
    /// Each task's time limit, as sbatch takes it
    #[arg(long)]
    time: Option<String>,
    /// Each task's memory, as sbatch takes it [default: from the stages' estimates]
    #[arg(long)]
    mem: Option<String>,
    /// Each task's cores [default: 1]
    #[arg(long)]
    cpus: Option<usize>,
    /// The most tasks of one job array [default: the site's MaxArraySize, at most 1000]
    #[arg(long, value_name = "TASKS")]
    max_array: Option<NonZeroUsize>,
    /// A further option for sbatch, such as --sbatch=--constraint=avx512. It can be given several times
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl Submit {
    pub fn run(&self, session: &Session) -> Result<()> {
        let store = Store::on_disk(Cache::of_user()?);
        let budget = session.context.memory.map(|bytes| format!("{}M", bytes.div_ceil(1 << 20)));
        let resources = Resources {
            partition: self.partition.clone(),
            time: self.time.clone(),
            memory: self.mem.clone().or(budget),
            cpus: self.cpus,
            account: self.account.clone(),
            qos: self.qos.clone(),
            max_array: self.max_array,
            options: self.sbatch.clone(),
        };
        for (plan, path) in &self.specs.batch(session)?.plans {
            let mut folder = Folder::create(path, plan)?;
            tell_of_earlier_results(&folder, session);
            for Queued { id, tasks } in
                slurm::submit(plan, &store, &mut folder, &resources, &session.program)?
            {
                session.print(format_args!("job {id}: {tasks} tasks\n"))?;
            }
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
        Batch::read(std::slice::from_ref(&self.spec), &[], None)?
            .work(&self.keys, &Store::only_on_disk(Cache::of_user()?))
    }
}
