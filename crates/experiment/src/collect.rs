//! Collects a plan's finished stages into its folder.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use itertools::Itertools;
use tne_context::Usage;
use tne_pipeline::{Measure, Settings};

use crate::keep::keep;
use crate::manifest::{DatasetRecord, StageRecord, Timing};
use crate::plan::{Candidate, Trial};
use crate::schedule::{Outcome, Outcomes};
use crate::stages::{AnyStage, Data, Embed, Job, Pin, in_order};
use crate::{Folder, Plan, Row, Scores, Store};

/// The digits of a key that a manifest shows.
const KEY_DIGITS: usize = 16;

/// Writes the scores, provenance and kept embeddings of `plan`, without the trials that failed.
pub(crate) fn save(plan: &Plan, store: &Store, outcomes: &Outcomes, folder: &mut Folder) -> Result<()> {
    let succeeded = |stage: &dyn AnyStage| matches!(outcomes.get(stage.key()), None | Some(Outcome::Done));
    let complete = |trial: &&Trial| {
        trial
            .candidates
            .iter()
            .all(|c| succeeded(&*c.test) && c.validation.iter().all(|stage| succeeded(&**stage)))
    };
    let trials = plan.trials.iter().filter(complete).collect_vec();
    let scores = Scores(trials.iter().map(|trial| rows(trial, store)).flatten_ok().try_collect()?);

    let manifest = &mut folder.manifest;
    manifest.datasets = plan.datasets.iter().map(|data| provenance(data)).try_collect()?;
    manifest.methods = plan.settings();
    manifest.method_files =
        plan.files.iter().map(|file| (file.path.display().to_string(), file.sha256.clone())).collect();
    let earlier: HashMap<String, Usage> =
        manifest.stages.drain(..).filter_map(|stage| Some((stage.key.clone(), stage.usage()?))).collect();
    let usage = |job: &Job| store.usage(job.key()).or_else(|| earlier.get(&job.key()[..KEY_DIGITS]).copied());
    manifest.failures.clear();
    for job in in_order(plan.goals(), &|_| false) {
        if let Some(Outcome::Failed(message)) = outcomes.get(job.key()) {
            manifest.failures.push(format!("{}: {message}", job.describe()));
        }
        let usage = usage(&job);
        manifest.stages.push(StageRecord {
            stage: job.describe(),
            key: job.key()[..KEY_DIGITS].into(),
            cached: !outcomes.contains_key(job.key()),
            seconds: usage.map(|usage| usage.seconds),
            threads: usage.map(|usage| usage.threads),
            peak_bytes: usage.map(|usage| usage.peak_bytes),
        });
    }
    let embeddings = trials.iter().unique_by(|trial| (trial.cell.of_embedding().identity(), trial.seed));
    manifest.timings = embeddings.filter_map(|trial| timing(trial, usage)).collect();
    folder.write(vec![(Folder::SCORES.into(), scores.to_parquet()?)])?;
    keep(plan, &trials, store, folder)?;
    folder.finish()
}

/// The rows of a trial. Each is the test score of the candidate that validated best on that row's
/// own repeat and metric.
fn rows(trial: &Trial, store: &Store) -> Result<Vec<Row>> {
    let measures = |candidate: &Candidate| -> Result<_> {
        let test = store.get(&candidate.test)?;
        Ok((candidate.validation.as_ref().map_or(Ok(test.clone()), |stage| store.get(stage))?, test))
    };
    let measured: Vec<_> = trial.candidates.iter().map(measures).try_collect()?;
    let mut cells = BTreeMap::new();
    let row = |index: usize| {
        let winner = measured
            .iter()
            .position_min_by(|a, b| b.0[index].value.total_cmp(&a.0[index].value))
            .unwrap_or(0);
        let Measure { metric, repeat, value } = measured[winner].1[index];
        let cell = cells.entry(metric).or_insert_with(|| trial.cell.with_metric(metric)).clone();
        let selected = Some(trial.candidates[winner].choice.clone()).filter(|choice| !choice.is_empty());
        Row { cell, seed: trial.seed, repeat: repeat as u32, value, selected }
    };
    Ok((0..measured[0].1.len()).map(row).collect())
}

fn provenance(data: &Data) -> Result<DatasetRecord> {
    let file = |path: &std::path::PathBuf| {
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), Pin::new(path)?.sha256))
    };
    let files = data.files.iter().filter(|path| path.is_file()).map(file).collect::<Result<_>>()?;
    Ok(DatasetRecord {
        name: data.name.clone(),
        read: data.notes.iter().map(ToString::to_string).collect(),
        graph_sha256: data.graph_hash.clone(),
        files,
    })
}

/// What the trial's embeddings took, if it has any and all their stages' usage is known.
fn timing(trial: &Trial, usage: impl Fn(&Job) -> Option<Usage>) -> Option<Timing> {
    let stages = trial.candidates.iter().filter_map(Candidate::embed).flat_map(Embed::stages);
    let usages: Vec<Usage> =
        stages.unique_by(|job| job.key().to_owned()).map(|job| usage(&job)).collect::<Option<_>>()?;
    let usage = usages.into_iter().reduce(Usage::then)?;
    Some(Timing { run: Settings::clone(&trial.cell.of_embedding()), seed: trial.seed, usage })
}
