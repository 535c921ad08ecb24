//! Running specs, and checking their results.

use std::path::PathBuf;

use itertools::Itertools;
use pyo3::prelude::*;
use tne_experiment::cache::Cache;
use tne_experiment::check::{Tolerance, Verdict};
use tne_experiment::{Batch, Failed, Folder, Spec, Store};
use tne_pipeline::Settings;
use tne_report::{Report, verdict};

use crate::data::Data;
use crate::error::keywords;
use crate::function::Function;
use crate::session::Session;

/// The attributes of `_specs.Request`.
#[derive(FromPyObject)]
pub struct Request<'py> {
    /// The spec's file, unless it is given as JSON in `document`.
    path: Option<PathBuf>,
    document: String,
    overrides: String,
    datasets: Vec<Bound<'py, Data>>,
    /// What runs the functions among its methods, if there are any.
    dispatch: Option<Py<PyAny>>,
    out: PathBuf,
    reports: bool,
}

/// Runs a spec, and returns its score table as JSON.
#[pyfunction]
pub fn run(py: Python, session: &Session, request: Request) -> PyResult<String> {
    let Request { path, document, overrides, datasets, dispatch, out, reports } = request;
    let datasets = datasets.iter().map(|data| data.get().0.clone()).collect_vec();
    session.call_back(py, |context, caller| {
        let overrides = keywords::<Settings>(&overrides)?.into_iter().collect_vec();
        let mut spec = match path {
            Some(path) => Spec::read(&path, &overrides)?,
            None => Spec::from_table(keywords(&document)?, &overrides)?,
        };
        spec.given.datasets = datasets;
        if let Some(dispatch) = dispatch {
            // Functions take turns on the calling thread, and waiting must not count as their time.
            spec.timed = true;
            spec.given.methods.push(Box::new(Function::new(dispatch, caller.clone())));
        }
        let store = Store::on_disk(Cache::of_user()?);
        let mut folders = Batch::of(vec![spec], Some(&out))?.run(&store, context, &|_, _| ())?;
        if reports {
            Report::write_all(&mut folders, None)?;
        }
        let failures = &folders[0].manifest.failures;
        anyhow::ensure!(failures.is_empty(), "{} stages failed: {}", failures.len(), failures.join("; "));
        Ok(serde_json::to_string(&folders[0].scores()?.columns())?)
    })
}

/// What a check of the run in `folder` finds, and its failure if it fails.
#[pyfunction]
pub fn check(
    py: Python,
    session: &Session,
    folder: PathBuf,
    against: Option<PathBuf>,
    tolerance: Option<f64>,
    exact: bool,
) -> PyResult<(String, Option<String>)> {
    session.call(py, |_| {
        let earlier = against.as_deref().map(Folder::open_all).transpose()?;
        let found =
            Verdict::of(&Folder::open_all(&folder)?, earlier.as_deref(), Tolerance::new(tolerance, exact))?;
        let failure = found.conclusion().err().map(anyhow::Error::downcast::<Failed>).transpose()?;
        Ok((verdict::text(&found), failure.map(|failure| failure.0)))
    })
}
