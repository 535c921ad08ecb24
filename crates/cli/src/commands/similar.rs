use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use tne_io::write::tables;
use tne_io::{output, read};
use tne_pipeline::{Effort, Neighbour, all_similar};

use crate::args::NameArgs;
use crate::session::Session;

/// List the nodes nearest to one, or to each, by cosine similarity
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne similar vectors.parquet 'São Paulo' --top 5
  tne similar vectors.parquet 'Alan Turing' --names titles.csv
  tne similar vectors.parquet --all -o neighbours.csv")]
pub struct Similar {
    /// The embedding's file
    embedding: PathBuf,
    /// The node's name or display name
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    node: Option<String>,
    /// How many to list
    #[arg(long, short = 'n', default_value_t = 10)]
    top: usize,
    /// Write every node's neighbours as CSV: node, neighbour, cosine
    #[arg(long)]
    all: bool,
    /// Compare every pair even past 20,000 nodes, which takes time by the square
    #[arg(long, conflicts_with = "node")]
    exact: bool,
    /// The CSV file for --all [default: standard output]
    #[arg(short, long, value_name = "FILE", conflicts_with = "node")]
    output: Option<PathBuf>,
    #[command(flatten)]
    names: NameArgs,
}

impl Similar {
    pub fn run(&self, session: &Session) -> Result<()> {
        if let Some(path) = &self.output {
            tables::check_name(path)?;
            output::check(path, self.names.file().iter().chain([&self.embedding]))?;
        }
        let embedding = read::embedding(&self.embedding)?;
        let (ids, names) = (embedding.names(), self.names.load(embedding.names())?);
        let shown = |node: u32| names.are_given().then(|| names.of(node));
        if let Some(asked) = &self.node {
            let line = |&Neighbour { node, cosine }: &Neighbour| {
                let name = shown(node).map(|name| format!("\t{}", name.replace(char::is_control, " ")));
                format!("{}\t{cosine:.4}{}\n", ids[node as usize], name.unwrap_or_default())
            };
            return session
                .print(embedding.nearest(names.find(asked)?, self.top)?.iter().map(line).format(""));
        }
        let effort = if self.exact { Effort::Exact } else { Effort::Bounded };
        let nearest = all_similar(&embedding, self.top, effort, &session.context)?;
        let pairs =
            nearest.iter().zip(0..).flat_map(|(list, node)| list.iter().map(move |other| (node, other)));
        let rows = pairs.map(|(node, other): (u32, _)| {
            let ends = [node, other.node];
            (ends.map(|end| ids[end as usize].as_str()), other.cosine, ends.into_iter().filter_map(shown))
        });
        let header = ["node", "neighbour", "cosine", "node_name", "neighbour_name"];
        session.write_pairs(self.output.as_deref(), &header[..if names.are_given() { 5 } else { 3 }], rows)
    }
}
