use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use tne_io::read;
use tne_pipeline::settings::{Choice, Field, Form};
use tne_pipeline::task::{self, Task, TaskKind, from_settings};
use tne_pipeline::{DataSpec, Measure, Settings, evaluate_clusters, evaluate_labels, evaluate_links};

use crate::args::{Flags, LabelArgs, MethodArgs, Reading, SettingFlags, TestedGraphArgs};
use crate::session::Session;

/// Score an embedding on a task
#[derive(clap::Subcommand)]
pub enum Eval {
    Classify(Classify),
    Links(Box<Links>),
    Cluster(Cluster),
}

impl Eval {
    pub fn run(&self, session: &Session) -> Result<()> {
        match self {
            Self::Classify(command) => session.print_fields(command.run(session)?, command.json),
            Self::Links(command) => session.print_fields(command.run(session)?, command.json),
            Self::Cluster(command) => session.print_fields(command.run(session)?, command.json),
        }
    }
}

fn fields_of(kind: TaskKind) -> Vec<(&'static str, Field)> {
    Form::fields(&mut Task::new(kind)).into_iter().map(|field| (kind.name(), field)).collect()
}

fn means(measures: &[Measure]) -> Value {
    Measure::means(measures).into_iter().map(|(metric, mean)| (metric.to_string(), mean)).collect()
}

/// F1, accuracy and ROC-AUC of logistic regression, over splits of the labelled nodes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne eval classify vectors.parquet --labels labels.csv --train-ratio 0.1
  tne eval classify vectors.parquet --labels labels.csv --train-per-class 20
  tne eval classify vectors.parquet --labels labels.csv --split split.csv")]
pub struct Classify {
    /// The embedding's file
    embedding: PathBuf,
    #[command(flatten)]
    labels: LabelArgs,
    /// Your own split, with the columns node and part (train, validation or test). Repeat the flag for several
    #[arg(long, value_name = "FILE")]
    split: Vec<PathBuf>,
    #[command(flatten)]
    settings: SettingFlags<Self>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Flags for Classify {
    const NAMES: &[(&str, Option<char>)] = &[
        ("train_ratio", None),
        ("train_per_class", None),
        ("repeats", None),
        ("protocol", None),
        ("c", Some('c')),
        ("solver", None),
        ("validation", None),
    ];

    fn fields() -> Vec<(&'static str, Field)> {
        fields_of(TaskKind::Classify)
    }
}

impl Classify {
    fn run(&self, session: &Session) -> Result<Value> {
        let embedding = read::embedding(&self.embedding)?;
        let labels = self.labels.load(embedding.names())?;
        let task = task::classify_from(
            &self.settings.0,
            DataSpec::splits_for(&self.split, None, embedding.names())?,
        )?;
        let mut fields = means(&evaluate_labels(&embedding, &labels, &task, &session.context)?);
        fields["protocol"] = task.protocol.name().into();
        match task.train_per_class.fixed() {
            Some(count) => fields["train_per_class"] = count.into(),
            None if task.splits.is_empty() => fields["train_ratio"] = task.train_ratio.into(),
            None => {}
        }
        fields["repeats"] = task.split_count().into();
        fields["labelled_nodes"] = labels.nodes.len().into();
        Ok(fields)
    }
}

/// Hold out edges, embed the rest, and report how well they are predicted
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne eval links edges.csv --method node2vec --test-ratio 0.2")]
pub struct Links {
    #[command(flatten)]
    graph: TestedGraphArgs,
    #[command(flatten)]
    settings: SettingFlags<Self>,
    /// Report only the AUC, which is faster than ranking all non-edges
    #[arg(long)]
    no_ranking: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    method: MethodArgs,
}

impl Flags for Links {
    const NAMES: &[(&str, Option<char>)] = &[("test_ratio", None)];

    fn fields() -> Vec<(&'static str, Field)> {
        fields_of(TaskKind::Links)
    }
}

impl Links {
    fn run(&self, session: &Session) -> Result<Value> {
        let task = task::Links { ranking: !self.no_ranking, ..Default::default() };
        let task = from_settings(task, &self.settings.0)?;
        let (recipe, data) = self.method.prepare(self.graph.spec(), Settings::new(), None)?;
        let scores = evaluate_links(&data.graph, data.held_out(), &recipe, &task, &session.context)?;
        let mut fields = json!({});
        for (name, measures) in &scores.measures {
            for (metric, mean) in Measure::means(measures) {
                fields[metric.to_string()][name] = mean.into();
            }
        }
        fields["test_edges"] = scores.test_edges.into();
        fields["nodes_outside"] = scores.nodes_outside.into();
        Ok(fields)
    }
}

/// NMI and ARI of k-means clusters against the labels
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne eval cluster vectors.parquet --labels labels.csv --graph edges.csv")]
pub struct Cluster {
    /// The embedding's file
    embedding: PathBuf,
    #[command(flatten)]
    labels: LabelArgs,
    #[command(flatten)]
    settings: SettingFlags<Self>,
    /// The embedded graph, for the clusters' modularity
    #[arg(long)]
    graph: Option<String>,
    #[command(flatten)]
    reading: Reading,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Flags for Cluster {
    const NAMES: &[(&str, Option<char>)] = &[("clusters", Some('k')), ("restarts", None)];

    fn fields() -> Vec<(&'static str, Field)> {
        fields_of(TaskKind::Cluster)
    }
}

impl Cluster {
    fn run(&self, session: &Session) -> Result<Value> {
        let task = from_settings(task::Cluster::default(), &self.settings.0)?;
        let embedding = read::embedding(&self.embedding)?;
        let labels = self.labels.load(embedding.names())?;
        let data = self.graph.as_deref().map(|graph| self.reading.load(graph)).transpose()?;
        let graph = data.as_ref().map(|data| &*data.graph);
        Ok(means(&evaluate_clusters(&embedding, &labels, graph, &task, &session.context)?))
    }
}
