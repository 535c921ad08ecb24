use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use tne_io::output;
use tne_io::read::{self, Source};
use tne_io::write::tables;
use tne_pipeline::{Embedding, Listed, Listing, Settings, embed, predict_labels, predict_links};

use crate::args::{GraphArgs, LabelArgs, MethodArgs, NameArgs};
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
    /// Predict only the links of the node with this name or display name. It can be given several times
    #[arg(long, conflicts_with = "labels")]
    node: Vec<String>,
    /// How many links to list, for the whole graph or for each --node
    #[arg(long, short = 'n', default_value_t = 20, conflicts_with = "labels")]
    top: usize,
    /// List this many links for every node, or for every node of the first side
    #[arg(long, value_name = "K", conflicts_with_all = ["labels", "top"])]
    per_node: Option<usize>,
    #[command(flatten)]
    names: NameArgs,
    #[command(flatten)]
    method: MethodArgs,
}

impl Predict {
    pub fn run(&self, session: &Session) -> Result<()> {
        if let Some(path) = &self.output {
            tables::check_name(path)?;
            let inputs = [self.labels.file(), self.names.file(), Some(PathBuf::from(&self.graph.graph))];
            output::check(path, inputs.iter().flatten())?;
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
        let names = self.names.load(embedding.names())?;
        let rows = predicted.iter().map(|own| {
            let pair = [&*embedding.names()[own.node as usize], &labels.classes[own.label as usize]];
            (pair, own.probability, names.are_given().then(|| names.of(own.node)).into_iter())
        });
        let header = ["node", "label", "probability", "name"];
        session.write_pairs(self.output.as_deref(), &header[..3 + usize::from(names.are_given())], rows)
    }

    fn links(&self, session: &Session) -> Result<()> {
        let (recipe, data) = self.method.prepare(self.graph.spec(), Settings::new(), self.output.as_ref())?;
        let listing = Listing::new(self.top, self.per_node, !self.node.is_empty());
        let (ids, names) = (data.graph.names(), self.names.load(data.graph.names())?);
        let id = |asked: &String| names.find(asked).map(|node| ids[node as usize].as_str());
        let nodes: Vec<&str> = self.node.iter().map(id).try_collect()?;
        let predicted = predict_links(&data.graph, &recipe, &nodes, listing, &session.context)?;
        let rows = predicted.links.iter().map(|link| {
            let ends = link.ends(ids);
            let shown = ends.into_iter().filter(|_| names.are_given()).map(|node| names.of(node));
            (ends.map(|node| ids.own_id(node)), link.log_odds, shown)
        });
        let header = ["source", "target", "log_odds", "source_name", "target_name"];
        session.write_pairs(self.output.as_deref(), &header[..if names.are_given() { 5 } else { 3 }], rows)
    }
}
