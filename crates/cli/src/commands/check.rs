use std::path::PathBuf;

use anyhow::Result;
use tne_experiment::Folder;
use tne_experiment::check::{Tolerance, Verdict};
use tne_report::verdict;

use crate::session::Session;

/// Compare a run's mean scores with its spec's expected values, or with an earlier run
#[derive(clap::Args)]
#[command(after_help = "It lists what differs from the earlier run, then each cell that moved.
It exits with 1 on a drop or a missing cell.

Examples:
  tne check results/table2
  tne check results/table2 --against results/reference/table2 --tolerance 0.005")]
pub struct Check {
    /// The folder of a run, or of several
    folder: PathBuf,
    /// An earlier run's folder
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// How far a mean may move [default: the spec's, or 0 with --against]
    #[arg(long)]
    tolerance: Option<f64>,
    /// Fail on any change, up or down
    #[arg(long, conflicts_with = "tolerance")]
    exact: bool,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
}

impl Check {
    pub fn run(&self, session: &Session) -> Result<()> {
        let tolerance = Tolerance::new(self.tolerance, self.exact);
        let runs = Folder::open_all(&self.folder)?;
        let earlier = self.against.as_deref().map(Folder::open_all).transpose()?;
        let verdict = Verdict::of(&runs, earlier.as_deref(), tolerance)?;
        session.print(if self.markdown { verdict::markdown(&verdict) } else { verdict::text(&verdict) })?;
        verdict.conclusion().map(drop)
    }
}
