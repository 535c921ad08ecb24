use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
use tne_pipeline::files::{FORMAT_VERSION, split, write_atomically};

use crate::args::GraphArgs;
use crate::session::Session;

/// Export a link split, so that other programs can be scored on it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne split edges.csv -o split --test-ratio 0.2 --seed 1")]
pub struct Split {
    #[command(flatten)]
    graph: GraphArgs,
    /// The folder for train.edgelist, train_pairs.csv, test_pairs.csv and split.json
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The share of the edges to hold out
    #[arg(long, default_value_t = 0.5)]
    test_ratio: f64,
}

impl Split {
    pub fn run(&self, session: &Session) -> Result<()> {
        let data = self.graph.load(session)?;
        let made =
            tne_evaluation::links::Split::connected(&data.graph, self.test_ratio, session.root_seed())?;
        data.link_notes().iter().for_each(|note| session.note(note));
        let checksum = split::checksum(&made)?;
        let about = json!({ "format": FORMAT_VERSION, "checksum": checksum, "seed": session.seed(), "test_ratio": self.test_ratio });
        let files: Vec<_> = [("split.json", format!("{about:#}\n").into_bytes())]
            .into_iter()
            .chain(split::files(&made)?)
            .collect();
        for (name, bytes) in &files {
            let path = self.output.join(name);
            ensure!(
                !path.exists() || std::fs::read(&path)? == *bytes,
                "{} is in the way; choose another folder",
                path.display()
            );
        }
        files.iter().try_for_each(|(name, bytes)| {
            write_atomically(&self.output.join(name), |out| Ok(out.write_all(bytes)?))
        })?;
        session.print(checksum + "\n")
    }
}
