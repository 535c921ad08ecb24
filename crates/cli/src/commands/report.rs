use std::path::PathBuf;

use anyhow::Result;
use tne_experiment::Folder;

/// Make a run's tables, plots and page again from its folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne report results/table2")]
pub struct Report {
    /// The folder of a run, or of several
    folder: PathBuf,
}

impl Report {
    pub fn run(&self) -> Result<()> {
        tne_report::Report::write_all(&mut Folder::open_all(&self.folder)?, Some(&self.folder)).map(drop)
    }
}
