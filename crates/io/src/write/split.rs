//! A link split as files, for other people's methods.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use serde_json::json;
use tne_context::Result;
use tne_evaluation::links::{Pairs, Split};

use super::tables::{self, Style};
use crate::output::Staged;
use crate::version;

/// The name and content of each file of a split.
pub struct SplitFiles {
    /// `train.edgelist`, `train_pairs.csv` and `test_pairs.csv`.
    pub files: Vec<(&'static str, Vec<u8>)>,
    /// The SHA-256 of those files, end to end.
    pub checksum: String,
}

impl SplitFiles {
    /// The files of `split`.
    pub fn new(split: &Split) -> Self {
        let spellings = Style::Csv.spellings(split.graph.names());
        let pairs = |pairs: &Pairs, out: &mut Vec<u8>| {
            let labelled = [(&pairs.edges, 1), (&pairs.non_edges, 0)].into_iter();
            let rows =
                labelled.flat_map(|(pairs, label)| pairs.iter().map(move |&(u, v)| ([u, v], Some(label))));
            writeln!(out, "source,target,label")?;
            spellings.write_pairs(rows, out)
        };
        let file = |(name, content): (&'static str, Option<&Pairs>)| {
            let mut bytes = Vec::new();
            let written = match content {
                Some(content) => pairs(content, &mut bytes),
                None => tables::edges(&split.graph, Style::SpacedLikeCsv, &mut bytes),
            };
            written.expect("memory can be written");
            (name, bytes)
        };
        let files = [
            ("train.edgelist", None),
            ("train_pairs.csv", Some(&split.train)),
            ("test_pairs.csv", Some(&split.test)),
        ];
        let files: Vec<_> = files.into_par_iter().map(file).collect();
        let checksum =
            tne_datasets::sha256(files.iter().map(|(_, bytes)| &bytes[..]).collect::<Vec<_>>().concat());
        Self { files, checksum }
    }

    /// Adds `split.json`, which says how the split was made.
    pub fn described(mut self, seed: u64, test_ratio: f64) -> Self {
        let about = json!({ "format": version::FORMAT, "checksum": self.checksum, "seed": seed, "test_ratio": test_ratio });
        self.files.push(("split.json", format!("{about:#}\n").into_bytes()));
        self
    }

    /// Writes the files into `folder`. Different ones of their names stay, unless `force`.
    pub fn write(&self, folder: &Path, force: bool) -> Result<()> {
        let files = self
            .files
            .iter()
            .map(|(name, bytes)| Staged::new(&folder.join(name), |out| out.write_all(bytes)));
        Staged::commit_harmless(files.collect::<Result<_>>()?, force)
    }
}
