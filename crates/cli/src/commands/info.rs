use anyhow::Result;
use serde_json::json;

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
        let data = self.graph.load()?;
        let (graph, components) = (&data.graph, data.graph.components());
        let fields = json!({
            "nodes": graph.node_count(),
            "edges": graph.edge_count(),
            "self_loops": graph.self_loops(),
            "components": components.len(),
            "largest_component": components[0].len(),
            "isolated": graph.isolated().len(),
            "weighted": graph.is_weighted(),
            "directed": graph.is_directed(),
            "bipartite": graph.names().sides().is_some(),
            "total_weight": graph.edges().map(|(_, _, weight)| f64::from(weight)).sum::<f64>(),
            "labels": data.labels.as_ref().map_or(0, |labels| labels.classes.len()),
        });
        session.print_fields(fields, self.json)
    }
}
