//! Saves the embeddings and the drawings that a spec asks for.

use anyhow::Result;
use itertools::Itertools;
use tne_pipeline::Settings;
use tne_pipeline::settings::text;
use tne_pipeline::task::TaskKind;

use crate::plan::{Candidate, Trial};
use crate::stages::Embed;
use crate::{Drawing, Folder, Plan, Store};

/// The largest graph that is drawn.
const MAX_DRAWN: usize = 2000;

/// One embedding of a trial.
struct Kept<'a> {
    trial: &'a Trial,
    candidate: &'a Candidate,
    embed: &'a Embed,
}

impl Kept<'_> {
    fn is_of_training_graph(&self) -> bool {
        self.trial.cell.task() == Some(TaskKind::Links)
    }

    fn title(&self) -> String {
        let cell = self.trial.cell.of_embedding();
        let label = cell.label(&cell.keys().filter(|column| *column != "task").cloned().collect_vec());
        let part = if self.is_of_training_graph() { "training graph" } else { "" };
        format!("{label} {} {part} seed {}", self.candidate.choice, self.trial.seed)
            .split_whitespace()
            .join(" ")
    }

    /// Its row in the index of the files.
    fn record(&self, file: &str) -> Settings {
        let graph = if self.is_of_training_graph() { "training" } else { "whole" };
        let mut record = toml::toml! { file = file graph = graph seed = (self.trial.seed) };
        record.extend(Settings::clone(&self.trial.cell.of_embedding()));
        record.remove("task");
        if !self.candidate.choice.is_empty() {
            record.insert("candidate".into(), self.candidate.choice.as_str().into());
        }
        record
    }
}

pub(crate) fn keep(plan: &Plan, trials: &[&Trial], store: &Store, folder: &mut Folder) -> Result<()> {
    let all = trials.iter().flat_map(|&trial| {
        let kept = move |candidate| Some(Kept { trial, candidate, embed: Candidate::embed(candidate)? });
        trial.candidates.iter().filter_map(kept)
    });
    let all = all.unique_by(|kept| (kept.embed.job().key().to_owned(), kept.title())).collect_vec();
    if plan.spec.keep_embeddings {
        embeddings(&all, store, folder)?;
    }
    if plan.spec.draw {
        drawings(all.iter().filter(|kept| kept.trial.seed == plan.spec.seeds[0]), store, folder)?;
    }
    Ok(())
}

fn embeddings(all: &[Kept], store: &Store, folder: &mut Folder) -> Result<()> {
    let mut records = Vec::new();
    for kept in all {
        // A plus often tells a method from its forerunner.
        let name = Folder::file_name(&kept.title().replace('+', " plus "));
        let path = folder.claim_new(&format!("embeddings/{name}"), "parquet")?;
        tne_io::write::embedding::write(&kept.embed.embedding(store)?, &path)?;
        records.push(kept.record(&path.file_name().unwrap_or_default().to_string_lossy()));
    }
    let columns = records.iter().flat_map(Settings::keys).unique().collect_vec();
    let row = |record: &Settings| {
        let cells = columns.iter().map(|&column| record.get(column).map(text).unwrap_or_default());
        (cells.collect_vec(), Vec::<u8>::new())
    };
    let mut index = Vec::new();
    tne_io::write::tables::csv(&columns, records.iter().map(row), &mut index)?;
    folder.write(vec![("embeddings/index.csv".into(), index)])
}

fn drawings<'a>(all: impl Iterator<Item = &'a Kept<'a>>, store: &Store, folder: &mut Folder) -> Result<()> {
    let mut drawings: Vec<Drawing> = Vec::new();
    for kept in all {
        let graph = kept.embed.graph().get(store)?;
        let Some(topics) = kept.embed.topics().filter(|_| graph.node_count() <= MAX_DRAWN) else { continue };
        let drawing = Drawing {
            title: kept.title(),
            names: graph.names().to_vec(),
            topics: store.get(topics)?.partition(),
            edges: graph.edges().map(|(u, v, _)| (u, v)).collect(),
        };
        if !drawings.iter().any(|other| other.topics == drawing.topics && other.edges == drawing.edges) {
            drawings.push(drawing);
        }
    }
    if drawings.is_empty() {
        return Ok(());
    }
    folder.write(vec![(Folder::DRAWINGS.into(), serde_json::to_vec(&drawings)?)])
}
