use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;
use tne_graph::Names;
use tne_pipeline::files;
use tne_pipeline::settings::suggest;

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

pub fn find_node(names: &Names, name: &str) -> Result<u32> {
    names.find(name).with_context(|| {
        format!("there is no node `{name}`; {}", suggest(name, names.iter().map(String::as_str)))
    })
}

impl Similar {
    pub fn run(&self, session: &Session) -> Result<()> {
        let embedding = files::embedding::read(&self.embedding)?;
        let nearest = embedding.nearest(find_node(embedding.names(), &self.node)?, self.top);
        session.print(
            nearest
                .iter()
                .map(|&(node, cosine)| format!("{}\t{cosine:.4}\n", embedding.names()[node as usize]))
                .format(""),
        )
    }
}
