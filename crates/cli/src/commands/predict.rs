use std::path::PathBuf;

use anyhow::Result;
use tne_io::output;
use tne_io::read::{self, Source};
use tne_io::write::tables;
use tne_pipeline::{Embedding, Link, Listed, Listing, Settings, embed, predict_labels, predict_links};

use crate::args::{GraphArgs, LabelArgs, MethodArgs};
use crate::session::Session;

/// Predict a graph's likeliest missing links or, with --labels, its unlabelled nodes' labels
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne predict edges.csv --top 100 -o links.csv
  tne predict edges.csv --node alice --node bob
  tne predict purchases.csv --per-node 10 -o offers.csv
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
    /// Predict only this node's links. It can be given several times
    #[arg(long, conflicts_with = "labels")]
    node: Vec<String>,
    /// How many links to list, for the whole graph or for each --node
    #[arg(long, short = 'n', default_value_t = 20, conflicts_with = "labels")]
    top: usize,
    /// List this many links for every node, or for every node of the first side
    #[arg(long, value_name = "K", conflicts_with_all = ["labels", "top"])]
    per_node: Option<usize>,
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
        let may_be_vectors = self.graph.spec().options() == Default::default();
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
                    self.method.prepare(self.graph.spec(), Settings::new(), self.output.as_ref())?;
                let labels = self.labels.load(data.graph.names())?;
                recipe.features.iter().try_for_each(|own| own.refuse_labels(&labels, data.graph.names()))?;
                (labels, embed(&data.graph, &recipe, &session.context)?)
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
        let (recipe, data) = self.method.prepare(self.graph.spec(), Settings::new(), self.output.as_ref())?;
        let listing = match self.per_node {
            None if self.node.is_empty() => Listing::Top(self.top),
            count => Listing::PerNode(count.unwrap_or(self.top)),
        };
        let nodes: Vec<&str> = self.node.iter().map(String::as_str).collect();
        let predicted = predict_links(&data.graph, &recipe, &nodes, listing, &session.context)?;
        let names = data.graph.names();
        // The first side comes first, so that each column holds the ids of one of the user's own.
        let ends = |link: &Link| {
            if names.is_second(link.source) { [link.target, link.source] } else { [link.source, link.target] }
        };
        let rows =
            predicted.links.iter().map(|link| (ends(link).map(|node| names.own_id(node)), link.log_odds));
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
