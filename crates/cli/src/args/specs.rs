//! Which specs to run, and where their results go.

use std::path::PathBuf;

use anyhow::Result;
use tne_experiment::Batch;
use tne_pipeline::settings::assignment;
use toml::Value;

use crate::session::Session;

#[derive(clap::Args)]
pub struct SpecArgs {
    /// Spec files, or folders of them
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// The results' folder; several specs get a folder each inside it [default: results/<spec's name>]
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Override a setting, such as dim=64, k=40,80, seeds=0,1,2 or classify.repeats=10
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, Value)>,
}

impl SpecArgs {
    pub fn batch(&self, session: &Session) -> Result<Batch> {
        let seed = session.flags.seed.map(|seed| ("seeds".to_owned(), Value::from(seed)));
        let overrides: Vec<_> = self.set.iter().cloned().chain(seed).collect();
        Batch::read(&self.specs, &overrides, self.out.as_deref())
    }
}
