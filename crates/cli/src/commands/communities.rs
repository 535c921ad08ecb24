use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use itertools::Itertools;
use tne_pipeline::files::{tables, write_atomically};
use tne_pipeline::recipe::TOPIC_MODELS;
use tne_topics::modularity;

use crate::args::{GraphArgs, MethodArgs};
use crate::session::Session;

/// Find communities with one of the topic models
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne communities edges.csv --model bigclam -k 20 -o communities.csv")]
pub struct Communities {
    #[command(flatten)]
    graph: GraphArgs,
    /// The topic model
    #[arg(long, default_value = "louvain", value_parser = PossibleValuesParser::new(&TOPIC_MODELS[1..]))]
    model: String,
    /// The CSV file: node, community, and P(community|node). With bigclam a node may have several rows
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    method: MethodArgs,
}

impl Communities {
    pub fn run(&self, session: &Session) -> Result<()> {
        let (recipe, data) = self.method.prepare(
            &self.graph,
            toml::toml! { topics = (self.model.as_str()) },
            Some(&self.output),
            session,
        )?;
        anyhow::ensure!(
            self.output.extension().is_none_or(|extension| extension != "parquet"),
            "communities are written as CSV; end the name in .csv"
        );
        let embed = recipe.stages(data.clone().into(), session.seed());
        let topics = embed
            .topics(&session.compute(embed.topics_job().into_iter().collect())?)?
            .context("--topics none finds no communities")?;
        let overlapping = recipe.topics.iter().any(|topics| topics.levels[0].overlaps());
        let rows = data.graph.names().iter().enumerate().flat_map(|(node, name)| {
            let own = topics.memberships(node).into_iter().take(if overlapping { usize::MAX } else { 1 });
            own.map(|(community, share)| (vec![name.clone(), community.to_string()], vec![share]))
        });
        write_atomically(&self.output, |out| tables::csv(["node", "community", "probability"], rows, out))?;
        let partition = topics.partition();
        let count = if overlapping { topics.count() } else { partition.iter().unique().count() };
        session
            .note(format_args!("{count} communities, modularity {:.4}", modularity(&data.graph, &partition)));
        Ok(())
    }
}
