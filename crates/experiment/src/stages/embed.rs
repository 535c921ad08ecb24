//! The stages of one embedding. The last puts it together once, for all the scores that read it.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ndarray::Array2;
use tne_pipeline::steps::Assemble;
use tne_pipeline::{Embedding, Recipe};

use super::topics::{FitTopics, TopicVectors};
use super::vectors::NodeVectors;
use super::{Code, GraphSource, Job, Outside, Stage, Step, Store, in_order};

/// A recipe applied to a graph with a seed.
#[derive(Debug, Clone)]
pub(crate) struct Embed {
    nodes: Arc<Stage<NodeVectors>>,
    /// Unless the method's vectors are the result as they are.
    assembled: Option<Arc<Stage<Assembled>>>,
    pub dim: usize,
}

#[derive(Debug)]
struct Assembled {
    nodes: Arc<Stage<NodeVectors>>,
    levels: Vec<Arc<Stage<TopicVectors>>>,
    assemble: Assemble,
    memory: u64,
}

impl Embed {
    pub fn new(graph: GraphSource, recipe: &Recipe, outside: &Outside, seed: u64) -> Self {
        let method = recipe.method.clone();
        // Topics read the method's files only if those are walks.
        let of_walks = if method.skip_gram().is_some() { outside.clone() } else { Outside::default() };
        let nodes = Stage::new(NodeVectors { graph: graph.clone(), method, outside: outside.clone(), seed });
        let mut levels = Vec::new();
        for (fit, train) in recipe.topic_steps() {
            let topics = Stage::new(FitTopics { graph: graph.clone(), fit, outside: of_walks.clone(), seed });
            let nodes = train.reads_nodes().then(|| nodes.clone());
            levels.push(Stage::new(TopicVectors { topics, train, nodes, outside: of_walks.clone() }));
        }
        let memory = recipe.assembly_memory(graph.size());
        let assembled = |assemble| Stage::new(Assembled { nodes: nodes.clone(), levels, assemble, memory });
        Self { assembled: recipe.assembly().map(assembled), nodes, dim: recipe.dim() }
    }

    pub fn graph(&self) -> &GraphSource {
        &self.nodes.step.graph
    }

    /// The stage whose output is the vectors.
    pub fn job(&self) -> Job {
        self.assembled.clone().map_or(self.nodes.clone(), |stage| stage as Job)
    }

    /// All its stages, without those of its graph.
    pub fn stages(&self) -> Vec<Job> {
        let of_graph = in_order(self.graph().inputs(), &|_| false);
        in_order([self.job()], &|job| of_graph.iter().any(|other| other.key() == job.key()))
    }

    /// The stage of the coarsest topics, if there are any.
    pub fn topics(&self) -> Option<&Arc<Stage<FitTopics>>> {
        Some(&self.assembled.as_ref()?.step.levels.first()?.step.topics)
    }

    pub fn subject(&self) -> String {
        self.assembled.as_ref().map_or_else(|| self.nodes.step.subject(), |stage| stage.step.subject())
    }

    pub fn embedding(&self, store: &Store) -> Result<Embedding> {
        let vectors = match &self.assembled {
            Some(stage) => Arc::unwrap_or_clone(store.get(stage)?),
            None => Arc::unwrap_or_clone(store.get(&self.nodes)?).vectors,
        };
        Ok(Embedding::new(self.graph().get(store)?.names().clone(), vectors)?)
    }
}

impl Step for Assembled {
    type Output = Array2<f32>;
    const KIND: &'static str = "embedding";
    const CODE: Code = Code::Embedding;

    fn inputs(&self) -> Vec<Job> {
        let mut inputs = self.nodes.step.graph.inputs();
        inputs.push(self.nodes.clone());
        inputs.extend(self.levels.iter().flat_map(|level| [level.step.topics.clone() as Job, level.clone()]));
        inputs
    }

    fn memory(&self) -> u64 {
        self.memory
    }

    fn subject(&self) -> String {
        let method = &self.nodes.step.outside.name.0;
        self.levels
            .first()
            .map_or(self.nodes.step.subject(), |level| format!("{method} + {}", level.step.subject()))
    }

    fn compute(&self, store: &Store) -> Result<Array2<f32>> {
        let NodeVectors { graph, seed, .. } = &self.nodes.step;
        let level = |level: &Arc<Stage<TopicVectors>>| {
            anyhow::Ok((store.get(&level.step.topics)?, store.get(level)?))
        };
        let levels: Vec<_> = self.levels.iter().map(level).try_collect()?;
        Ok(self.assemble.run(&*graph.get(store)?, store.get(&self.nodes)?.vectors.view(), &levels, *seed)?)
    }
}
