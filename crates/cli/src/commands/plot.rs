use std::path::PathBuf;

use anyhow::Result;
use tne_context::note;
use tne_io::output::{self, Staged};
use tne_io::read;
use tne_pipeline::topic_models::LouvainLevels;
use tne_pipeline::{Recipe, communities, map};
use tne_report::plot::{Figure, Format, Map};

use crate::args::{LabelArgs, Reading};
use crate::session::Session;

/// Draw an embedding as a 2-D map, coloured by label or community
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne plot vectors.parquet --labels labels.csv -o map.png
  tne plot vectors.parquet --graph edges.csv -o map.svg")]
pub struct Plot {
    /// The embedding's file
    embedding: PathBuf,
    /// The picture: .png or .svg [default: the embedding's name with .png]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    labels: LabelArgs,
    /// Colour by this graph's Louvain communities
    #[arg(long, conflicts_with = "labels")]
    graph: Option<String>,
    /// Replace files that are in the way
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Plot {
    pub fn run(&self, session: &Session) -> Result<()> {
        let output = self.output.clone().unwrap_or(self.embedding.with_extension("png"));
        Format::of(&output)?;
        output::check(&output, [&self.embedding])?;
        let embedding = read::embedding(&self.embedding)?;
        let groups = match &self.graph {
            Some(graph) => {
                let graph = &self.reading.load(graph)?.graph;
                let louvain = Recipe::default().with_topics(LouvainLevels::default());
                Some(communities(graph, &louvain, &session.context)?.labels(graph).join(embedding.names())?)
            }
            None => self.labels.labels.as_ref().map(|_| self.labels.load(embedding.names())).transpose()?,
        };
        let title = self.embedding.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let group = |row: usize| Some(groups.as_ref()?.first_of(row as u32)?.to_owned());
        let picture = Map::new(title, &map(&embedding, &session.context)?, group);
        Staged::commit_harmless(vec![picture.stage(&output)?], self.force || self.output.is_some())?;
        note(format!("wrote {}", output.display()));
        Ok(())
    }
}
