use std::collections::HashSet;

use anyhow::Result;
use bytesize::ByteSize;
use itertools::Itertools;
use tne_experiment::cache::Cache;
use tne_experiment::stages::Job;
use tne_experiment::{Failed, Folder, Store};
use tne_report::{Report, Table};

use crate::args::SpecArgs;
use crate::session::Session;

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

/// Says where a folder's earlier results went, even when quiet.
pub fn tell_of_earlier_results(folder: &Folder, session: &Session) {
    if let Some(moved) = &folder.moved_to {
        session.terminal.warn(format_args!(
            "the spec, its data or the code changed, so the earlier results are now in {}",
            moved.display()
        ));
    }
}

impl Run {
    pub fn run(&self, session: &Session) -> Result<()> {
        let batch = self.specs.batch(session)?;
        let store = Store::on_disk(Cache::of_user()?);
        let missing = batch.missing(&store, &session.context);
        if self.dry_run {
            return session.print(listing(&batch.stages(), &missing));
        }
        session.terminal.expect_stages(missing.len());
        let mut folders =
            batch.run(&store, &session.context, &|job, outcome| session.terminal.watch(job, outcome))?;
        folders.iter().for_each(|folder| tell_of_earlier_results(folder, session));
        let reports = Report::write_all(&mut folders, self.specs.out.as_deref())
            .map_err(|error| Failed(format!("{error:#}")))?;
        for Report { details, .. } in
            reports.iter().filter(|report| report.details.rows.len() <= MAX_PRINTED_ROWS)
        {
            session.print(format_args!("{}\n{}\n", details.text(), details.note))?;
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
    let table = Table::new(["state", "stage", "memory"], 2, all.iter().map(row));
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
