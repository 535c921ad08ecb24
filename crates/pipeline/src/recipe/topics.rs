//! The topic half of a recipe.

use serde::{Deserialize, Serialize};
use tne_embedding::{Fusion, SkipGram};
use tne_numeric::check;
use tne_topics::{Louvain, TopicModel};

use super::{Base, WalkSource};
use crate::settings::{BadSetting, Reader};

/// The values of `topics`.
pub const TOPIC_MODELS: [&str; 5] = ["none", "lda", "hmm", "bigclam", "louvain"];

/// How much finer each level of a hierarchy is than the one before.
const RESOLUTION_STEP: f64 = 4.0;

/// Where topic vectors come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TopicContext {
    /// Skip-gram, starting from the node model's context matrix.
    Shared,
    /// Skip-gram, with a context matrix of its own.
    Fresh,
    /// The mean of the members' node vectors.
    Centroid,
}

/// How topics are found and become a vector for each node.
#[derive(Debug, Clone, PartialEq)]
pub struct TopicRecipe {
    /// The model of each level, from the coarsest. The levels' vectors are averaged.
    pub levels: Vec<TopicModel>,
    /// The walks, if the model or the training needs any.
    pub walks: Option<WalkSource>,
    /// Where topic vectors come from.
    pub context: TopicContext,
    /// How they are trained, unless they are centroids.
    pub training: Option<SkipGram>,
    /// Which of them a node gets.
    pub fusion: Fusion,
    /// Whether each level weighs as much as its communities are real.
    pub weigh: bool,
    /// Whether topics are dealt to the nodes at random, as a control.
    pub shuffle: bool,
}

impl TopicRecipe {
    pub(super) fn read(base: &Base, reader: &mut Reader) -> Result<Option<Self>, BadSetting> {
        let levels = match reader.value("topics", "none".to_owned())?.as_str() {
            "none" => return Ok(None),
            "lda" => vec![TopicModel::Lda(reader.fill(Default::default())?)],
            "hmm" => vec![TopicModel::Hmm(reader.fill(Default::default())?)],
            "bigclam" => vec![TopicModel::BigClam(reader.fill(Default::default())?)],
            "louvain" => {
                let (Louvain { resolution }, levels) =
                    (reader.fill(Louvain::default())?, reader.value("levels", 1usize)?);
                check::within("levels", levels, 1..=8)?;
                let level = |level| Louvain { resolution: resolution * RESOLUTION_STEP.powi(level as i32) };
                (0..levels).map(level).map(TopicModel::Louvain).collect()
            }
            other => return Err(BadSetting::unknown("topics", "topic model", other, TOPIC_MODELS)),
        };
        levels.iter().try_for_each(TopicModel::check)?;

        let own = if let Base::SkipGram(walks, training) = base { Some((walks, training)) } else { None };
        let context = reader
            .value("topic_context", if own.is_some() { TopicContext::Shared } else { TopicContext::Fresh })?;
        let mut training = match (context, own) {
            (TopicContext::Centroid, _) => None,
            (_, Some((_, training))) => Some(training.clone()),
            (TopicContext::Fresh, None) => {
                // Here `dim` and `window` belong to the base method.
                Some(
                    reader
                        .fill_but(SkipGram { dim: base.dim(), ..SkipGram::default() }, &["dim", "window"])?,
                )
            }
            (TopicContext::Shared, None) => {
                return Err(BadSetting::new(
                    "topic_context",
                    "only a skip-gram method has a context to share; use `fresh` or `centroid`",
                ));
            }
        };
        if let Some(training) = &mut training {
            if let dim @ 1.. = reader.value("topic_dim", 0)? {
                training.dim = dim;
            }
            check::dim("topic_dim", training.dim).and(training.check())?;
            if context == TopicContext::Shared && training.dim != base.dim() {
                return Err(BadSetting::new(
                    "topic_dim",
                    "a `topic_dim` other than `dim` needs `topic_context` to be `fresh`",
                ));
            }
        }
        let walks = match own {
            Some((walks, _)) => Some(walks.clone()),
            None if training.is_some() || levels[0].walk_topics().is_some() => {
                Some(WalkSource::read("deepwalk", reader)?)
            }
            None => None,
        };
        let fusion = reader.value("fusion", Fusion::Max)?;
        let (weigh, shuffle) = (reader.value("weigh_topics", false)?, reader.value("shuffle_topics", false)?);
        Ok(Some(Self { levels, walks, context, training, fusion, weigh, shuffle }))
    }

    /// Whether the model uses weights, and direction.
    pub(super) fn uses(&self) -> (bool, bool) {
        match self.levels[0] {
            TopicModel::Lda(_) | TopicModel::Hmm(_) => (true, true),
            TopicModel::Louvain(_) => (true, false),
            TopicModel::BigClam(_) => (false, false),
        }
    }
}
