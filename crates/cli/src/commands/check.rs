use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tne_experiment::{Folder, Summary, check};

use crate::session::{Failed, Session};

/// Compare a run's mean scores with its spec's expected values, or with an earlier run
#[derive(clap::Args)]
#[command(after_help = "It lists each cell that moved, and exits with 1 on a drop or a missing cell.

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
}

impl Check {
    pub fn run(&self, session: &Session) -> Result<()> {
        self.tolerance
            .map_or(Ok(()), |tolerance| tne_numeric::check::within("tolerance", tolerance, 0.0..=1.0))?;
        let (runs, earlier) =
            (Folder::open_all(&self.folder)?, self.against.as_deref().map(Folder::open_all).transpose()?);
        let (mut cells, mut faults) = (0, 0);
        for run in &runs {
            let (spec, name) = (run.spec()?, &run.manifest.name);
            if !run.manifest.finished {
                return Err(Failed(format!("the run in {} didn't finish", run.path().display())).into());
            }
            let summary = Summary::new(&run.scores()?, &spec);
            let (expected, tolerance) = match earlier.as_deref() {
                None => (
                    summary.expected().to_vec(),
                    spec.expected.as_ref().map_or(0.0, |expected| expected.tolerance),
                ),
                Some(earlier) => {
                    let twin = earlier
                        .iter()
                        .find(|other| other.manifest.name == *name || (runs.len(), earlier.len()) == (1, 1));
                    let twin = twin.with_context(|| format!("--against has no run of `{name}`"))?;
                    (check::as_expected(&Summary::new(&twin.scores()?, &spec)), 0.0)
                }
            };
            if run.manifest.code != tne_pipeline::code_hash() {
                session.note(format_args!(
                    "{name}: another build computed these scores; run the spec again to check this one"
                ));
            }
            for moved in check::moves(
                &summary,
                &expected,
                if self.exact { 0.0 } else { self.tolerance.unwrap_or(tolerance) },
            ) {
                let change = moved.found.map_or("missing".into(), |found| {
                    format!(
                        "{} {:+.6} to {found:.6}",
                        if moved.is_loss() { "DROP" } else { "rise" },
                        found - moved.expected
                    )
                });
                session.print(format_args!("{change}, expected {:.6}: {}\n", moved.expected, moved.cell))?;
                faults += usize::from(moved.is_loss() || self.exact);
            }
            run.manifest
                .failures
                .iter()
                .try_for_each(|failure| session.print(format_args!("failed: {failure}\n")))?;
            (cells, faults) = (cells + expected.len(), faults + run.manifest.failures.len());
        }
        for absent in earlier
            .iter()
            .flatten()
            .filter(|old| runs.len() > 1 && runs.iter().all(|run| run.manifest.name != old.manifest.name))
        {
            session.print(format_args!("missing: the run of {}\n", absent.manifest.name))?;
            faults += 1;
        }
        if faults > 0 {
            return Err(Failed(format!("{faults} of {cells} cells fail the check")).into());
        }
        ensure!(
            cells > 0,
            "there is nothing to compare with: the spec has no [expected] values, so pass --against"
        );
        session.print(format_args!("all {cells} cells pass\n"))
    }
}
