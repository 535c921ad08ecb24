use anyhow::{Context, Result};
use tne_context::suggest;
use tne_io::folders;
use tne_report::Table;

use crate::session::Session;

/// List the public data sets, or fetch some ahead of their first use
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tne data\n  tne data fetch cora ppi")]
pub struct Data {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them with their credit
    List,
    /// Download and verify them, and print their files' paths
    Fetch {
        /// The data sets [default: all]
        names: Vec<String>,
    },
}

impl Data {
    pub fn run(&self, session: &Session) -> Result<()> {
        let entries = tne_datasets::entries();
        let Some(Action::Fetch { names }) = &self.action else {
            let karate = ["karate", "A club that split in two; ships with tne", "Zachary 1977"];
            let public = entries.iter().map(|entry| [&*entry.name, &entry.about, &entry.credit]);
            let table = Table::new(["name", "about", "credit"], 3, [karate].into_iter().chain(public));
            return session.print(table.text());
        };
        let all: Vec<String> = entries.iter().map(|entry| entry.name.clone()).collect();
        for name in if names.is_empty() { &all } else { names }.iter().filter(|name| *name != "karate") {
            let entry = entries.iter().find(|entry| entry.name == *name);
            let entry = entry.with_context(|| {
                format!("unknown data set `{name}`; {}", suggest(name, all.iter().map(String::as_str)))
            })?;
            for file in [&entry.graph].into_iter().chain(&entry.labels) {
                session.print(format_args!("{}\n", folders::fetch(file)?.display()))?;
            }
        }
        Ok(())
    }
}
