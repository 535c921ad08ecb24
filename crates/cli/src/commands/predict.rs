use std::path::PathBuf;

use anyhow::Result;
use tne_io::output;
use tne_io::write::tables;
use tne_pipeline::{Settings, embed, predict_labels, predict_links};

use crate::args::{GraphArgs, LabelArgs, MethodArgs};
use crate::session::Session;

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

impl Predict {
    pub fn run(&self, session: &Session) -> Result<()> {
        let (recipe, data) = self.method.prepare(&self.graph, Settings::new(), self.output.as_ref())?;
        if let Some(path) = &self.output {
            tables::check_name(path)?;
            output::check(path, &self.labels.labels.as_ref().map(PathBuf::from))?;
        }
        let name = |node: u32| data.graph.names()[node as usize].as_str();
        if self.labels.labels.is_some() {
            let labels = self.labels.load(data.graph.names())?;
            let embedding = embed(&data.graph, &recipe, &session.context)?;
            let predicted = predict_labels(&embedding, &labels, &session.context)?;
            let rows = predicted
                .iter()
                .map(|own| ([name(own.node), &labels.classes[own.label as usize]], own.probability));
            return self.write(["node", "label", "probability"], rows, session);
        }
        let predicted =
            predict_links(&data.graph, &recipe, self.node.as_deref(), self.top, &session.context)?;
        let rows = predicted.iter().map(|link| ([name(link.source), name(link.target)], link.log_odds));
        self.write(["source", "target", "log_odds"], rows, session)
    }

    fn write<'a>(
        &self,
        header: [&str; 3],
        rows: impl Iterator<Item = ([&'a str; 2], f32)>,
        session: &Session,
    ) -> Result<()> {
        let rows = rows.map(|(names, number)| (names.to_vec(), vec![number]));
        match &self.output {
            Some(path) => Ok(output::replace(path, |out| tables::csv(header, rows, out))?),
            None => session.write(|out| tables::csv(header, rows, out)),
        }
    }
}
