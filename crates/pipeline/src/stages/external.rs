//! Other people's embeddings.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ndarray::Array2;
use tne_embedding::Embedding;
use tne_graph::Graph;

use crate::files;
use crate::recipe::External;

/// Runs a program on `graph`, and reads the embedding that it writes.
pub(super) fn run(command: &External, graph: &Graph, seed: u64) -> Result<Array2<f32>> {
    let scratch = tempfile::tempdir()?;
    let (input, output) = (scratch.path().join("graph.edgelist"), scratch.path().join("embedding.emb"));
    files::write_atomically(&input, |file| files::tables::edges(graph, b' ', file))?;
    let fill = |word: &String| {
        let word =
            word.replace("{graph}", &input.to_string_lossy()).replace("{output}", &output.to_string_lossy());
        word.replace("{seed}", &seed.to_string())
    };
    let words = command.words.iter().map(fill).collect_vec();
    let ended =
        Command::new(&words[0]).args(&words[1..]).current_dir(&command.folder).stdin(Stdio::null()).output();
    let ended = ended.with_context(|| format!("can't start `{}`", words[0]))?;
    let complaint = String::from_utf8_lossy(&ended.stderr);
    ensure!(
        ended.status.success(),
        "`{}` ended with {}: {}",
        words[0],
        ended.status,
        complaint.lines().tail(5).join("\n")
    );
    rows_for(
        graph,
        &files::embedding::read(&output).context("the command wrote no readable embedding to {output}")?,
    )
}

/// The vector of each node of `graph`, by name. Only a node without edges may lack one.
pub(super) fn rows_for(graph: &Graph, embedding: &Embedding) -> Result<Array2<f32>> {
    let (mut vectors, isolated) =
        (Array2::zeros((graph.node_count(), embedding.vectors().ncols())), graph.isolated());
    for ((node, name), mut row) in graph.nodes().zip(graph.names().iter()).zip(vectors.rows_mut()) {
        match embedding.names().find(name) {
            Some(own) => row.assign(&embedding.vectors().row(own as usize)),
            None if isolated.binary_search(&node).is_ok() => {}
            None => bail!("the embedding has no vector for the node {name:?}"),
        }
    }
    Ok(vectors)
}
