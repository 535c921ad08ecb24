//! The stage that runs a recipe's method.

use anyhow::Result;
use tne_pipeline::methods::{Method, Trained};

use super::{Code, GraphSource, Job, Pin, Step, Store};

#[derive(Debug)]
pub(crate) struct NodeVectors {
    pub graph: GraphSource,
    pub method: Box<dyn Method>,
    pub files: Files,
    pub seed: u64,
}

/// The files that a stage reads itself, and then the hash of the readers' code too.
pub(crate) type Files = Option<(Vec<Pin>, &'static str)>;

pub(crate) fn files(pins: &[Pin]) -> Files {
    (!pins.is_empty()).then(|| (pins.to_vec(), tne_io::SOURCE_HASH))
}

pub(crate) fn verify(files: &Files) -> Result<()> {
    files.iter().flat_map(|(pins, _)| pins).try_for_each(Pin::verify)
}

impl Step for NodeVectors {
    type Output = Trained;
    const KIND: &'static str = "node vectors";
    const CODE: Code = Code::Embedding;

    fn inputs(&self) -> Vec<Job> {
        self.graph.inputs()
    }

    fn memory(&self) -> u64 {
        self.graph.size().graph() + self.method.memory(self.graph.size())
    }

    fn subject(&self) -> String {
        self.graph.subject(self.method.name(), self.seed)
    }

    fn compute(&self, store: &Store) -> Result<Trained> {
        let trained = self.method.run(&*self.graph.get(store)?, self.seed)?;
        verify(&self.files)?;
        Ok(trained)
    }
}
