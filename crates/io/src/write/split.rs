//! A link split as files, for other people's methods.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;
use tne_context::Result;
use tne_evaluation::links::{Pairs, Split};

use super::tables;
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
        let in_memory = |write: &dyn Fn(&mut Vec<u8>) -> io::Result<()>| {
            let mut bytes = Vec::new();
            write(&mut bytes).expect("memory can be written");
            bytes
        };
        let pairs = |pairs: &Pairs| {
            let name = |node: u32| &split.graph.names()[node as usize];
            let rows = || {
                let labelled = [(&pairs.edges, 1), (&pairs.non_edges, 0)].into_iter();
                labelled.flat_map(|(pairs, label)| {
                    pairs.iter().map(move |&(u, v)| (vec![name(u), name(v)], vec![label]))
                })
            };
            in_memory(&|out| tables::csv(["source", "target", "label"], rows(), out))
        };
        let files = vec![
            (
                "train.edgelist",
                in_memory(&|out| tables::edges(&split.graph, tables::Style::SpacedLikeCsv, out)),
            ),
            ("train_pairs.csv", pairs(&split.train)),
            ("test_pairs.csv", pairs(&split.test)),
        ];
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
