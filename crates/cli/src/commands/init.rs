use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use tne_context::note;
use tne_io::output;

use crate::session::Session;

const STARTERS: [(&str, &str); 2] = [
    ("quickstart.toml", include_str!("../../starters/quickstart.toml")),
    ("sweep.toml", include_str!("../../starters/sweep.toml")),
];

/// Write starter specs, leaving any that are there
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tne init && tne run quickstart.toml")]
pub struct Init {
    /// The folder to write them in
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub fn run(&self, session: &Session) -> Result<()> {
        for (name, text) in STARTERS {
            let path = self.folder.join(name);
            if path.exists() {
                note(format!("kept {}", path.display()));
            } else {
                output::replace(&path, |out| out.write_all(text.as_bytes()))?;
                session.print(format_args!("tne run {}\n", path.display()))?;
            }
        }
        Ok(())
    }
}
