//! A recipe is everything that decides an embedding but the graph and the seed: a method, optional
//! topics, the finishing steps, and optional features.

pub mod catalogue;
mod finish;
mod parse;
mod topics;

use std::sync::Arc;

use tne_context::{Error, Result};
use tne_embedding::Features;
use tne_graph::Graph;

pub use tne_embedding::{Finish, Fusion, Propagation};
pub use topics::{NO_TOPICS, TopicContext, TopicRecipe};

use crate::methods::{Blend, Method};
use crate::settings::{Form, Settable, Settings};
use crate::topic_models::TopicModel;

/// How to embed a graph.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// The node vectors.
    pub method: Box<dyn Method>,
    /// The topic vectors that are appended to them.
    pub topics: Option<TopicRecipe>,
    /// What is done to the result.
    pub finish: Finish,
    /// The nodes' features, which are appended last.
    pub features: Option<Arc<Features>>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self::new(Blend::default())
    }
}

impl Recipe {
    /// `method` alone.
    pub fn new(method: impl Method + 'static) -> Self {
        Self { finish: Default::default(), method: Box::new(method), topics: None, features: None }
    }

    /// The same with topics from `model`.
    pub fn with_topics(self, model: impl TopicModel + 'static) -> Self {
        Self { topics: Some(TopicRecipe::new(Box::new(model))), ..self }
    }

    /// The same with these node `features`, or with none.
    pub fn with_features(self, features: impl Into<Option<Arc<Features>>>) -> Self {
        Self { features: features.into(), ..self }
    }

    /// The name of its topic model, or [`NO_TOPICS`].
    pub fn topics_name(&self) -> &'static str {
        self.topics.as_ref().map_or(NO_TOPICS, |topics| topics.model.name())
    }

    /// Every setting that has an effect on it, for records and for people.
    pub fn to_settings(&self) -> Settings {
        let mut settings = toml::toml! { method = (self.method.name()) topics = (self.topics_name()) };
        settings.extend(Form::flatten(&mut self.clone()));
        settings
    }

    /// Fails if it has features, which play no part in this `work`.
    pub(crate) fn refuse_features(&self, work: &str) -> Result<()> {
        self.features
            .as_ref()
            .map_or(Ok(()), |_| Err(Error::unsuitable(format!("features play no part in {work}"))))
    }

    /// What the recipe can't use of `graph`.
    pub fn caveats(&self, graph: &Graph) -> Vec<String> {
        let method = ("method", self.method.name(), self.method.uses());
        let topics = self.topics.iter().map(|topics| ("topics", topics.model.name(), topics.model.uses()));
        let mut caveats = Vec::new();
        for (setting, name, uses) in [method].into_iter().chain(topics) {
            if graph.is_weighted() && !uses.weights {
                caveats.push(format!("{setting} `{name}` ignores the edges' weights"));
            }
            if graph.is_directed() && !uses.direction {
                caveats.push(format!("{setting} `{name}` ignores the edges' direction"));
            }
        }
        caveats
    }
}

impl Settable for Recipe {
    fn settings(&mut self, form: &mut Form) {
        self.method.settings(form);
        if let Some(topics) = &mut self.topics {
            topics.model.settings(form);
            topics.settings_beside(&*self.method, form);
        }
        self.finish.settings(form);
    }

    fn validate(&self) -> Result<()> {
        self.method.validate()?;
        self.topics.iter().try_for_each(|topics| topics.validate_beside(&*self.method))?;
        self.finish.validate()
    }
}
