use anyhow::Result;

use crate::args::GraphArgs;
use crate::session::Session;

/// Show how a graph is read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  zcat edges.tsv.gz | tne info - --directed --json")]
pub struct Info {
    #[command(flatten)]
    graph: GraphArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(&self, session: &Session) -> Result<()> {
        session.print_fields(serde_json::to_value(self.graph.load()?.info())?, self.json)
    }
}
