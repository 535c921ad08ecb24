use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;
use tne_evaluation::classify::{Protocol, label_odds};
use tne_evaluation::links::Combined;
use tne_evaluation::logistic::OneVsRest;
use tne_pipeline::files::{tables, write_atomically};
use tne_pipeline::stages::{GraphSource, MakeSplit};
use tne_pipeline::{Dataset, Recipe, Settings};

use super::similar::find_node;
use crate::args::{GraphArgs, LabelArgs, MethodArgs};
use crate::session::{Session, check_output};

/// Predict a graph's likeliest missing links or, with --labels, its unlabelled nodes' labels
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne predict edges.csv --top 100 -o links.csv
  tne predict edges.csv --node alice
  tne predict edges.csv --labels some-labels.csv -o labels.csv")]
pub struct Predict {
    #[command(flatten)]
    graph: GraphArgs,
    /// The CSV file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    labels: LabelArgs,
    /// Predict only this node's links
    #[arg(long, conflicts_with = "labels")]
    node: Option<String>,
    /// How many links to list
    #[arg(long, short = 'n', default_value_t = 20, conflicts_with = "labels")]
    top: usize,
    #[command(flatten)]
    method: MethodArgs,
}

/// Two names and a number.
type Rows = Vec<(Vec<String>, Vec<f32>)>;

impl Predict {
    pub fn run(&self, session: &Session) -> Result<()> {
        let (recipe, data) =
            self.method.prepare(&self.graph, Settings::new(), self.output.as_ref(), session)?;
        let labels = self.labels.labels.as_ref().map(PathBuf::from);
        self.output.iter().try_for_each(|output| check_output(output, &labels))?;
        let (header, rows) = match labels {
            Some(_) => (["node", "label", "probability"], self.labels(&recipe, &data, session)?),
            None => (["source", "target", "log_odds"], self.links(&recipe, &data, session)?),
        };
        let Some(output) = &self.output else {
            let mut text = Vec::new();
            tables::csv(header, rows, &mut text)?;
            return session.print(String::from_utf8(text)?);
        };
        write_atomically(output, |out| tables::csv(header, rows, out))
    }

    fn labels(&self, recipe: &Recipe, data: &Arc<Dataset>, session: &Session) -> Result<Rows> {
        let (names, labels) = (data.graph.names(), self.labels.load(data.graph.names(), session)?);
        let unlabelled =
            data.graph.nodes().filter(|node| labels.nodes.binary_search(node).is_err()).collect_vec();
        ensure!(!unlabelled.is_empty(), "every node has a label already");
        let embed = recipe.stages(data.clone().into(), session.seed());
        let embedding = embed.embedding(&session.compute_embedding(&embed)?)?;
        let odds = label_odds(
            &OneVsRest::default(),
            embedding.vectors(),
            &labels,
            &(0..labels.nodes.len()).collect_vec(),
            &unlabelled,
        )?;
        let (several, mut rows) = (labels.sets.iter().any(|set| set.len() > 1), Rows::new());
        for (&node, odds) in unlabelled.iter().zip(odds.rows()) {
            // The best label, and where nodes have several, every other that is more likely than not.
            let count = if several { Protocol::Threshold.decide(odds, 0).len().max(1) } else { 1 };
            let row = |label: u32| {
                (
                    vec![names[node as usize].clone(), labels.classes[label as usize].clone()],
                    vec![1.0 / (1.0 + (-odds[label as usize]).exp())],
                )
            };
            rows.extend(Protocol::TopK.decide(odds, count).into_iter().map(row));
        }
        Ok(rows)
    }

    fn links(&self, recipe: &Recipe, data: &Arc<Dataset>, session: &Session) -> Result<Rows> {
        ensure!(
            !recipe.base.is_ready_made(),
            "predicting links embeds the graph again without some edges, which imported walks and vectors don't allow"
        );
        let (graph, names) = (data.graph.simple(), data.graph.names());
        let pairs =
            Combined::candidates(&graph, self.node.as_ref().map(|name| find_node(names, name)).transpose()?);
        let inner = MakeSplit::inner(data.clone().into(), session.seed());
        let model = {
            let embed = recipe.stages(GraphSource::Training(inner.clone()), session.seed());
            let store = session.compute_embedding(&embed)?;
            Combined::fit(&*store.get(&inner)?, embed.embedding(&store)?.vectors(), &OneVsRest::default())?
        };
        // The inner graph has no direction or self-loops, and the two embeddings must be of one kind.
        let embed = recipe.stages(
            Arc::new(Dataset::new(data.name.clone(), graph.clone().into_owned(), None)).into(),
            session.seed(),
        );
        let odds =
            model.odds(&graph, embed.embedding(&session.compute_embedding(&embed)?)?.vectors(), &pairs);
        let best = pairs
            .into_iter()
            .zip(odds)
            .k_smallest_by(self.top, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        Ok(best
            .map(|((u, v), odds)| (vec![names[u as usize].clone(), names[v as usize].clone()], vec![odds]))
            .collect())
    }
}
