use std::path::PathBuf;

use anyhow::{Result, bail};
use tne_pipeline::files::{walks, write_atomically};
use tne_pipeline::recipe::Base;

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
        let (recipe, data) =
            self.method.prepare(&self.graph, toml::toml! { topics = "none" }, Some(&self.output), session)?;
        let Base::SkipGram(source, _) = &recipe.base else { bail!("this method has no walks") };
        let corpus = source.corpus(&data.graph, session.seed())?;
        write_atomically(&self.output, |out| walks::write(&corpus, data.graph.names(), out))?;
        session.note(format_args!("wrote {} walks to {}", corpus.walk_count(), self.output.display()));
        Ok(())
    }
}
