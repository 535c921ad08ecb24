//! The stages that find topics and train their vectors.

use std::sync::Arc;

use anyhow::{Context, Result};
use ndarray::Array2;
use serde::Serialize;
use tne_embedding::SkipGram;
use tne_numeric::{Rows, Seed};
use tne_topics::{TopicModel, Topics};

use super::vectors::NodeVectors;
use super::{GraphSource, Job, Stage, Step, Store};
use crate::recipe::WalkSource;

/// Fits a topic model.
#[derive(Serialize)]
pub struct FitTopics {
    pub graph: GraphSource,
    /// Only for the models that read walks, so that samplers share the others' communities.
    pub walks: Option<WalkSource>,
    pub model: TopicModel,
    pub shuffle: bool,
    pub seed: u64,
    #[serde(skip)]
    pub name: String,
}

impl Step for FitTopics {
    type Output = Topics;
    const KIND: &'static str = "topics";
    const CRATES: usize = 5;

    fn inputs(&self) -> Vec<Job> {
        self.graph.inputs()
    }

    fn memory(&self) -> u64 {
        let tables = self.model.walk_topics().map_or(0, |k| 4 * self.graph.table_bytes(k));
        self.graph.bytes()
            + tables
            + self
                .walks
                .as_ref()
                .map_or(0, |walks| walks.bytes(&self.graph) + 5 * walks.positions(&self.graph))
    }

    fn subject(&self) -> String {
        self.graph.subject(&self.name, self.seed)
    }

    fn compute(&self, store: &Store) -> Result<Topics> {
        let (graph, seed) = (self.graph.get(store)?, Seed::new(self.seed));
        let corpus = self.walks.as_ref().map(|walks| walks.corpus(&graph, self.seed)).transpose()?;
        let topics = self.model.fit(&graph, corpus.as_ref(), seed)?;
        Ok(if self.shuffle { topics.shuffled(seed.derive("shuffled topics")) } else { topics })
    }
}

/// Trains a vector for each topic.
#[derive(Serialize)]
pub struct TopicVectors {
    pub topics: Arc<Stage<FitTopics>>,
    pub walks: WalkSource,
    /// The node model whose contexts it starts from, if they are shared.
    pub contexts: Option<Arc<Stage<NodeVectors>>>,
    pub training: SkipGram,
}

impl Step for TopicVectors {
    type Output = Array2<f32>;
    const KIND: &'static str = "topic vectors";
    const CRATES: usize = 6;

    fn inputs(&self) -> Vec<Job> {
        let mut inputs = self.topics.step.graph.inputs();
        inputs.push(self.topics.clone());
        inputs.extend(self.contexts.clone().map(|stage| stage as Job));
        inputs
    }

    fn memory(&self) -> u64 {
        let (topics, graph) = (&self.topics.step, &self.topics.step.graph);
        let positions = topics.walks.as_ref().map_or(0, |walks| 3 * walks.positions(graph));
        graph.bytes() + self.walks.bytes(graph) + positions + 4 * graph.table_bytes(self.training.dim)
    }

    fn subject(&self) -> String {
        self.topics.step.subject()
    }

    fn compute(&self, store: &Store) -> Result<Array2<f32>> {
        let FitTopics { graph, seed, .. } = &self.topics.step;
        let contexts = match &self.contexts {
            Some(stage) => Some(Rows::from_array(
                store.get(stage)?.contexts.as_ref().context("the method has no contexts")?.view(),
            )),
            None => None,
        };
        let (graph, topics) = (graph.get(store)?, store.get(&self.topics)?);
        let model = self.training.train_topics(
            &self.walks.corpus(&graph, *seed)?,
            &topics,
            contexts,
            Seed::new(*seed),
        )?;
        Ok(model.inputs.into_array())
    }
}
