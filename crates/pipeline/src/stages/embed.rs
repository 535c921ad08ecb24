//! Puts a recipe's stages together into an embedding. That is cheap, so it is never cached.

use std::sync::Arc;

use anyhow::Result;
use ndarray::{Array2, s};
use serde::Serialize;
use tne_embedding::{Embedding, Finish, Fusion, centroids};
use tne_numeric::Seed;
use tne_topics::{Topics, community_strength};

use super::topics::{FitTopics, TopicVectors};
use super::vectors::NodeVectors;
use super::{GraphSource, Job, Stage, Store};
use crate::Recipe;
use crate::recipe::TopicContext;
use crate::settings::text;

/// A recipe applied to a graph with a seed.
#[derive(Clone, Serialize)]
pub struct Embed {
    base: Arc<Stage<NodeVectors>>,
    levels: Vec<Level>,
    finish: Finish,
}

#[derive(Clone, Serialize)]
struct Level {
    topics: Arc<Stage<FitTopics>>,
    /// Without training, a topic's vector is its centroid.
    vectors: Option<Arc<Stage<TopicVectors>>>,
    fusion: Fusion,
    weigh: bool,
}

impl Recipe {
    /// The stages that embed `graph`.
    pub fn stages(&self, graph: GraphSource, seed: u64) -> Embed {
        let method = text(&self.settings["method"]);
        let base = Stage::new(NodeVectors {
            graph: graph.clone(),
            base: self.base.clone(),
            seed,
            name: method.clone(),
        });
        let mut levels = Vec::new();
        for (recipe, model) in
            self.topics.iter().flat_map(|recipe| recipe.levels.iter().map(move |model| (recipe, model)))
        {
            let walks = recipe.walks.clone().filter(|_| model.walk_topics().is_some());
            let k = model.walk_topics().map(|k| format!(" with k {k}")).unwrap_or_default();
            let name = format!("{}{k} for {method}", text(&self.settings["topics"]));
            let topics = Stage::new(FitTopics {
                graph: graph.clone(),
                walks,
                model: model.clone(),
                shuffle: recipe.shuffle,
                seed,
                name,
            });
            let vectors = recipe.walks.clone().zip(recipe.training.clone()).map(|(walks, training)| {
                let contexts = (recipe.context == TopicContext::Shared).then(|| base.clone());
                Stage::new(TopicVectors { topics: topics.clone(), walks, contexts, training })
            });
            levels.push(Level { topics, vectors, fusion: recipe.fusion, weigh: recipe.weigh });
        }
        Embed { base, levels, finish: self.finish.clone() }
    }
}

impl Embed {
    /// The graph that is embedded.
    pub fn graph(&self) -> &GraphSource {
        &self.base.step.graph
    }

    /// The stages whose outputs make the embedding.
    pub fn jobs(&self) -> Vec<Job> {
        let mut jobs = self.graph().inputs();
        jobs.push(self.base.clone());
        for level in &self.levels {
            jobs.push(level.topics.clone());
            jobs.extend(level.vectors.clone().map(|stage| stage as Job));
        }
        jobs
    }

    /// The stage of the coarsest topics, if there are any.
    pub fn topics_job(&self) -> Option<Job> {
        self.levels.first().map(|level| level.topics.clone() as Job)
    }

    /// The coarsest topics, if there are any.
    pub fn topics(&self, store: &Store) -> Result<Option<Arc<Topics>>> {
        self.levels.first().map(|level| store.get(&level.topics)).transpose()
    }

    /// The vectors of the coarsest topics, if there are any.
    pub fn topic_vectors(&self, store: &Store) -> Result<Option<Array2<f32>>> {
        self.levels
            .first()
            .map(|level| level.topic_vectors(&store.get(&self.base)?.vectors, store))
            .transpose()
    }

    /// What the base method reports of its fit.
    pub fn fit(&self, store: &Store) -> Result<Vec<(String, f64)>> {
        Ok(store.get(&self.base)?.fit.clone())
    }

    /// The size of a vector, or a guess where only running the method tells.
    pub(super) fn dim(&self) -> usize {
        let own = self.base.step.base.dim();
        own + self
            .levels
            .first()
            .map_or(0, |level| level.vectors.as_ref().map_or(own, |stage| stage.step.training.dim))
    }

    /// An estimate of the bytes needed to put the embedding together.
    pub fn memory(&self) -> u64 {
        self.graph().bytes() + self.graph().table_bytes(self.dim() + 2 * self.base.step.base.dim())
    }

    pub(super) fn subject(&self) -> String {
        super::Step::subject(&self.base.step).replacen(
            &self.base.step.name,
            self.levels.first().map_or(&self.base.step.name, |l| &l.topics.step.name),
            1,
        )
    }

    /// The embedding.
    pub fn embedding(&self, store: &Store) -> Result<Embedding> {
        let (graph, base) = (self.graph().get(store)?, store.get(&self.base)?);
        let own = base.vectors.ncols();
        let topic_vectors = self
            .levels
            .iter()
            .map(|level| level.topic_vectors(&base.vectors, store))
            .collect::<Result<Vec<_>>>()?;
        let mut vectors =
            Array2::zeros((graph.node_count(), own + topic_vectors.first().map_or(0, Array2::ncols)));
        vectors.slice_mut(s![.., ..own]).assign(&base.vectors);
        let mut mean_weight = 0.0;
        for (level, topic_vectors) in self.levels.iter().zip(topic_vectors) {
            let topics = store.get(&level.topics)?;
            let strength = if level.weigh { community_strength(&graph, &topics.partition()) } else { 1.0 };
            let weight = strength as f32 / self.levels.len() as f32;
            level.fusion.add(&topics, topic_vectors.view(), weight, vectors.slice_mut(s![.., own..]));
            mean_weight += weight;
        }
        self.finish.apply(&graph, vectors.view_mut(), own, mean_weight, Seed::new(self.base.step.seed))?;
        Ok(Embedding::new(graph.names().clone(), vectors)?)
    }
}

impl Level {
    fn topic_vectors(&self, base: &Array2<f32>, store: &Store) -> Result<Array2<f32>> {
        Ok(match &self.vectors {
            Some(stage) => Arc::unwrap_or_clone(store.get(stage)?),
            None => centroids(&*store.get(&self.topics)?, base.view()),
        })
    }
}
