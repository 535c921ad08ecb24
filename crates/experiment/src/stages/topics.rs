//! The stages that find topics and give them vectors.

use std::sync::Arc;

use anyhow::Result;
use ndarray::Array2;
use tne_pipeline::steps;
use tne_topics::Topics;

use super::vectors::NodeVectors;
use super::{Code, GraphSource, Job, Outside, Stage, Step, Store};

#[derive(Debug)]
pub(crate) struct FitTopics {
    pub graph: GraphSource,
    pub fit: steps::FitTopics,
    pub outside: Outside,
    pub seed: u64,
}

impl Step for FitTopics {
    type Output = Topics;
    const KIND: &'static str = "topics";
    const CODE: Code = Code::Topics;

    fn inputs(&self) -> Vec<Job> {
        self.graph.inputs()
    }

    fn memory(&self) -> u64 {
        self.fit.memory(self.graph.size())
    }

    fn subject(&self) -> String {
        let k = self.fit.model.walk_topics().map(|k| format!(" with k {k}")).unwrap_or_default();
        self.graph.subject(&format!("{}{k}", self.fit.model.name()), self.seed)
    }

    fn compute(&self, store: &Store) -> Result<Topics> {
        let topics = self.fit.run(&*self.graph.get(store)?, self.seed)?;
        self.outside.verify()?;
        Ok(topics)
    }
}

#[derive(Debug)]
pub(crate) struct TopicVectors {
    pub topics: Arc<Stage<FitTopics>>,
    pub train: steps::TopicVectors,
    /// The method's stage, if the training reads its result.
    pub nodes: Option<Arc<Stage<NodeVectors>>>,
    pub outside: Outside,
}

impl Step for TopicVectors {
    type Output = Array2<f32>;
    const KIND: &'static str = "topic vectors";
    const CODE: Code = Code::Embedding;

    fn inputs(&self) -> Vec<Job> {
        let mut inputs = self.topics.step.graph.inputs();
        inputs.push(self.topics.clone());
        inputs.extend(self.nodes.clone().map(|stage| stage as Job));
        inputs
    }

    fn memory(&self) -> u64 {
        self.train.memory(&self.topics.step.fit, self.topics.step.graph.size())
    }

    fn subject(&self) -> String {
        self.topics.step.subject()
    }

    fn compute(&self, store: &Store) -> Result<Array2<f32>> {
        let FitTopics { graph, seed, .. } = &self.topics.step;
        let nodes = self.nodes.as_ref().map(|stage| store.get(stage)).transpose()?;
        let vectors =
            self.train.run(&*graph.get(store)?, &*store.get(&self.topics)?, nodes.as_deref(), *seed)?;
        self.outside.verify()?;
        Ok(vectors)
    }
}
