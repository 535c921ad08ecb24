//! Hands a plan's missing stages to Slurm: a job array for each depth of the stage graph, each
//! waiting for the one before, and a last job that collects the scores.

use std::collections::HashMap;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tne_context::inform;
use tne_io::folders;
use tne_pipeline::Size;

use crate::stages::{Job, RUN_VARIABLE, in_order};
use crate::{Failed, Folder, Plan, Store};

/// Under Slurm's default limit on an array.
const MAX_TASKS: usize = 1000;
/// What the program takes besides its data and a stage.
const BASE_MEGABYTES: u64 = 500;

/// What each task asks for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resources {
    /// The partition.
    pub partition: Option<String>,
    /// The account to charge.
    pub account: Option<String>,
    /// The quality of service.
    pub qos: Option<String>,
    /// The time limit, as `sbatch --time` takes it.
    pub time: Option<String>,
    /// The memory, as `sbatch --mem` takes it. By default, from the stages' estimates.
    pub memory: Option<String>,
    /// The cores. By default, 1.
    pub cpus: Option<usize>,
    /// The most tasks of an array. Past it, a task takes several stages. By default, what the site allows.
    pub max_array: Option<NonZeroUsize>,
    /// Further options for `sbatch`, such as `--constraint=avx512`.
    pub options: Vec<String>,
}

impl Resources {
    /// These, with whatever they leave open taken from `others`.
    pub fn or(&self, others: Self) -> Self {
        let own = self.clone();
        Self {
            partition: own.partition.or(others.partition),
            account: own.account.or(others.account),
            qos: own.qos.or(others.qos),
            time: own.time.or(others.time),
            memory: own.memory.or(others.memory),
            cpus: own.cpus.or(others.cpus),
            max_array: own.max_array.or(others.max_array),
            // Of two values for one option, sbatch takes the later.
            options: [others.options, own.options].concat(),
        }
    }
}

/// A job that Slurm has accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Queued {
    /// Slurm's id for it.
    pub id: String,
    /// The number of its tasks.
    pub tasks: usize,
}

/// One call of `sbatch`.
struct Request {
    script: String,
    /// An estimate of what a task needs besides the program.
    bytes: u64,
    /// The size of its array, if it is one.
    tasks: Option<usize>,
}

/// Submits the stages of `plan` that `store` lacks. `resources` override the spec's, and `program` is the
/// command that starts tne.
pub fn submit(
    plan: &Plan,
    store: &Store,
    folder: &mut Folder,
    resources: &Resources,
    program: &[OsString],
) -> Result<Vec<Queued>> {
    let jobs = in_order(plan.goals(), &|job| store.contains(job.key()));
    inform(format!("{} stages to compute", jobs.len()));
    let resources = resources.or(plan.spec.slurm.clone().unwrap_or_default());
    if let Some(word) = resources.options.iter().find(|option| !option.starts_with('-')) {
        anyhow::bail!("`{word}` is no option of sbatch; write each as --name=value");
    }
    let max_tasks = resources.max_array.map_or_else(site_array_limit, NonZeroUsize::get);
    let mut queued: Vec<Queued> = Vec::new();
    for request in requests(plan, &jobs, max_tasks, program)? {
        let id = sbatch(folder, &request, &resources, queued.last()).map_err(|error| {
            let ids = queued.iter().map(|job| &job.id).join(" ");
            let remark = format!(
                "\nJobs {ids} are already queued. `scancel {ids}` stops them; what they finish is kept"
            );
            Failed(format!("{error:#}{}", if queued.is_empty() { "" } else { &remark }))
        })?;
        queued.push(Queued { id, tasks: request.tasks.unwrap_or(1) });
    }
    Ok(queued)
}

/// The size of array that the cluster allows, if it tells.
fn site_array_limit() -> usize {
    let shown = Command::new("scontrol").args(["show", "config"]).output().map(|shown| shown.stdout);
    let config = String::from_utf8(shown.unwrap_or_default()).unwrap_or_default();
    let line = config.lines().find_map(|line| line.strip_prefix("MaxArraySize"));
    line.and_then(|line| line.trim_start_matches([' ', '=']).parse().ok())
        .unwrap_or(MAX_TASKS)
        .clamp(1, MAX_TASKS)
}

fn requests(plan: &Plan, jobs: &[Job], max_tasks: usize, program: &[OsString]) -> Result<Vec<Request>> {
    let prelude = plan.run.as_ref().map(|run| format!("export {RUN_VARIABLE}={run}\n")).unwrap_or_default();
    // Every task loads all the data sets.
    let data: u64 = plan.datasets.iter().map(|data| Size::of(&data.graph).graph()).sum();
    let bytes = |jobs: &[&Job]| data + jobs.iter().map(|job| job.memory()).max().unwrap_or(0);
    let mut requests = Vec::new();
    for level in levels(jobs) {
        let tasks = level.chunks(level.len().div_ceil(max_tasks));
        let cases = tasks.clone().enumerate().map(|(task, jobs)| {
            format!("  {task}) stages='{}' ;;\n", jobs.iter().map(|job| job.key()).join(" "))
        });
        let cases = format!("{prelude}case $SLURM_ARRAY_TASK_ID in\n{}esac\n", cases.format(""));
        let script = script(&cases, program, "work spec.toml $stages")?;
        requests.push(Request { script, bytes: bytes(&level), tasks: Some(tasks.len()) });
    }
    // The last job reads what is kept, and computes again whatever the cache has lost.
    let all = in_order(plan.goals(), &|_| false);
    let script = script(&prelude, program, "run spec.toml --out .")?;
    requests.push(Request { script, bytes: bytes(&all.iter().collect_vec()), tasks: None });
    Ok(requests)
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

/// A script that runs `program` in the run's folder, with the cache and data seen from here.
fn script(prelude: &str, program: &[OsString], arguments: &str) -> Result<String> {
    let quote = |path: &Path| -> Result<String> {
        Ok(shlex::try_quote(&std::path::absolute(path)?.to_string_lossy())?.into())
    };
    let mut script = format!("#!/bin/sh\nexport TNE_CACHE_DIR={}\n", quote(&folders::cache()?)?);
    if let Some(data) = folders::data() {
        script += &format!("export TNE_DATA_DIR={}\n", quote(data.as_ref())?);
    }
    let words = program.iter().map(|word| word.to_string_lossy()).collect_vec();
    Ok(format!(
        "{script}{prelude}exec {} {arguments} --threads \"$SLURM_CPUS_PER_TASK\"\n",
        shlex::try_join(words.iter().map(AsRef::as_ref))?
    ))
}

fn sbatch(
    folder: &mut Folder,
    request: &Request,
    resources: &Resources,
    after: Option<&Queued>,
) -> Result<String> {
    let Request { script, bytes, tasks } = request;
    let name = format!("slurm/{}.sh", &tne_datasets::sha256(script)[..12]);
    folder.write(vec![(name.clone(), script.as_str().into())])?;
    // sbatch refuses --mem beside --mem-per-cpu.
    let has_memory = resources.options.iter().any(|option| option.starts_with("--mem-per-"));
    let estimate = (!has_memory).then(|| format!("{}M", BASE_MEGABYTES + bytes * 3 / 2_000_000));
    let options = [
        ("job-name", Some(format!("tne-{}", Folder::file_name(&folder.manifest.name)))),
        ("output", Some("slurm/%j.log".into())),
        ("partition", resources.partition.clone()),
        ("time", resources.time.clone()),
        ("account", resources.account.clone()),
        ("qos", resources.qos.clone()),
        ("mem", resources.memory.clone().or(estimate)),
        ("cpus-per-task", Some(resources.cpus.unwrap_or(1).to_string())),
        ("array", tasks.map(|tasks| format!("0-{}", tasks - 1))),
        ("dependency", after.map(|job| format!("afterok:{}", job.id))),
        // Without this, whatever follows a cancelled task would wait for ever.
        ("kill-on-invalid-dep", Some("yes".into())),
    ];
    let options = options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
    let ended = Command::new("sbatch")
        .arg("--parsable")
        .args(options)
        .args(&resources.options)
        .arg(name)
        .current_dir(folder.path())
        .output();
    let ended = ended.context("can't start `sbatch`; is this a Slurm login node?")?;
    ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr).trim());
    Ok(String::from_utf8_lossy(&ended.stdout).trim().split(';').next().unwrap_or_default().into())
}
