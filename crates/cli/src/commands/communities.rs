use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use tne_context::note;
use tne_io::output;
use tne_io::write::tables;
use tne_pipeline::{Membership, communities};

use crate::args::{GraphArgs, MethodArgs};
use crate::session::Session;

/// Find communities with one of the topic models
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne communities edges.csv --model bigclam -k 20 -o communities.csv")]
pub struct Communities {
    #[command(flatten)]
    graph: GraphArgs,
    /// The topic model
    #[arg(long, default_value = "louvain", value_parser = PossibleValuesParser::new(MethodArgs::topic_models()))]
    model: String,
    /// The CSV file: node, community, and P(community|node). With bigclam a node may have several rows
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    method: MethodArgs,
}

impl Communities {
    pub fn run(&self, session: &Session) -> Result<()> {
        tables::check_name(&self.output)?;
        let model = toml::toml! { topics = (self.model.as_str()) };
        let (recipe, data) = self.method.prepare(self.graph.spec(), model, Some(&self.output))?;
        let found = communities(&data.graph, &recipe, &session.context)?;
        let row = |&Membership { node, community, probability }| {
            (vec![data.graph.names()[node as usize].clone(), community.to_string()], vec![probability])
        };
        let rows = found.memberships.iter().map(row);
        output::replace(&self.output, |out| tables::csv(["node", "community", "probability"], rows, out))?;
        note(format!("{} communities, modularity {:.4}", found.count, found.modularity));
        Ok(())
    }
}
