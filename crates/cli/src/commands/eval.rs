use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;
use tne_evaluation::cluster::{Agreement, Cluster};
use tne_pipeline::stages::{Job, MakeSplit, Score};
use tne_pipeline::{DataSpec, Settings, Task, files};

use crate::args::{GraphArgs, LabelArgs, MethodArgs};
use crate::session::Session;

/// Score an embedding on a task
#[derive(clap::Subcommand)]
pub enum Eval {
    Classify(Classify),
    Links(Box<Links>),
    Cluster(KMeans),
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

/// Micro- and macro-F1 of logistic regression, over random splits of the labelled nodes
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  tne eval classify vectors.parquet --labels labels.csv --train-ratio 0.1")]
pub struct Classify {
    /// The embedding's file
    #[serde(skip)]
    embedding: PathBuf,
    #[command(flatten)]
    #[serde(skip)]
    labels: LabelArgs,
    /// The share of the labelled nodes to train on [default: 0.5]
    #[arg(long)]
    train_ratio: Option<f64>,
    /// The number of splits [default: 50]
    #[arg(long)]
    repeats: Option<u32>,
    /// top-k, which is told how many labels a node has, or threshold [default: top-k]
    #[arg(long)]
    protocol: Option<String>,
    /// joint or linfa [default: joint]
    #[arg(long)]
    solver: Option<String>,
    /// Score on a third of the training nodes, and leave the test nodes unseen
    #[arg(long)]
    validation: bool,
    /// Print JSON
    #[arg(long)]
    #[serde(skip)]
    json: bool,
}

impl Classify {
    fn run(&self, session: &Session) -> Result<serde_json::Value> {
        let (Task::Classify(task), _) = Task::new("classify", &Settings::try_from(self)?)? else {
            unreachable!("the name picks the task")
        };
        let embedding = files::embedding::read(&self.embedding)?;
        let labels = self.labels.load(embedding.names(), session)?;
        let scores = task.score(embedding.vectors(), &labels, session.root_seed())?;
        let mut fields = json!({
            "protocol": task.protocol,
            "train_ratio": task.train_ratio,
            "repeats": task.repeats,
            "labelled_nodes": labels.nodes.len(),
        });
        for (metric, values) in scores.iter().flat_map(|scores| scores.measures()).into_group_map() {
            fields[metric] = (values.iter().sum::<f64>() / values.len() as f64).into();
        }
        Ok(fields)
    }
}

/// Hold out edges, embed the rest, and report the AUC of predicting them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne eval links edges.csv --method node2vec --test-ratio 0.2")]
pub struct Links {
    #[command(flatten)]
    graph: GraphArgs,
    /// The share of the edges to hold out
    #[arg(long, default_value_t = 0.5)]
    test_ratio: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    method: MethodArgs,
}

impl Links {
    fn run(&self, session: &Session) -> Result<serde_json::Value> {
        let task = |operator: &str| {
            Task::new("links", &toml::toml! { operator = operator test_ratio = (self.test_ratio) })
        };
        let (Task::Links(links, _), _) = task("hadamard")? else { unreachable!("the name picks the task") };
        let (recipe, data) = self.method.prepare(&self.graph, Settings::new(), None, session)?;
        let mut stages = Vec::new();
        for &operator in Task::operators("links") {
            let (task, _) = task(operator)?;
            if task.suits(&recipe) {
                stages.push((operator, Score::of(&data, &recipe, &task, session.seed())?));
            }
        }
        stages.extend(Score::baselines(&data, &links, session.seed()));
        let store = session.compute(stages.iter().map(|(_, stage)| stage.clone() as Job).collect())?;
        let split = store.get(&MakeSplit::of(data.clone().into(), &links, session.seed()))?;
        data.link_notes().iter().for_each(|note| session.note(note));
        let auc = stages.iter().map(|(name, stage)| {
            store.get(stage).map(|measures| (name.to_string(), json!(measures[0].value)))
        });
        let auc: serde_json::Map<_, _> = auc.try_collect()?;
        Ok(json!({ "auc": auc, "test_edges": split.test.edges.len(), "nodes_outside": split.outside }))
    }
}

/// NMI and ARI of k-means clusters against the labels
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne eval cluster vectors.parquet --labels labels.csv --graph edges.csv")]
pub struct KMeans {
    /// The embedding's file
    embedding: PathBuf,
    #[command(flatten)]
    labels: LabelArgs,
    /// The number of clusters [default: the number of labels]
    #[arg(short = 'k', long)]
    clusters: Option<usize>,
    /// The embedded graph, for the clusters' modularity
    #[arg(long)]
    graph: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl KMeans {
    fn run(&self, session: &Session) -> Result<serde_json::Value> {
        let embedding = files::embedding::read(&self.embedding)?;
        let labels = self.labels.load(embedding.names(), session)?;
        let data = self.graph.as_deref().map(|graph| DataSpec::named(graph).load()).transpose()?;
        anyhow::ensure!(
            data.iter().all(|data| data.graph.names() == embedding.names()),
            "the graph and the embedding have different nodes"
        );
        let task = Cluster { clusters: self.clusters.unwrap_or(0), ..Cluster::default() };
        let partition = task.partition(embedding.vectors(), labels.classes.len(), session.root_seed())?;
        let mut fields =
            serde_json::Value::from_iter(Agreement::with_labels(&partition, &labels)?.measures());
        if let Some(data) = data {
            fields["modularity"] = tne_topics::modularity(&data.graph, &partition).into();
        }
        Ok(fields)
    }
}
