use std::path::PathBuf;

use anyhow::Result;
use tne_io::output::{self, Staged};
use tne_io::write::tables::{self, Style};
use tne_pipeline::{Planted, generate};

use crate::session::Session;

/// Make a random graph with planted communities and skewed degrees
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tne generate --nodes 1000000 --edges 10000000 --communities 100 -o big.txt --labels big-labels.csv"
)]
pub struct Generate {
    /// The edge list: CSV if it ends in .csv, else between spaces
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write each node's community to this CSV file
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Replace files that are in the way
    #[arg(long)]
    force: bool,
    /// The number of nodes
    #[arg(long, default_value_t = Planted::default().nodes)]
    nodes: usize,
    /// The number of edges [default: 10 a node]
    #[arg(long)]
    edges: Option<usize>,
    /// The number of communities
    #[arg(long, default_value_t = Planted::default().communities)]
    communities: usize,
    /// The chance that an edge's far end is drawn from the whole graph
    #[arg(long, default_value_t = Planted::default().mixing)]
    mixing: f64,
    /// The exponent of the degrees' tail; lower is more skewed
    #[arg(long, default_value_t = Planted::default().exponent)]
    exponent: f64,
}

impl Generate {
    pub fn run(&self, session: &Session) -> Result<()> {
        let Self { nodes, communities, mixing, exponent, .. } = *self;
        let planted = Planted {
            nodes,
            edges: self.edges.unwrap_or(nodes.saturating_mul(10)),
            communities,
            mixing,
            exponent,
        };
        anyhow::ensure!(
            self.labels.as_ref() != Some(&self.output),
            "the edges and the labels need a file each"
        );
        [&self.output]
            .into_iter()
            .chain(&self.labels)
            .try_for_each(|path| tables::check_name(path).and(output::check(path, [])))?;
        let (graph, labels) = generate(&planted, &session.context)?;
        let is_csv = self.output.extension().is_some_and(|extension| extension == "csv");
        let style = if is_csv { Style::Csv } else { Style::Spaced };
        let mut files = vec![Staged::new(&self.output, |out| tables::edges(&graph, style, out))?];
        if let Some(path) = &self.labels {
            let rows = labels.pairs().iter().map(|(node, label)| (vec![node], vec![label]));
            files.push(Staged::new(path, |out| tables::csv(["node", "label"], rows, out))?);
        }
        Ok(Staged::commit_harmless(files, self.force)?)
    }
}
