use std::fs::File;
use std::path::{Path, PathBuf};

use ndarray::Array2;
use tne_context::{Error, Result};
use tne_embedding::Embedding;
use tne_graph::Graph;

use super::{Method, Origin, Trained, Uses};
use crate::settings::{Form, Settable};

/// The guess at the size of vectors that come from outside.
pub const USUAL_DIM: usize = 128;

/// An embedding that someone else made.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReadyMade {
    /// Its file.
    pub embedding: PathBuf,
    /// The checksum of the link split that it was made for, if any.
    pub split: String,
}

/// Requires the setting `name` to be a file that can be read.
pub(super) fn require_file(name: &str, path: &Path) -> Result<()> {
    if path.as_os_str().is_empty() {
        return Err(Error::setting("method", format!("this method needs the setting `{name}`")));
    }
    File::open(path)
        .map(drop)
        .map_err(|cause| Error::setting(name, format!("can't read {}: {cause}", path.display())))
}

/// The vector of each node of `graph`, by name. Only a node without edges may lack one.
pub(super) fn rows_for(graph: &Graph, embedding: &Embedding) -> Result<Array2<f32>> {
    let mut vectors = Array2::zeros((graph.node_count(), embedding.vectors().ncols()));
    let isolated = graph.isolated();
    for ((node, name), mut row) in graph.nodes().zip(graph.names().iter()).zip(vectors.rows_mut()) {
        // An exported split spells its names as its CSV files do.
        match embedding.names().find(name).or_else(|| embedding.names().find(&tne_io::formula::guard(name))) {
            Some(own) => row.assign(&embedding.vectors().row(own as usize)),
            None if isolated.binary_search(&node).is_ok() => {}
            None => {
                return Err(Error::unsuitable(format!("the embedding has no vector for the node {name:?}")));
            }
        }
    }
    Ok(vectors)
}

impl Settable for ReadyMade {
    fn settings(&mut self, form: &mut Form) {
        form.field("embedding", &mut self.embedding, "The embedding's file");
        form.field(
            "split",
            &mut self.split,
            "For link prediction, the checksum of the split that it was made from",
        );
    }

    fn validate(&self) -> Result<()> {
        require_file("embedding", &self.embedding)
    }
}

impl Method for ReadyMade {
    fn name(&self) -> &'static str {
        "file"
    }

    fn about(&self) -> &'static str {
        "An embedding that was made elsewhere"
    }

    fn implied_by(&self) -> &'static [&'static str] {
        &["embedding"]
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: true }
    }

    fn dim(&self) -> usize {
        USUAL_DIM
    }

    fn run(&self, graph: &Graph, _seed: u64) -> Result<Trained> {
        Ok(rows_for(graph, &tne_io::read::embedding(&self.embedding)?)?.into())
    }

    fn origin(&self) -> Origin {
        Origin::ReadyMade { file: self.embedding.clone(), split: Some(self.split.clone()) }
    }
}
