//! The tasks that score an embedding.

use serde::{Deserialize, Serialize};
use tne_evaluation::classify::Classify;
use tne_evaluation::cluster::Cluster;
use tne_evaluation::links::Operator;
use tne_evaluation::logistic::OneVsRest;
use tne_numeric::check;
use toml::Value;

use crate::Recipe;
use crate::recipe::Base;
use crate::settings::{BadSetting, Reader, Settings};

/// The names of the tasks.
pub const TASKS: [&str; 3] = ["classify", "links", "cluster"];
const LINK_SCORERS: [&str; 6] = ["hadamard", "average", "l1", "l2", "combined", "probability"];
const PARTITIONS: [&str; 2] = ["kmeans", "topics"];

/// A task with its parameters.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Task {
    /// Node classification.
    Classify(Classify),
    /// Link prediction.
    Links(Links, LinkScorer),
    /// k-means on the embedding, against the labels.
    KMeans(Cluster),
    /// The topic model's own communities, against the labels.
    Communities,
}

/// The parameters of link prediction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Links {
    /// The share of the edges that is held out.
    pub test_ratio: f64,
    /// Score on a further split of the training graph, and leave the test edges unseen.
    pub validation: bool,
    /// The classifier of pairs.
    #[serde(flatten)]
    pub classifier: OneVsRest,
}

/// How a pair of nodes gets its score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum LinkScorer {
    /// A classifier on one of the paper's operators.
    Operator(Operator),
    /// A classifier on the vectors and the graph together.
    Combined,
    /// The latent-space model's own probability.
    Probability,
}

impl Task {
    /// The operators of the task `name`, all of which run unless some are chosen.
    pub fn operators(name: &str) -> &'static [&'static str] {
        match name {
            "links" => &LINK_SCORERS,
            "cluster" => &PARTITIONS,
            _ => &[],
        }
    }

    /// The task `name` with `settings`, and every setting that has an effect on it.
    pub fn new(name: &str, settings: &Settings) -> Result<(Self, Settings), BadSetting> {
        let mut reader = Reader::new(settings.clone());
        let operator = match Self::operators(name) {
            [] => String::new(),
            all => match reader.value("operator", all[0].to_owned())? {
                operator if all.contains(&operator.as_str()) => operator,
                other => {
                    return Err(BadSetting::unknown("operator", "operator", &other, all.iter().copied()));
                }
            },
        };
        let task = match name {
            "classify" => Self::Classify(reader.fill(Classify::default())?),
            "cluster" => Self::KMeans(reader.fill(Cluster::default())?),
            "links" => {
                let scorer = match Value::from(operator.as_str()).try_into() {
                    Ok(operator) => LinkScorer::Operator(operator),
                    Err(_) if operator == "combined" => LinkScorer::Combined,
                    Err(_) => LinkScorer::Probability,
                };
                Self::Links(
                    reader.fill(Links {
                        test_ratio: 0.5,
                        validation: false,
                        classifier: OneVsRest::default(),
                    })?,
                    scorer,
                )
            }
            _ => return Err(BadSetting::unknown("task", "task", name, TASKS)),
        };
        if let Some(unknown) = settings.keys().find(|key| !reader.used.contains_key(*key)) {
            return Err(BadSetting::unknown(
                unknown,
                "setting",
                unknown,
                reader.used.keys().map(String::as_str),
            ));
        }
        match &task {
            Self::Classify(classify) => classify.check()?,
            Self::Links(links, _) => {
                check::share("test_ratio", links.test_ratio).and(links.classifier.check())?
            }
            Self::KMeans(cluster) => cluster.check()?,
            Self::Communities => {}
        }
        if operator == "topics" {
            return Ok((Self::Communities, toml::toml! { operator = "topics" }));
        }
        Ok((task, reader.used))
    }

    /// Whether the task has a meaning for `recipe`.
    pub fn suits(&self, recipe: &Recipe) -> bool {
        match self {
            Self::Communities => recipe.topics.is_some(),
            Self::Links(_, LinkScorer::Probability) => {
                matches!(recipe.base, Base::LatentSpace(_))
                    && recipe.topics.is_none()
                    && recipe.finish == Default::default()
            }
            // A ready-made file can't be made again for the inner split.
            Self::Links(_, LinkScorer::Combined) => !recipe.base.is_ready_made(),
            _ => true,
        }
    }

    /// The same task on held-back training data, unless it has none or is already scored on it.
    pub fn validation(&self) -> Option<Self> {
        match self {
            Self::Classify(classify) => {
                Some(Self::Classify(Classify { validation: true, ..classify.clone() }))
            }
            Self::Links(links, scorer) => {
                Some(Self::Links(Links { validation: true, ..links.clone() }, *scorer))
            }
            Self::KMeans(_) | Self::Communities => None,
        }
        .filter(|validation| validation != self)
    }
}
