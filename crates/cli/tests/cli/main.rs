//! The program as users run it.

mod commands;
mod documents;
mod features;
mod harness;
mod links;
mod maps;
#[cfg(unix)]
mod reading;
mod runs;
#[cfg(unix)]
mod safety;
mod settings_page;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// An empty folder with a cache of its own.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn forget(&self) {
        self.ok("cache clean");
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tne"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env("TNE_CACHE_DIR", self.path("cache"));
        command
    }

    /// Standard output and then standard error of a command that must exit with `code`.
    fn exits(&self, code: i32, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let text = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert_eq!(status.code(), Some(code), "tne {arguments}\n{text}");
        text
    }

    fn ok(&self, arguments: &str) -> String {
        self.exits(0, arguments)
    }

    fn number(&self, arguments: &str, pointer: &str) -> f64 {
        let json: serde_json::Value =
            serde_json::from_str(&self.ok(&format!("{arguments} --json --quiet"))).unwrap();
        json.pointer(pointer).unwrap().as_f64().unwrap()
    }

    /// Writes `g.csv` and `labels.csv`.
    fn with_planted_graph(self) -> Self {
        self.ok(
            "generate --nodes 400 --edges 3000 --communities 4 --mixing 0.1 -o g.csv --labels labels.csv",
        );
        self
    }
}
