//! Compares runs' mean scores with expected ones, or with earlier runs'.

mod differences;
mod moves;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tne_context::note;
use tne_pipeline::Settings;

pub use self::moves::{Evidence, Move};
use crate::stages::code_hash;
use crate::{Failed, Folder, Spec, Summary};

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

impl Tolerance {
    /// None at all if `exact`, and else the `given` one or the spec's.
    pub fn new(given: Option<f64>, exact: bool) -> Self {
        if exact { Self::Exact } else { given.map_or(Self::OfSpec, Self::Within) }
    }
}

/// The result of a check.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verdict {
    /// What differs from the earlier run, or from the spec as it is now.
    pub differences: Vec<String>,
    /// The number of cells that were compared.
    pub cells: usize,
    /// The cells that are missing or further off than the tolerance, and whether each fails the check.
    pub moves: Vec<(Move, bool)>,
    /// The stages that failed, and the earlier runs that have no successor.
    pub faults: Vec<String>,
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
            let prefix = if runs.len() > 1 { format!("{}: ", run.manifest.name) } else { String::new() };
            verdict.add(run, twin, tolerance, &prefix)?;
        }
        let is_rerun =
            |old: &Folder| runs.len() == 1 || runs.iter().any(|run| run.manifest.name == old.manifest.name);
        let lost = earlier.into_iter().flatten().filter(|old| !is_rerun(old));
        verdict.faults.extend(lost.map(|old| format!("missing: the run of {}", old.manifest.name)));
        Ok(verdict)
    }

    fn add(
        &mut self,
        run: &Folder,
        earlier: Option<&Folder>,
        tolerance: Tolerance,
        prefix: &str,
    ) -> Result<()> {
        ensure!(run.manifest.finished, Failed(format!("the run in {} didn't finish", run.path().display())));
        if run.manifest.code != code_hash() {
            let name = &run.manifest.name;
            note(format!(
                "{name}: another build computed these scores; run the spec again to check this one"
            ));
        }
        let spec = run.spec()?;
        let summary = Summary::new(&run.scores()?, &spec);
        let (differences, moves) = match earlier {
            Some(earlier) => (
                differences::between((earlier, &earlier.spec()?), (run, &spec)),
                moves::from_earlier(&summary, &Summary::new(&earlier.scores()?, &spec), &settled(run, &spec)),
            ),
            None => (Vec::from_iter(changed_expectations(run)), moves::from_expected(&summary)),
        };
        let allowed = match (tolerance, &spec.expected, earlier) {
            (Tolerance::Within(allowed), ..) => allowed,
            (Tolerance::OfSpec, Some(expected), None) => expected.tolerance,
            _ => 0.0,
        };
        self.differences.extend(differences.iter().map(|line| format!("{prefix}{line}")));
        self.cells += moves.len();
        for mut own in
            moves.into_iter().filter(|own| own.change.is_none_or(|change| change.mean.abs() > allowed))
        {
            // Where no test is possible, the user's tolerance stands for the noise.
            if own.evidence == Evidence::Unknown && tolerance != Tolerance::OfSpec {
                own.evidence = Evidence::Real;
            }
            let has_dropped =
                own.evidence == Evidence::Real && own.change.is_none_or(|change| change.mean < 0.0);
            own.cell.insert_str(0, prefix);
            self.moves.push((own, has_dropped || tolerance == Tolerance::Exact));
        }
        self.faults.extend(run.manifest.failures.iter().map(|failure| format!("{prefix}failed: {failure}")));
        Ok(())
    }

    /// A line that says that all is well. A check that fails is a [`Failed`], and one that can't tell another error.
    pub fn conclusion(&self) -> Result<String> {
        let failing = self.moves.iter().filter(|(_, fails)| *fails).count();
        let of_cells = format!("{failing} of {} cells fail the check", self.cells);
        match (failing, self.faults.len()) {
            (0, 0) if self.cells == 0 => bail!(
                "there is nothing to compare with: the spec has no [expected] values, so check it against an earlier run"
            ),
            (0, 0) if self.moves.iter().any(|(own, _)| own.evidence == Evidence::Unknown) => bail!(
                "each run has one seed, and they differ, so no test is possible; use the same seed, more seeds, or a tolerance"
            ),
            (0, 0) => Ok(format!("all {} cells pass", self.cells)),
            (_, 0) => bail!(Failed(of_cells)),
            (_, faults) => {
                bail!(Failed(format!("{of_cells}, and {faults} stages or runs failed or are missing")))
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

/// The settings that have one value throughout `run`.
fn settled(run: &Folder, spec: &Spec) -> Settings {
    let all = run.manifest.methods.iter().chain(spec.tasks().map(|(_, settings)| settings));
    let by_name = all.flatten().into_group_map().into_iter();
    by_name
        .filter_map(|(name, values)| Some((name.clone(), values.into_iter().all_equal_value().ok()?.clone())))
        .collect()
}

/// A remark, if the spec's file is still there and now expects other values.
fn changed_expectations(run: &Folder) -> Option<String> {
    let then = run.manifest.source.as_ref()?;
    let path = run.path().join(&then.path).canonicalize().ok()?;
    let now = Spec::read(&path, &[]).ok()?.origin.source?;
    (now.expected_sha256 != then.expected_sha256).then(|| {
        format!(
            "the expected values in {} have changed since this run, which is checked against the old ones; run it again",
            path.display()
        )
    })
}
