//! Specs that run together and share their stages.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indexmap::IndexMap;
use itertools::Itertools;
use tne_context::{Context, checkpoint, inform, note};
use toml::Value;

use crate::schedule::{self, Watcher};
use crate::stages::{Job, in_order};
use crate::{Failed, Folder, Plan, Spec, Store, collect};

/// Plans, each with the folder for its results.
pub struct Batch {
    /// The plans and their folders.
    pub plans: Vec<(Plan, PathBuf)>,
}

impl Batch {
    /// Plans the spec files or folders at `paths`, changed by `overrides`. One spec's results go to
    /// `out`, and those of several into a folder each inside it. By default it is `results`.
    pub fn read(paths: &[PathBuf], overrides: &[(String, Value)], out: Option<&Path>) -> Result<Self> {
        Self::of(Spec::files(paths)?.iter().map(|path| Spec::read(path, overrides)).try_collect()?, out)
    }

    /// The same for specs that have been read.
    pub fn of(specs: Vec<Spec>, out: Option<&Path>) -> Result<Self> {
        if let Some(name) = specs.iter().map(|spec| &spec.name).duplicates().next() {
            bail!("two specs are called `{name}`; give each a `name`");
        }
        let is_single = specs.len() == 1;
        let with_folder = |plan: Plan| {
            let folder = match out {
                Some(out) if is_single => out.into(),
                _ => out.unwrap_or(Path::new("results")).join(&plan.spec.name),
            };
            (plan, folder)
        };
        let plans = Plan::all(specs)?;
        plans.iter().flat_map(Plan::notes).unique_by(ToString::to_string).for_each(note);
        Ok(Self { plans: plans.into_iter().map(with_folder).collect() })
    }

    /// Every stage, inputs first.
    pub fn stages(&self) -> Vec<Job> {
        in_order(self.goals(), &|_| false)
    }

    /// The stages that must run, given what `store` has.
    pub fn missing(&self, store: &Store, context: &Context) -> Vec<Job> {
        self.needed(store, &self.slowed(store, context))
    }

    fn needed(&self, store: &Store, slowed: &IndexMap<String, Job>) -> Vec<Job> {
        let is_done = |job: &Job| store.contains(job.key()) && !slowed.contains_key(job.key());
        in_order(self.goals().chain(slowed.values().cloned()), &is_done)
    }

    /// The stored stages, by key, that a spec wants timed alone but that had only a share of the threads.
    fn slowed(&self, store: &Store, context: &Context) -> IndexMap<String, Job> {
        let threads = context.thread_count();
        let timed =
            self.plans.iter().filter(|(plan, _)| plan.spec.timed).flat_map(|(plan, _)| plan.timed_stages());
        let slowed = timed.filter(|job| store.usage(job.key()).is_some_and(|usage| usage.threads < threads));
        slowed.map(|job| (job.key().into(), job)).collect()
    }

    fn goals(&self) -> impl Iterator<Item = Job> {
        self.plans.iter().flat_map(|(plan, _)| plan.goals())
    }

    /// Runs the missing stages and saves each plan's scores. A stage that fails costs only the scores
    /// that depend on it, and is listed in the manifest.
    pub fn run(&self, store: &Store, context: &Context, watcher: Watcher) -> Result<Vec<Folder>> {
        let slowed = self.slowed(store, context);
        let jobs = self.needed(store, &slowed);
        if let Some(largest) = jobs.iter().max_by_key(|job| job.memory()) {
            context.admit(&largest.describe(), largest.memory())?;
        }
        context.run(|| {
            let mut folders: Vec<Folder> =
                self.plans.iter().map(|(plan, path)| Folder::create(path, plan)).try_collect()?;
            inform(format!("{} stages to compute", jobs.len()));
            slowed.keys().for_each(|key| store.forget(key));
            let timed = self.plans.iter().any(|(plan, _)| plan.spec.timed);
            let outcomes = schedule::run(&jobs, timed, store, context, watcher);
            checkpoint()?;
            for ((plan, _), folder) in self.plans.iter().zip(&mut folders) {
                collect::save(plan, store, &outcomes, folder)
                    .map_err(|error| Failed(format!("{error:#}")))?;
            }
            store.trim();
            Ok(folders)
        })
    }

    /// Computes the stages with these `keys`, as a task on a cluster does.
    pub fn work(&self, keys: &[String], store: &Store) -> Result<()> {
        let jobs = self.stages();
        for key in keys {
            let Some(job) = jobs.iter().find(|job| job.key() == key) else {
                bail!("the spec, its data or the program changed since it was submitted");
            };
            job.run(store).map_err(|error| Failed(format!("{}: {error:#}", job.describe())))?;
        }
        Ok(())
    }
}
