//! Compares runs' mean scores with expected ones, or with earlier runs'.

use std::fmt::{self, Display};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use tne_context::note;
use tne_pipeline::Settings;
use tne_pipeline::settings::text;

use crate::stages::code_hash;
use crate::{Failed, Filter, Folder, Summary};

/// How far a mean may move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// It may fall by the spec's tolerance, or against an earlier run not at all.
    OfSpec,
    /// It may fall by this much.
    Within(f64),
    /// It may neither fall nor rise.
    Exact,
}

/// Something that a check found.
#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    /// A cell that is further than the tolerance from its expected mean.
    Moved {
        /// The cell, in words.
        cell: String,
        /// Its expected mean.
        expected: f64,
        /// Its mean, unless it is missing.
        found: Option<f64>,
    },
    /// A stage failed, with this message.
    FailedStage(String),
    /// The earlier run of this name has no successor.
    MissingRun(String),
}

/// The result of a check.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verdict {
    /// The number of cells that were compared.
    pub cells: usize,
    /// What was found, and whether it fails the check.
    pub findings: Vec<(Finding, bool)>,
}

impl Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Moved { cell, expected, found: None } => {
                write!(formatter, "missing, expected {expected:.6}: {cell}")
            }
            Self::Moved { cell, expected, found: Some(found) } => {
                let way = if found < expected { "DROP" } else { "rise" };
                write!(
                    formatter,
                    "{way} {:+.6} to {found:.6}, expected {expected:.6}: {cell}",
                    found - expected
                )
            }
            Self::FailedStage(failure) => write!(formatter, "failed: {failure}"),
            Self::MissingRun(name) => write!(formatter, "missing: the run of {name}"),
        }
    }
}

impl Verdict {
    /// Checks `runs` against their specs' expected values or, if given, the `earlier` runs.
    pub fn of(runs: &[Folder], earlier: Option<&[Folder]>, tolerance: Tolerance) -> Result<Self> {
        if let Tolerance::Within(tolerance) = tolerance {
            tne_numeric::check::within("tolerance", tolerance, 0.0..=1.0)?;
        }
        let mut verdict = Self::default();
        for run in runs {
            let twin = earlier.map(|earlier| twin_of(run, earlier, runs.len())).transpose()?;
            verdict.add(run, twin, tolerance)?;
        }
        let is_rerun =
            |old: &Folder| runs.len() == 1 || runs.iter().any(|run| run.manifest.name == old.manifest.name);
        for old in earlier.into_iter().flatten().filter(|old| !is_rerun(old)) {
            verdict.findings.push((Finding::MissingRun(old.manifest.name.clone()), true));
        }
        ensure!(
            verdict.cells > 0 || !verdict.findings.is_empty(),
            "there is nothing to compare with: the spec has no [expected] values, so check it against an earlier run"
        );
        Ok(verdict)
    }

    fn add(&mut self, run: &Folder, earlier: Option<&Folder>, tolerance: Tolerance) -> Result<()> {
        ensure!(run.manifest.finished, Failed(format!("the run in {} didn't finish", run.path().display())));
        if run.manifest.code != code_hash() {
            let name = &run.manifest.name;
            note(format!(
                "{name}: another build computed these scores; run the spec again to check this one"
            ));
        }
        let spec = run.spec()?;
        let summary = Summary::new(&run.scores()?, &spec);
        let expected = match earlier {
            Some(earlier) => as_expected(&Summary::new(&earlier.scores()?, &spec)),
            None => summary.expected().to_vec(),
        };
        let allowed = match (tolerance, &spec.expected, earlier) {
            (Tolerance::Within(allowed), ..) => allowed,
            (Tolerance::OfSpec, Some(expected), None) => expected.tolerance,
            _ => 0.0,
        };
        for &(ref filter, expected) in &expected {
            let groups = summary.select(filter);
            let means = groups.iter().map(|group| (words(&group.cell), Some(group.estimate().mean)));
            for (cell, found) in means.chain(groups.is_empty().then(|| (words(&filter.0), None))) {
                self.cells += 1;
                if found.is_none_or(|found| (found - expected).abs() > allowed) {
                    let fails = tolerance == Tolerance::Exact || found.is_none_or(|found| found < expected);
                    self.findings.push((Finding::Moved { cell, expected, found }, fails));
                }
            }
        }
        let failures =
            run.manifest.failures.iter().map(|failure| (Finding::FailedStage(failure.clone()), true));
        self.findings.extend(failures);
        Ok(())
    }

    /// A line that says that all is well, or the failure.
    pub fn conclusion(&self) -> Result<String, Failed> {
        let faults = self.findings.iter().filter(|(_, fails)| *fails).map(|(finding, _)| finding);
        let (cells, others): (Vec<_>, Vec<_>) =
            faults.partition(|fault| matches!(fault, Finding::Moved { .. }));
        let of_cells = format!("{} of {} cells fail the check", cells.len(), self.cells);
        match (cells.len(), others.len()) {
            (0, 0) => Ok(format!("all {} cells pass", self.cells)),
            (_, 0) => Err(Failed(of_cells)),
            (_, others) => {
                Err(Failed(format!("{of_cells}, and {others} stages or runs failed or are missing")))
            }
        }
    }
}

/// The earlier run of the same name, or the only one if each side has just one.
fn twin_of<'a>(run: &Folder, earlier: &'a [Folder], runs: usize) -> Result<&'a Folder> {
    let (name, one_each) = (&run.manifest.name, runs == 1 && earlier.len() == 1);
    let twin = earlier.iter().find(|other| one_each || other.manifest.name == *name);
    twin.with_context(|| format!("there is no earlier run of `{name}` to compare with"))
}

fn as_expected(earlier: &Summary) -> Vec<(Filter, f64)> {
    earlier.groups.iter().map(|group| (Filter(Settings::clone(&group.cell)), group.estimate().mean)).collect()
}

fn words(cell: &Settings) -> String {
    cell.iter().map(|(column, value)| format!("{column}={}", text(value))).join(" ")
}
