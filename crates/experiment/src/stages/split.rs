//! The stage that holds out edges.

use std::sync::Arc;

use anyhow::Result;
use tne_numeric::Seed;
use tne_pipeline::Split;
use tne_pipeline::task::Links;

use super::{Code, GraphSource, Job, Stage, Step, Store};

#[derive(Debug)]
pub(crate) struct MakeSplit {
    pub graph: GraphSource,
    /// An inner split has no task.
    task: Option<Links>,
    seed: u64,
}

impl MakeSplit {
    /// The split that `links` scores on, whatever its classifier.
    pub fn of(graph: GraphSource, links: &Links, seed: u64) -> Arc<Stage<Self>> {
        let task = Links { classifier: Default::default(), ..links.clone() };
        Stage::new(Self { graph, task: Some(task), seed })
    }

    /// The split that the combined classifier learns on.
    pub fn inner(graph: GraphSource, seed: u64) -> Arc<Stage<Self>> {
        Stage::new(Self { graph, task: None, seed })
    }
}

impl Step for MakeSplit {
    type Output = Split;
    const KIND: &'static str = "split";
    const CODE: Code = Code::Evaluation;

    fn inputs(&self) -> Vec<Job> {
        self.graph.inputs()
    }

    fn memory(&self) -> u64 {
        3 * self.graph.size().graph()
    }

    fn subject(&self) -> String {
        let what =
            self.task.as_ref().map_or("inner".into(), |task| format!("test_ratio {}", task.test_ratio));
        self.graph.subject(&what, self.seed)
    }

    fn compute(&self, store: &Store) -> Result<Split> {
        let graph = self.graph.get(store)?;
        Ok(match &self.task {
            Some(task) => task.split(&graph, self.seed)?,
            None => Split::inner(&graph, Seed::new(self.seed))?,
        })
    }
}
