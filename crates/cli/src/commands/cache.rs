use anyhow::Result;
use bytesize::ByteSize;
use serde_json::json;
use tne_experiment::cache;
use tne_io::folders;

use crate::session::Session;

/// Show the size of the cache of finished stages, or shrink it
#[derive(clap::Args)]
#[command(after_help = "TNE_CACHE_DIR moves the cache, and TNE_CACHE_LIMIT bounds it (10GB by default).

Examples:
  tne cache
  tne cache clean --keep 1GB")]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show its place, size and limit
    Size,
    /// Remove stages, those used longest ago first. Downloads stay
    Clean {
        /// How much to keep
        #[arg(long, default_value = "0")]
        keep: ByteSize,
    },
}

impl Cache {
    pub fn run(&self, session: &Session) -> Result<()> {
        let own = cache::Cache::of_user()?;
        let (stages, bytes) =
            own.shrink(if let Some(Action::Clean { keep }) = self.action { keep.0 } else { u64::MAX });
        let size = |bytes: u64| ByteSize(bytes).display().si().to_string();
        let folder = folders::cache()?.display().to_string();
        session.print_fields(
            json!({ "folder": folder, "stages": stages, "size": size(bytes), "limit": size(own.limit()) }),
            false,
        )
    }
}
