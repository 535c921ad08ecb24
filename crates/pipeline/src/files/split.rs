//! A link split as files, for other people's methods.

use anyhow::Result;
use tne_evaluation::links::{Pairs, Split};

use super::tables;

/// The name and content of each file of `split`.
pub fn files(split: &Split) -> Result<[(&'static str, Vec<u8>); 3]> {
    let pairs = |pairs: &Pairs| -> Result<Vec<u8>> {
        let labelled =
            pairs.edges.iter().map(|pair| (pair, 1)).chain(pairs.non_edges.iter().map(|pair| (pair, 0)));
        let name = |node: u32| &split.graph.names()[node as usize];
        let mut bytes = Vec::new();
        tables::csv(
            ["source", "target", "label"],
            labelled.map(|(&(u, v), label)| (vec![name(u), name(v)], vec![label])),
            &mut bytes,
        )?;
        Ok(bytes)
    };
    let mut graph = Vec::new();
    tables::edges(&split.graph, b' ', &mut graph)?;
    Ok([
        ("train.edgelist", graph),
        ("train_pairs.csv", pairs(&split.train)?),
        ("test_pairs.csv", pairs(&split.test)?),
    ])
}

/// The SHA-256 of the files, end to end.
pub fn checksum(split: &Split) -> Result<String> {
    Ok(tne_datasets::sha256(files(split)?.map(|(_, bytes)| bytes).concat()))
}
