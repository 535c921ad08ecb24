//! Hands a plan's missing stages to Slurm: a job array for each depth of the stage graph, each
//! waiting for the one before, and a last job that collects the scores.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tne_context::note;
use tne_io::folders;

use crate::stages::{Job, RUN_VARIABLE, in_order};
use crate::{Failed, Folder, Plan, Store};

/// Under Slurm's default limit on an array. Past it, a task takes several stages.
const MAX_TASKS: usize = 1000;
/// What the program and a loaded plan take besides a stage.
const BASE_MEGABYTES: u64 = 500;

/// What each task asks for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resources {
    /// The partition.
    pub partition: Option<String>,
    /// The time limit, as `sbatch --time` takes it.
    pub time: Option<String>,
    /// The memory, as `sbatch --mem` takes it. By default, from the stages' estimates.
    pub memory: Option<String>,
    /// The cores. By default, 1.
    pub cpus: Option<usize>,
}

impl Resources {
    /// These, with whatever they leave open taken from `others`.
    pub fn or(&self, others: Self) -> Self {
        let Self { partition, time, memory, cpus } = self.clone();
        Self {
            partition: partition.or(others.partition),
            time: time.or(others.time),
            memory: memory.or(others.memory),
            cpus: cpus.or(others.cpus),
        }
    }
}

/// Submits the stages of `plan` that `store` lacks, and returns the id and number of tasks of each
/// Slurm job. `resources` override the spec's.
pub fn submit(
    plan: &Plan,
    store: &Store,
    folder: &mut Folder,
    resources: &Resources,
) -> Result<Vec<(String, usize)>> {
    let jobs = in_order(plan.goals(), &|job| store.contains(job.key()));
    note(format!("{} stages to compute", jobs.len()));
    let resources = resources.or(plan.spec.slurm.clone().unwrap_or_default());
    Ok(submit_jobs(&jobs, plan.run.as_deref(), folder, &resources)
        .map_err(|error| Failed(format!("{error:#}")))?)
}

fn submit_jobs(
    jobs: &[Job],
    run: Option<&str>,
    folder: &mut Folder,
    resources: &Resources,
) -> Result<Vec<(String, usize)>> {
    let mut submitted: Vec<(String, usize)> = Vec::new();
    let prelude = run.map(|run| format!("export {RUN_VARIABLE}={run}\n")).unwrap_or_default();
    for level in levels(jobs) {
        let per_task = level.len().div_ceil(MAX_TASKS);
        let cases = level.chunks(per_task).enumerate().map(|(task, jobs)| {
            let keys: Vec<&str> = jobs.iter().map(|job| job.key()).collect();
            format!("  {task}) stages='{}' ;;\n", keys.join(" "))
        });
        let cases = format!("{prelude}case $SLURM_ARRAY_TASK_ID in\n{}esac\n", cases.collect::<String>());
        let (tasks, memory) =
            (level.len().div_ceil(per_task), level.iter().map(|job| job.memory()).max().unwrap_or(0));
        let script = script(&cases, "work spec.toml $stages")?;
        submitted.push((sbatch(folder, &script, resources, memory, Some(tasks), submitted.last())?, tasks));
    }
    let script = script(&prelude, "run spec.toml --out .")?;
    submitted.push((sbatch(folder, &script, resources, 0, None, submitted.last())?, 1));
    Ok(submitted)
}

fn levels(jobs: &[Job]) -> Vec<Vec<&Job>> {
    let (mut depths, mut levels): (HashMap<&str, usize>, Vec<Vec<&Job>>) = Default::default();
    for job in jobs {
        let depth = job
            .inputs()
            .iter()
            .filter_map(|input| depths.get(input.key()))
            .max()
            .map_or(0, |depth| depth + 1);
        depths.insert(job.key(), depth);
        levels.resize(levels.len().max(depth + 1), Vec::new());
        levels[depth].push(job);
    }
    levels
}

/// A script that runs this program in the run's folder, with the cache and data seen from here.
fn script(prelude: &str, arguments: &str) -> Result<String> {
    let quote = |path: &Path| -> Result<String> {
        Ok(shlex::try_quote(&std::path::absolute(path)?.to_string_lossy())?.into())
    };
    let mut script = format!("#!/bin/sh\nexport TNE_CACHE_DIR={}\n", quote(&folders::cache()?)?);
    if let Some(data) = folders::data() {
        script += &format!("export TNE_DATA_DIR={}\n", quote(data.as_ref())?);
    }
    Ok(format!(
        "{script}{prelude}exec {} {arguments} --threads \"$SLURM_CPUS_PER_TASK\"\n",
        quote(&std::env::current_exe()?)?
    ))
}

fn sbatch(
    folder: &mut Folder,
    script: &str,
    resources: &Resources,
    bytes: u64,
    tasks: Option<usize>,
    after: Option<&(String, usize)>,
) -> Result<String> {
    let name = format!("slurm/{}.sh", &tne_datasets::sha256(script)[..12]);
    folder.write(vec![(name.clone(), script.into())])?;
    let options = [
        ("job-name", Some(format!("tne-{}", Folder::file_name(&folder.manifest.name)))),
        ("output", Some("slurm/%j.log".into())),
        ("partition", resources.partition.clone()),
        ("time", resources.time.clone()),
        ("mem", resources.memory.clone().or(Some(format!("{}M", BASE_MEGABYTES + bytes * 3 / 2_000_000)))),
        ("cpus-per-task", Some(resources.cpus.unwrap_or(1).to_string())),
        ("array", tasks.map(|tasks| format!("0-{}", tasks - 1))),
        ("dependency", after.map(|(id, _)| format!("afterok:{id}"))),
        // Without this, whatever follows a cancelled task would wait for ever.
        ("kill-on-invalid-dep", Some("yes".into())),
    ];
    let options = options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
    let ended =
        Command::new("sbatch").arg("--parsable").args(options).arg(name).current_dir(folder.path()).output();
    let ended = ended.context("can't start `sbatch`; is this a Slurm login node?")?;
    ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr).trim());
    Ok(String::from_utf8_lossy(&ended.stdout).trim().split(';').next().unwrap_or_default().into())
}
