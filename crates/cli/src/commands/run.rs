use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use itertools::Itertools;
use tne_experiment::{Folder, Plan};
use tne_pipeline::cache::Cache;
use tne_pipeline::stages::{Job, in_order};
use tne_pipeline::{Store, memory};
use tne_report::{Report, Table};

use crate::args::SpecArgs;
use crate::session::{Failed, Session};

/// A longer summary is left to the files.
const MAX_PRINTED_ROWS: usize = 200;

/// Run experiments: scores.parquet, tables, plots and report.html
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne run experiments/table2.toml
  tne run experiments/table2.toml --set datasets=cora --set dim=32,64 --out results/dims
  tne run experiments --dry-run")]
pub struct Run {
    #[command(flatten)]
    specs: SpecArgs,
    /// List the stages, which are cached and the memory they need, and run nothing
    #[arg(long)]
    dry_run: bool,
}

/// Takes `path` for the results of `plan`.
pub fn create_folder(plan: &Plan, path: &Path, session: &Session) -> Result<Folder> {
    let (folder, moved) = Folder::create(path, plan)?;
    moved.iter().for_each(|moved| {
        eprintln!("the spec or its data changed, so its earlier results are now in {}", moved.display())
    });
    session.note(format_args!("{}: results go to {}", plan.spec.name, path.display()));
    Ok(folder)
}

impl Run {
    pub fn run(&self, session: &Session) -> Result<()> {
        let (plans, store) = (self.specs.plans(session)?, Store::Disk(Cache::of_user()?));
        let goals = plans.iter().flat_map(|(plan, _)| plan.goals()).collect_vec();
        let jobs = in_order(goals.clone(), &|job| store.contains(job.key()));
        if self.dry_run {
            return session.print(listing(&in_order(goals, &|_| false), &jobs));
        }
        memory::admit(&jobs, session.memory())?;
        let mut folders: Vec<Folder> =
            plans.iter().map(|(plan, path)| create_folder(plan, path, session)).try_collect()?;
        session.note(format_args!("{} stages to compute", jobs.len()));
        let outcomes = session.schedule(&jobs, &store);

        let mut reports = Vec::new();
        for ((plan, _), folder) in plans.iter().zip(&mut folders) {
            let saved =
                tne_experiment::save(plan, &store, &outcomes, folder).and_then(|_| Report::write(folder));
            let report = saved.map_err(|error| Failed(format!("{error:#}")))?;
            if report.details.rows.len() <= MAX_PRINTED_ROWS {
                session.print(format_args!("{}\n{}\n", report.details.text(), report.details.note))?;
            }
            session.note(format_args!("wrote {}", folder.path().join("report.html").display()));
            reports.push(report);
        }
        if let Store::Disk(cache) = &store {
            cache.shrink(cache.limit());
        }
        if let (Some(parent), 2..) = (&self.specs.out, reports.len()) {
            Report::write_overview(parent, &reports)?;
        }
        match folders.iter().flat_map(|folder| &folder.manifest.failures).unique().count() {
            0 => Ok(()),
            failed => Err(Failed(format!(
                "{failed} stages failed; the other scores are saved, and the same command tries them again"
            ))
            .into()),
        }
    }
}

fn listing(all: &[Job], missing: &[Job]) -> String {
    let size = |job: &Job| ByteSize(job.memory()).display().si().to_string();
    let keys: HashSet<&str> = missing.iter().map(|job| job.key()).collect();
    let row = |job: &Job| {
        vec![if keys.contains(job.key()) { "to run" } else { "cached" }.into(), job.describe(), size(job)]
    };
    let table = Table {
        header: ["state", "stage", "memory"].map(Into::into).into(),
        labels: 2,
        rows: all.iter().map(row).collect(),
        ..Table::default()
    };
    let largest =
        missing.iter().max_by_key(|job| job.memory()).map(|job| format!("; the largest needs {}", size(job)));
    format!(
        "{}{} stages: {} cached, {} to run{}\n",
        table.text(),
        all.len(),
        all.len() - missing.len(),
        missing.len(),
        largest.unwrap_or_default()
    )
}
