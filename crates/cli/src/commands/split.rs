use std::path::PathBuf;

use anyhow::Result;
use tne_io::write::split::SplitFiles;
use tne_pipeline::split_links;
use tne_pipeline::task::{Links, from_settings};

use super::eval;
use crate::args::{SettingFlags, TestedGraphArgs, load};
use crate::session::Session;

/// Export a link split, so that other programs can be scored on it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne split edges.csv -o split --test-ratio 0.2 --seed 1")]
pub struct Split {
    #[command(flatten)]
    graph: TestedGraphArgs,
    /// The folder for train.edgelist, train_pairs.csv, test_pairs.csv and split.json
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace files that are in the way
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    settings: SettingFlags<eval::Links>,
}

impl Split {
    pub fn run(&self, session: &Session) -> Result<()> {
        let task = from_settings(Links::default(), &self.settings.0)?;
        let data = load(&self.graph.spec())?;
        let split = split_links(&data.graph, data.held_out(), &task, &session.context)?;
        let files = SplitFiles::new(&split).described(session.context.seed, task.test_ratio);
        files.write(&self.output, self.force)?;
        session.print(files.checksum + "\n")
    }
}
