//! The topic half of a recipe.

use strum::{IntoStaticStr, VariantArray};
use tne_context::{Error, Result};
use tne_embedding::{Fusion, SkipGram};
use tne_numeric::{Auto, check};

use crate::methods::{Method, WalkMethod};
use crate::settings::{Choice, Form, Settable};
use crate::topic_models::TopicModel;

/// The value of the setting `topics` for a recipe without any.
pub const NO_TOPICS: &str = "none";

/// Where topic vectors come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TopicContext {
    /// Skip-gram, starting from the node model's context matrix.
    Shared,
    /// Skip-gram, with a context matrix of its own.
    Fresh,
    /// The mean of the members' node vectors.
    Centroid,
}

impl Choice for TopicContext {}

/// How topics are found and become a vector for each node.
#[derive(Debug, Clone)]
pub struct TopicRecipe {
    /// The model.
    pub model: Box<dyn TopicModel>,
    /// Where topic vectors come from. Automatically, shared with a skip-gram method, and else fresh.
    pub context: Auto<TopicContext>,
    /// The size of a trained topic vector. Automatically, that of a node vector.
    pub dim: Auto<usize>,
    /// Which topic vector a node gets.
    pub fusion: Fusion,
    /// Whether each level weighs as much as its communities are real.
    pub weigh: bool,
    /// Whether topics are dealt to the nodes at random, as a control.
    pub shuffle: bool,
    /// The walks and training beside a method that has none of its own.
    pub fallback: WalkMethod,
}

impl TopicRecipe {
    /// The paper's use of `model`.
    pub fn new(model: Box<dyn TopicModel>) -> Self {
        Self {
            model,
            context: Auto::Automatic,
            dim: Auto::Automatic,
            fusion: Fusion::Max,
            weigh: false,
            shuffle: false,
            fallback: WalkMethod::default(),
        }
    }

    pub(crate) fn context_beside(&self, method: &dyn Method) -> TopicContext {
        self.context.or(if method.skip_gram().is_some() { TopicContext::Shared } else { TopicContext::Fresh })
    }

    /// The walks, and the training of topic vectors.
    pub(crate) fn skip_gram_beside(&self, method: &dyn Method) -> WalkMethod {
        let WalkMethod { walks, training } = method.skip_gram().unwrap_or(&self.fallback).clone();
        WalkMethod { walks, training: SkipGram { dim: self.dim.or(method.dim()), ..training } }
    }

    /// Its settings, apart from the model's.
    pub(super) fn settings_beside(&mut self, method: &dyn Method, form: &mut Form) {
        let mut context = self.context_beside(method);
        form.field("topic_context", &mut context, "Topic vectors start from the node model's contexts (`shared`), get their own (`fresh`, the default for methods without any), or are the members' mean (`centroid`)");
        if context != self.context_beside(method) {
            self.context = context.into();
        }
        let trained = context != TopicContext::Centroid;
        form.when(trained, |form| {
            form.field(
                "topic_dim",
                &mut self.dim,
                "The size of a topic vector. With 0, the same as `dim`; another size needs `fresh`",
            );
        });
        if method.skip_gram().is_none() {
            form.when(trained, |form| self.fallback.descent_settings(form));
            form.when(trained || self.model.walk_topics().is_some(), |form| {
                self.fallback.walks.settings(form)
            });
        }
        form.field("fusion", &mut self.fusion, "A node gets the vector of the topic with the highest P(v|k), the lowest, or the mean weighted by it");
        form.field(
            "weigh_topics",
            &mut self.weigh,
            "Weigh each level by its community strength, the square of its modularity",
        );
        form.field("shuffle_topics", &mut self.shuffle, "A control: deal the topics to the nodes at random");
    }

    pub(super) fn validate_beside(&self, method: &dyn Method) -> Result<()> {
        self.model.validate()?;
        self.dim.check("topic_dim", 1..=check::MAX_DIM)?;
        self.fallback.validate()?;
        if self.context_beside(method) != TopicContext::Shared {
            return Ok(());
        }
        if method.skip_gram().is_none() {
            let problem = "only a skip-gram method has a context to share; use `fresh` or `centroid`";
            return Err(Error::setting("topic_context", problem));
        }
        if self.dim.or(method.dim()) != method.dim() {
            let problem = "a `topic_dim` other than `dim` needs `topic_context` to be `fresh`";
            return Err(Error::setting("topic_dim", problem));
        }
        Ok(())
    }
}
