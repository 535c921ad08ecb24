use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use tne_io::read;
use tne_pipeline::similar;

use crate::session::Session;

/// List the nodes nearest to one, by cosine similarity
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne similar vectors.parquet 'São Paulo' --top 5")]
pub struct Similar {
    /// The embedding's file
    embedding: PathBuf,
    /// The node's name
    node: String,
    /// How many to list
    #[arg(long, short = 'n', default_value_t = 10)]
    top: usize,
}

impl Similar {
    pub fn run(&self, session: &Session) -> Result<()> {
        let embedding = read::embedding(&self.embedding)?;
        let nearest = similar(&embedding, &self.node, self.top)?;
        session.print(nearest.iter().map(|(name, cosine)| format!("{name}\t{cosine:.4}\n")).format(""))
    }
}
