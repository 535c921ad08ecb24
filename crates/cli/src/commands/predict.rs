use std::path::PathBuf;

use anyhow::Result;
use tne_io::output;
use tne_io::read::{self, Source};
use tne_io::write::tables;
use tne_pipeline::{Embedding, Listed, Settings, embed, predict_labels, predict_links};

use crate::args::{GraphArgs, LabelArgs, MethodArgs};
use crate::session::Session;

/// Predict a graph's likeliest missing links or, with --labels, its unlabelled nodes' labels
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne predict edges.csv --top 100 -o links.csv
  tne predict edges.csv --node alice
  tne predict edges.csv --labels some-labels.csv -o labels.csv
  tne predict vectors.parquet --labels some-labels.csv --all-labels")]
pub struct Predict {
    #[command(flatten)]
    graph: GraphArgs,
    /// The CSV file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    labels: LabelArgs,
    /// List every class for each node, not only the likely ones
    #[arg(long, requires = "labels")]
    all_labels: bool,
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
        if let Some(path) = &self.output {
            tables::check_name(path)?;
            output::check(path, self.labels.file().iter().chain([&PathBuf::from(&self.graph.graph)]))?;
        }
        if self.labels.labels.is_some() { self.labels(session) } else { self.links(session) }
    }

    /// The vectors, if they were given in place of a graph.
    fn given_vectors(&self) -> Result<Option<Embedding>> {
        let path = PathBuf::from(&self.graph.graph);
        let source = path.is_file().then(|| Source::open(&path)).transpose()?;
        let may_be_vectors = self.graph.reading.spec(&self.graph.graph).options() == Default::default();
        Ok(source
            .filter(|source| may_be_vectors && read::holds_vectors(source))
            .as_ref()
            .map(read::embedding_of)
            .transpose()?)
    }

    fn labels(&self, session: &Session) -> Result<()> {
        let (labels, embedding) = match self.given_vectors()? {
            Some(embedding) => (self.labels.load(embedding.names())?, embedding),
            None => {
                let (recipe, data) =
                    self.method.prepare(&self.graph, Settings::new(), self.output.as_ref())?;
                (self.labels.load(data.graph.names())?, embed(&data.graph, &recipe, &session.context)?)
            }
        };
        let listed = if self.all_labels { Listed::All } else { Listed::Likely };
        let predicted = predict_labels(&embedding, &labels, listed, &session.context)?;
        let rows = predicted.iter().map(|own| {
            ([&*embedding.names()[own.node as usize], &labels.classes[own.label as usize]], own.probability)
        });
        self.write(["node", "label", "probability"], rows, session)
    }

    fn links(&self, session: &Session) -> Result<()> {
        let (recipe, data) = self.method.prepare(&self.graph, Settings::new(), self.output.as_ref())?;
        let name = |node: u32| data.graph.names()[node as usize].as_str();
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
