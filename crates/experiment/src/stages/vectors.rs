//! The stage that runs a recipe's method.

use anyhow::Result;
use tne_pipeline::methods::{Method, Trained};

use super::{Code, GraphSource, Job, Outside, Step, Store};

#[derive(Debug)]
pub(crate) struct NodeVectors {
    pub graph: GraphSource,
    pub method: Box<dyn Method>,
    pub outside: Outside,
    pub seed: u64,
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
        self.graph.subject(&self.outside.name.0, self.seed)
    }

    fn compute(&self, store: &Store) -> Result<Trained> {
        let trained = self.method.run(&*self.graph.get(store)?, self.seed)?;
        self.outside.verify()?;
        Ok(trained)
    }
}
