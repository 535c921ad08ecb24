//! The stage that runs a base method.

use anyhow::Result;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tne_numeric::Seed;

use super::{GraphSource, Job, Step, Store, external};
use crate::files::{self, PinnedFile};
use crate::recipe::Base;

/// Runs a base method.
#[derive(Serialize)]
pub struct NodeVectors {
    pub graph: GraphSource,
    pub base: Base,
    pub seed: u64,
    #[serde(skip)]
    pub name: String,
}

/// What a base method returns.
#[derive(Serialize, Deserialize)]
pub struct Trained {
    pub vectors: Array2<f32>,
    /// Skip-gram's context matrix.
    pub contexts: Option<Array2<f32>>,
    /// What a likelihood model reports of its fit.
    pub fit: Vec<(String, f64)>,
}

impl Step for NodeVectors {
    type Output = Trained;
    const KIND: &'static str = "node vectors";
    const CRATES: usize = 6;

    fn inputs(&self) -> Vec<Job> {
        self.graph.inputs()
    }

    fn memory(&self) -> u64 {
        let table = self.graph.table_bytes(self.base.dim());
        self.graph.bytes()
            + match &self.base {
                Base::SkipGram(walks, _) => 4 * table + walks.bytes(&self.graph),
                Base::NetMf(_) => {
                    3 * table + (16 * self.graph.dataset().graph.node_count().pow(2).min(64_000_000)) as u64
                }
                _ => 6 * table,
            }
    }

    fn subject(&self) -> String {
        self.graph.subject(&self.name, self.seed)
    }

    fn compute(&self, store: &Store) -> Result<Trained> {
        let (graph, seed) = (self.graph.get(store)?, Seed::new(self.seed));
        let (mut contexts, mut fit) = (None, Vec::new());
        let vectors = match &self.base {
            Base::SkipGram(walks, method) => {
                let model = method.train(&walks.corpus(&graph, self.seed)?, seed)?;
                contexts = Some(model.contexts.into_array());
                model.inputs.into_array()
            }
            Base::LatentSpace(method) => {
                let fitted = method.fit(&graph, seed)?;
                fit = vec![
                    ("log-likelihood".into(), fitted.log_likelihood),
                    ("alpha".into(), fitted.alpha.into()),
                ];
                fitted.positions
            }
            Base::Spectral(method) => method.embed(&graph, seed)?,
            Base::Rolx(method) => method.embed(&graph, seed)?,
            Base::NetMf(method) => method.embed(&graph, seed)?,
            Base::File(file, _) => external::rows_for(&graph, &files::embedding::read(&file.path)?)?,
            Base::Command(command) => external::run(command, &graph, self.seed)?,
        };
        self.base.files().iter().try_for_each(PinnedFile::verify)?;
        Ok(Trained { vectors, contexts, fit })
    }
}
