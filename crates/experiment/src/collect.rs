//! Collects a plan's finished stages into its folder.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use tne_pipeline::Measure;
use tne_pipeline::recipe::catalogue::setting_names;
use tne_pipeline::task::TaskKind;

use crate::folder::{DatasetRecord, StageRecord};
use crate::plan::{Candidate, Trial};
use crate::schedule::{Outcome, Outcomes};
use crate::stages::{AnyStage, Data, Pin, in_order};
use crate::{Drawing, Folder, Plan, Row, Scores, Store};

/// The largest graph that is drawn.
const MAX_DRAWN: usize = 2000;

/// Writes the scores, provenance and kept embeddings of `plan`, without the trials that failed.
pub(crate) fn save(plan: &Plan, store: &Store, outcomes: &Outcomes, folder: &mut Folder) -> Result<()> {
    let succeeded = |stage: &dyn AnyStage| matches!(outcomes.get(stage.key()), None | Some(Outcome::Done(_)));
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
    let earlier: BTreeMap<String, Option<f64>> =
        manifest.stages.drain(..).map(|stage| (stage.key, stage.seconds)).collect();
    manifest.failures.clear();
    for job in in_order(plan.goals(), &|_| false) {
        let (key, stage) = (job.key()[..16].to_owned(), job.describe());
        let seconds = match outcomes.get(job.key()) {
            Some(Outcome::Done(seconds)) => Some((seconds * 1e3).round() / 1e3),
            Some(Outcome::Failed(message)) => {
                manifest.failures.push(format!("{stage}: {message}"));
                None
            }
            _ => earlier.get(&key).copied().flatten(),
        };
        manifest.stages.push(StageRecord { stage, key, cached: !outcomes.contains_key(job.key()), seconds });
    }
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

/// Saves the embeddings and the drawings that the spec asks for.
fn keep(plan: &Plan, trials: &[&Trial], store: &Store, folder: &mut Folder) -> Result<()> {
    let all = trials.iter().flat_map(|trial| {
        trial.candidates.iter().filter_map(move |c| Some((trial, c, c.test.step.embed()?)))
    });
    let mut drawings = Vec::new();
    for (trial, candidate, embed) in all
        .filter(|_| plan.spec.keep_embeddings || plan.spec.draw)
        .unique_by(|(_, _, embed)| embed.job().key().to_owned())
    {
        let of_embedding = |column: &&String| {
            *column == "dataset" || *column == "test_ratio" || setting_names().any(|name| name == *column)
        };
        let part = if trial.cell.task() == Some(TaskKind::Links) { "training graph" } else { "" };
        let label = trial.cell.label(&trial.cell.keys().filter(of_embedding).cloned().collect_vec());
        let title =
            format!("{label} {} {part} seed {}", candidate.choice, trial.seed).split_whitespace().join(" ");
        if plan.spec.keep_embeddings {
            let path = folder.claim_new(&format!("embeddings/{}", Folder::file_name(&title)), "parquet")?;
            tne_io::write::embedding::write(&embed.embedding(store)?, &path)?;
        }
        let graph = embed.graph().get(store)?;
        if plan.spec.draw
            && trial.seed == plan.spec.seeds[0]
            && graph.node_count() <= MAX_DRAWN
            && let Some(topics) = embed.topics()
        {
            let edges = graph.edges().map(|(u, v, _)| (u, v)).collect();
            let drawing = Drawing {
                title,
                names: graph.names().to_vec(),
                topics: store.get(topics)?.partition(),
                edges,
            };
            if !drawings
                .iter()
                .any(|other: &Drawing| other.topics == drawing.topics && other.edges == drawing.edges)
            {
                drawings.push(drawing);
            }
        }
    }
    if !drawings.is_empty() {
        folder.write(vec![(Folder::DRAWINGS.into(), serde_json::to_vec(&drawings)?)])?;
    }
    Ok(())
}
