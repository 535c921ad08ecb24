use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use tne_experiment::Folder;

use crate::session::Session;

/// Make a run's tables, plots and page again from its folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne report results/table2")]
pub struct Report {
    /// The folder of a run, or of several
    folder: PathBuf,
}

impl Report {
    pub fn run(&self, session: &Session) -> Result<()> {
        let mut folders = Folder::open_all(&self.folder)?;
        let reports: Vec<_> = folders.iter_mut().map(tne_report::Report::write).try_collect()?;
        folders.iter().for_each(|folder| {
            session.note(format_args!("wrote {}", folder.path().join("report.html").display()))
        });
        if folders[0].path() == self.folder {
            Ok(())
        } else {
            tne_report::Report::write_overview(&self.folder, &reports)
        }
    }
}
