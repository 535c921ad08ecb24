use std::path::PathBuf;

use anyhow::Result;
use tne_context::note;
use tne_io::{output, write};
use tne_pipeline::walks;

use crate::args::{GraphArgs, MethodArgs};
use crate::session::Session;

/// Write a sampler's walks, one a line
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tne walk edges.csv -o walks.txt --method node2vec -q 0.5 --walks 10 --length 80"
)]
pub struct Walk {
    #[command(flatten)]
    graph: GraphArgs,
    /// The walks' file. A name with a space in it is put in quotes
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    method: MethodArgs,
}

impl Walk {
    pub fn run(&self, session: &Session) -> Result<()> {
        let deepwalk = toml::toml! { topics = "none" };
        let (recipe, data) = self.method.prepare(self.graph.spec(), deepwalk, Some(&self.output))?;
        let corpus = walks(&data.graph, &recipe, &session.context)?;
        output::replace(&self.output, |out| write::walks::write(&corpus, data.graph.names(), out))?;
        note(format!("wrote {} walks to {}", corpus.walk_count(), self.output.display()));
        Ok(())
    }
}
