use std::path::PathBuf;

use anyhow::Result;
use tne_pipeline::{DataSpec, files};
use tne_report::plot::{Figure, Map, Picture};
use tne_topics::Louvain;

use crate::args::LabelArgs;
use crate::session::{Session, check_output};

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
}

impl Plot {
    pub fn run(&self, session: &Session) -> Result<()> {
        let output = self.output.clone().unwrap_or(self.embedding.with_extension("png"));
        Picture::wants_svg(&output)?;
        check_output(&output, [&self.embedding])?;
        let embedding = files::embedding::read(&self.embedding)?;
        let (names, title) = (
            embedding.names(),
            self.embedding.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        );
        let map = if let Some(graph) = &self.graph {
            let graph = &DataSpec::named(graph).load()?.graph;
            let partition = Louvain::default().partition(graph, session.root_seed())?;
            Map::new(title, embedding.vectors(), |row| {
                Some(format!("community {}", partition[graph.names().find(&names[row])? as usize]))
            })
        } else if self.labels.labels.is_some() {
            let labels = self.labels.load(names, session)?;
            let first_label = |row: usize| {
                Some(
                    labels.classes[labels.sets[labels.nodes.binary_search(&(row as u32)).ok()?][0] as usize]
                        .clone(),
                )
            };
            Map::new(title, embedding.vectors(), first_label)
        } else {
            Map::new(title, embedding.vectors(), |_| None)
        };
        map.render()?.save(&output)?;
        session.note(format_args!("wrote {}", output.display()));
        Ok(())
    }
}
