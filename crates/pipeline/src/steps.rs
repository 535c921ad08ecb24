//! The steps that follow a recipe's method. [`embed`](crate::embed) runs them in turn, and an
//! experiment caches each. A step's `Debug` form is its cache key.

use std::borrow::Borrow;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};
use tne_context::Result;
use tne_embedding::{Features, Finish, Fusion, centroids};
use tne_graph::Graph;
use tne_numeric::{Rows, Seed};
use tne_topics::{Topics, community_strength};

use crate::methods::{Trained, WalkMethod, WalkSource};
use crate::recipe::TopicContext;
use crate::topic_models::TopicModel;
use crate::{Recipe, Size};

/// Fits one level of topics.
#[derive(Debug, Clone)]
pub struct FitTopics {
    /// The model.
    pub model: Box<dyn TopicModel>,
    /// Only for the models that read walks, so that samplers share the others' communities.
    pub walks: Option<WalkSource>,
    shuffle: bool,
}

/// Gives each topic a vector.
#[derive(Debug, Clone)]
pub enum TopicVectors {
    /// Skip-gram, from the node model's contexts.
    Shared(WalkMethod),
    /// Skip-gram, with contexts of its own.
    Fresh(WalkMethod),
    /// The members' mean.
    Centroid,
}

/// Joins node and topic vectors, finishes them, and appends features.
#[derive(Debug, Clone)]
pub struct Assemble {
    fusion: Fusion,
    weigh: bool,
    finish: Finish,
    features: Option<Arc<Features>>,
}

impl Recipe {
    /// The two steps of each level of topics, from the coarsest.
    pub fn topic_steps(&self) -> Vec<(FitTopics, TopicVectors)> {
        let Some(topics) = &self.topics else { return Vec::new() };
        let skip_gram = topics.skip_gram_beside(&*self.method);
        let vectors = match topics.context_beside(&*self.method) {
            TopicContext::Shared => TopicVectors::Shared(skip_gram.clone()),
            TopicContext::Fresh => TopicVectors::Fresh(skip_gram.clone()),
            TopicContext::Centroid => TopicVectors::Centroid,
        };
        let steps = |model: Box<dyn TopicModel>| {
            let walks = model.walk_topics().map(|_| skip_gram.walks.clone());
            (FitTopics { model, walks, shuffle: topics.shuffle }, vectors.clone())
        };
        topics.model.levels().unwrap_or_else(|| vec![topics.model.clone()]).into_iter().map(steps).collect()
    }

    /// The last step, unless the method's vectors are the result as they are.
    pub fn assembly(&self) -> Option<Assemble> {
        let (fusion, weigh) =
            self.topics.as_ref().map_or((Fusion::Max, false), |topics| (topics.fusion, topics.weigh));
        let is_needed = self.topics.is_some() || self.features.is_some() || self.finish != Finish::default();
        is_needed.then(|| Assemble {
            fusion,
            weigh,
            finish: self.finish.clone(),
            features: self.features.clone(),
        })
    }

    /// The size of a vector, or a guess where only running the method tells.
    pub fn dim(&self) -> usize {
        let own = self.method.dim();
        own + self.features.as_ref().map_or(0, |features| features.dim())
            + self
                .topic_steps()
                .first()
                .map_or(0, |(_, vectors)| vectors.skip_gram().map_or(own, |s| s.training.dim))
    }

    /// An estimate of the bytes that the last step takes.
    pub fn assembly_memory(&self, size: Size) -> u64 {
        size.graph() + size.table(2 * self.dim() + self.method.dim())
    }

    /// An estimate of the peak bytes of embedding a graph of this size.
    pub fn memory(&self, size: Size) -> u64 {
        let of_topics = self.topic_steps().into_iter().map(|(fit, vectors)| {
            2 * size.table(self.method.dim()) + fit.memory(size).max(vectors.memory(&fit, size))
        });
        let of_assembly = self.assembly().map(|_| self.assembly_memory(size));
        of_topics.chain(of_assembly).fold(size.graph() + self.method.memory(size), u64::max)
    }
}

impl FitTopics {
    /// The topics of `graph`.
    pub fn run(&self, graph: &Graph, seed: u64) -> Result<Topics> {
        let walks =
            || self.walks.as_ref().expect("the model declares that it reads walks").corpus(graph, seed);
        let topics = self.model.run(graph, &walks, Seed::new(seed))?;
        Ok(if self.shuffle { topics.shuffled(Seed::new(seed).derive("shuffled topics")) } else { topics })
    }

    /// An estimate of its peak bytes.
    pub fn memory(&self, size: Size) -> u64 {
        let tables = self.model.memory(size);
        let walks = self.walks.as_ref().map_or(0, |walks| walks.memory(size) + 8 * walks.positions(size));
        size.graph() + tables + walks
    }
}

impl TopicVectors {
    /// Its walks and training, if it has any.
    pub fn skip_gram(&self) -> Option<&WalkMethod> {
        match self {
            Self::Shared(skip_gram) | Self::Fresh(skip_gram) => Some(skip_gram),
            Self::Centroid => None,
        }
    }

    /// Whether it reads the method's result.
    pub fn reads_nodes(&self) -> bool {
        !matches!(self, Self::Fresh(_))
    }

    /// A row for each topic. `nodes` is needed if it [reads them](Self::reads_nodes).
    pub fn run(
        &self,
        graph: &Graph,
        topics: &Topics,
        nodes: Option<&Trained>,
        seed: u64,
    ) -> Result<Array2<f32>> {
        let nodes = nodes.filter(|_| self.reads_nodes());
        let Some(WalkMethod { walks, training }) = self.skip_gram() else {
            return Ok(centroids(topics, nodes.expect("centroids read the node vectors").vectors.view()));
        };
        let contexts = nodes.and_then(|nodes| Some(Rows::from_array(nodes.contexts.as_ref()?.view())));
        let model = training.train_topics(&walks.corpus(graph, seed)?, topics, contexts, Seed::new(seed))?;
        Ok(model.inputs.into_array())
    }

    /// An estimate of its peak bytes, for the topics of `fit`.
    pub fn memory(&self, fit: &FitTopics, size: Size) -> u64 {
        let positions = fit.walks.as_ref().map_or(0, |walks| 3 * walks.positions(size));
        let training =
            self.skip_gram().map_or(0, |own| own.walks.memory(size) + 4 * size.table(own.training.dim));
        size.graph() + positions + training
    }
}

impl Assemble {
    /// The finished vectors, from the method's and each level's topics and their vectors.
    pub fn run(
        &self,
        graph: &Graph,
        nodes: ArrayView2<f32>,
        levels: &[(impl Borrow<Topics>, impl Borrow<Array2<f32>>)],
        seed: u64,
    ) -> Result<Array2<f32>> {
        let own = nodes.ncols();
        let appended = levels.first().map_or(0, |(_, vectors)| vectors.borrow().ncols());
        let mut vectors = Array2::zeros((nodes.nrows(), own + appended));
        vectors.slice_mut(s![.., ..own]).assign(&nodes);
        let mut mean_weight = 0.0;
        for (topics, topic_vectors) in levels {
            let topics = topics.borrow();
            let strength = if self.weigh { community_strength(graph, &topics.partition()) } else { 1.0 };
            let weight = strength as f32 / levels.len() as f32;
            self.fusion.add(topics, topic_vectors.borrow().view(), weight, vectors.slice_mut(s![.., own..]));
            mean_weight += weight;
        }
        self.finish.apply(graph, vectors.view_mut(), own, mean_weight, Seed::new(seed))?;
        match &self.features {
            Some(features) => features.append(graph, vectors.view(), Seed::new(seed)),
            None => Ok(vectors),
        }
    }
}
