use std::path::PathBuf;

use anyhow::{Result, ensure};
use tne_context::note;
use tne_io::{output, write};
use tne_pipeline::{Embedded, Settings, embed_with_topics};

use crate::args::{GraphArgs, MethodArgs};
use crate::session::Session;

/// Give each node of a graph a vector
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne embed edges.csv -o vectors.parquet
  tne embed cora -o cora.emb --method node2vec -p 4 -q 1 --topics lda -k 80")]
pub struct Embed {
    #[command(flatten)]
    graph: GraphArgs,
    /// The embedding: .parquet, .csv, .npz, or .emb for word2vec text
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write the topic vectors and P(v|k) into this folder
    #[arg(long, value_name = "DIR")]
    save_topics: Option<PathBuf>,
    /// Replace files in that folder that are in the way
    #[arg(long, requires = "save_topics")]
    force: bool,
    #[command(flatten)]
    method: MethodArgs,
}

impl Embed {
    pub fn run(&self, session: &Session) -> Result<()> {
        let (recipe, data) = self.method.prepare(&self.graph, Settings::new(), Some(&self.output))?;
        write::embedding::check(&self.output, data.graph.names())?;
        if let Some(folder) = &self.save_topics {
            ensure!(recipe.topics.is_some(), "--save-topics needs --topics");
            output::check(&folder.join(write::topics::VECTORS), [])?;
        }
        let Embedded { embedding, topics } = embed_with_topics(&data.graph, &recipe, &session.context)?;
        write::embedding::write(&embedding, &self.output)?;
        let (nodes, dim) = embedding.vectors().dim();
        note(format!("wrote {nodes} vectors of {dim} numbers to {}", self.output.display()));
        if let Some((folder, (topics, vectors))) = self.save_topics.as_ref().zip(topics) {
            write::topics::write(&topics, &vectors, embedding.names(), folder, self.force)?;
        }
        Ok(())
    }
}
