//! The stage that holds out edges.

use std::sync::Arc;

use anyhow::Result;
use tne_numeric::Seed;
use tne_pipeline::Split;
use tne_pipeline::task::Links;

use super::{Code, Data, GraphSource, Job, Stage, Step, Store};

#[derive(Debug)]
pub(crate) struct MakeSplit {
    pub graph: GraphSource,
    purpose: Purpose,
    seed: u64,
}

#[derive(Debug)]
enum Purpose {
    Test {
        task: Links,
        #[expect(dead_code, reason = "it is part of the key")]
        held_out_hash: String,
    },
    Inner(usize),
}

impl MakeSplit {
    /// The split that `links` scores on, whatever its classifier and measures.
    pub fn of(data: &Arc<Data>, links: &Links, seed: u64) -> Arc<Stage<Self>> {
        let task = Links { classifier: Default::default(), ranking: false, ..links.clone() };
        let purpose = Purpose::Test { task, held_out_hash: data.held_out_hash.clone() };
        Stage::new(Self { graph: GraphSource::Whole(data.clone()), purpose, seed })
    }

    /// One of the splits that the combined scorer learns on.
    pub fn inner(graph: GraphSource, index: usize, seed: u64) -> Arc<Stage<Self>> {
        Stage::new(Self { graph, purpose: Purpose::Inner(index), seed })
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
        let what = match &self.purpose {
            Purpose::Test { task, .. } => format!("test_ratio {}", task.test_ratio),
            Purpose::Inner(index) => format!("inner {}", index + 1),
        };
        self.graph.subject(&what, self.seed)
    }

    fn compute(&self, store: &Store) -> Result<Split> {
        let graph = self.graph.get(store)?;
        Ok(match &self.purpose {
            Purpose::Test { task, .. } => task.split(&graph, self.graph.data().held_out(), self.seed)?,
            Purpose::Inner(index) => Split::inner(&graph, *index, Seed::new(self.seed))?,
        })
    }
}
