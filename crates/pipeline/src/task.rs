//! The tasks that score an embedding, and their settings.

use std::sync::Arc;

use strum::{IntoStaticStr, VariantArray};
use tne_context::{Error, Result};
use tne_numeric::check;

pub use tne_evaluation::classify::{Classify, NodeSplit, Part, Protocol};
pub use tne_evaluation::cluster::Cluster;
pub use tne_evaluation::logistic::{OneVsRest, Solver};

use crate::Recipe;
use crate::settings::{Choice, Form, Settable, Settings};

/// The kinds of task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TaskKind {
    /// Node classification.
    Classify,
    /// Link prediction.
    Links,
    /// Clustering.
    Cluster,
}

/// A task with its parameters.
#[derive(Debug, Clone, PartialEq)]
pub enum Task {
    /// Node classification.
    Classify(Classify),
    /// Link prediction.
    Links(Links, LinkScorer),
    /// A partition of the nodes, against the labels.
    Cluster(Cluster, Partition),
}

/// The parameters of link prediction.
#[derive(Debug, Clone, PartialEq)]
pub struct Links {
    /// The share of the edges that is held out.
    pub test_ratio: f64,
    /// Score on a further split of the training graph, and leave the test edges unseen.
    pub validation: bool,
    /// Also measure how high the test edges rank among all non-edges.
    pub ranking: bool,
    /// The classifier of pairs.
    pub classifier: OneVsRest,
}

impl Default for Links {
    fn default() -> Self {
        Self { test_ratio: 0.5, validation: false, ranking: false, classifier: OneVsRest::default() }
    }
}

/// How a pair of nodes gets its score from an embedding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum LinkScorer {
    /// A classifier on u * v.
    Hadamard,
    /// A classifier on (u + v) / 2.
    Average,
    /// A classifier on |u - v|.
    L1,
    /// A classifier on (u - v)^2.
    L2,
    /// A classifier on the vectors and the graph together.
    Combined,
    /// The latent-space model's own probability.
    Probability,
    /// The cosine of the two vectors.
    Cosine,
}

/// A score of a pair that needs no embedding, which every embedding is shown beside.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Baseline {
    /// The product of the degrees.
    DegreeProduct,
    /// Shared neighbours, each over its degree.
    ResourceAllocation,
    /// Paths of three steps.
    ThreeSteps,
    /// The combined scorer without any vectors.
    GraphOnly,
}

/// Where a partition comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Partition {
    /// k-means on the embedding.
    Kmeans,
    /// The topic model's own communities.
    Topics,
}

impl Choice for TaskKind {}
impl Choice for LinkScorer {}
impl Choice for Partition {}
impl Choice for Baseline {}

impl LinkScorer {
    /// Whether it has a meaning for `recipe` in `task`.
    pub fn suits(self, recipe: &Recipe, task: &Links) -> bool {
        match self {
            Self::Cosine => task.ranking,
            Self::Hadamard | Self::Average | Self::L1 | Self::L2 => true,
            // A ready-made file can't be made again for the inner split.
            Self::Combined => !recipe.method.origin().is_ready_made(),
            Self::Probability => recipe.method.models_edges() && recipe.assembly().is_none(),
        }
    }
}

impl Task {
    /// The task of this kind, with its defaults.
    pub fn new(kind: TaskKind) -> Self {
        match kind {
            TaskKind::Classify => Self::Classify(Classify::default()),
            TaskKind::Links => Self::Links(Links::default(), LinkScorer::Hadamard),
            TaskKind::Cluster => Self::Cluster(Cluster::default(), Partition::Kmeans),
        }
    }

    /// The task of this kind that `settings` describe.
    pub fn from_settings(kind: TaskKind, settings: &Settings) -> Result<Self> {
        from_settings(Self::new(kind), settings)
    }

    /// Its kind.
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Classify(_) => TaskKind::Classify,
            Self::Links(..) => TaskKind::Links,
            Self::Cluster(..) => TaskKind::Cluster,
        }
    }

    /// Every setting that has an effect on it.
    pub fn to_settings(&self) -> Settings {
        Form::flatten(&mut self.clone())
    }

    /// Whether the task has a meaning for `recipe`.
    pub fn suits(&self, recipe: &Recipe) -> bool {
        match self {
            Self::Classify(_) | Self::Cluster(_, Partition::Kmeans) => true,
            Self::Cluster(_, Partition::Topics) => recipe.topics.is_some(),
            Self::Links(links, scorer) => scorer.suits(recipe, links),
        }
    }

    /// The same task on held-back training data, unless it has none or is already scored on it.
    pub fn validation(&self) -> Option<Self> {
        let validation = match self.clone() {
            Self::Classify(classify) => Self::Classify(Classify { validation: true, ..classify }),
            Self::Links(links, scorer) => Self::Links(Links { validation: true, ..links }, scorer),
            Self::Cluster(..) => return None,
        };
        Some(validation).filter(|validation| validation != self)
    }
}

/// A task's `defaults`, changed by `settings`, all of which must be its own.
pub fn from_settings<T: Settable>(mut defaults: T, settings: &Settings) -> Result<T> {
    let known: Vec<&str> = Form::fields(&mut defaults).iter().map(|field| field.name).collect();
    if let Some(unknown) = settings.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(Error::unknown(unknown, "setting", unknown, known));
    }
    Form::fill(&mut defaults, settings)?;
    Ok(defaults)
}

/// Classification with every metric, as one call asks for it: by `given` settings, or on the user's `splits`.
pub fn classify_from(given: &Settings, splits: Arc<[NodeSplit]>) -> Result<Classify> {
    let deciding = match splits.is_empty() {
        true => &["train_ratio", "train_per_class"][..],
        false => &["split", "train_ratio", "train_per_class", "repeats"],
    };
    let mut named = deciding.iter().filter(|&&name| name == "split" || given.contains_key(name));
    if let (Some(&first), Some(second)) = (named.next(), named.next()) {
        return Err(Error::setting(
            second,
            format!("`{first}` and `{second}` both decide the splits; give one"),
        ));
    }
    let defaults = Classify { metrics: Classify::METRICS.into(), ..Classify::default() };
    Ok(from_settings(defaults, given)?.on_splits(splits))
}

impl Settable for Task {
    fn settings(&mut self, form: &mut Form) {
        match self {
            Self::Classify(classify) => classify.settings(form),
            Self::Links(links, scorer) => {
                form.field(
                    "operator",
                    scorer,
                    "How a pair gets its score. A spec runs all that suit the method",
                );
                links.settings(form);
            }
            Self::Cluster(cluster, partition) => {
                form.field(
                    "operator",
                    partition,
                    "k-means on the embedding, or the topic model's own communities. A spec runs both",
                );
                form.when(*partition == Partition::Kmeans, |form| cluster.settings(form));
            }
        }
    }

    fn validate(&self) -> Result<()> {
        match self {
            Self::Classify(classify) => classify.validate(),
            Self::Links(links, _) => links.validate(),
            Self::Cluster(cluster, _) => cluster.validate(),
        }
    }
}

fn classifier_settings(classifier: &mut OneVsRest, form: &mut Form) {
    form.field(
        "c",
        &mut classifier.c,
        "The inverse strength of the classifier's penalty. `auto` chooses it within the training part",
    );
    form.field(
        "solver",
        &mut classifier.solver,
        "`linfa` fits label by label with linfa-logistic, as a reference",
    );
}

const VALIDATION: &str = "Score on held-back training data, and leave the test data unseen";

impl Settable for Classify {
    fn settings(&mut self, form: &mut Form) {
        form.when(self.splits.is_empty(), |form| {
            form.field(
                "train_per_class",
                &mut self.train_per_class,
                "Train on this many nodes of each class, and test on the rest. With 0, `train_ratio` decides",
            );
            form.when(self.train_per_class.fixed().is_none(), |form| {
                form.field(
                    "train_ratio",
                    &mut self.train_ratio,
                    "The share of the labelled nodes to train on",
                );
            });
            form.field("repeats", &mut self.repeats, "The number of random splits");
        });
        form.field(
            "metrics",
            &mut self.metrics,
            "What is measured: a list of `micro_f1`, `macro_f1`, `accuracy` and `roc_auc`",
        );
        form.field(
            "protocol",
            &mut self.protocol,
            "With `top-k` a node with m labels gets its m best; `threshold` isn't told m",
        );
        form.field("validation", &mut self.validation, VALIDATION);
        classifier_settings(&mut self.classifier, form);
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl Settable for Links {
    fn settings(&mut self, form: &mut Form) {
        form.field("test_ratio", &mut self.test_ratio, "The share of the edges to hold out");
        form.field(
            "ranking",
            &mut self.ranking,
            "Also rank the test edges among all non-edges, with `combined`, `cosine` and the baselines",
        );
        form.field("validation", &mut self.validation, VALIDATION);
        classifier_settings(&mut self.classifier, form);
    }

    fn validate(&self) -> Result<()> {
        check::share("test_ratio", self.test_ratio).and(self.classifier.check())
    }
}

impl Settable for Cluster {
    fn settings(&mut self, form: &mut Form) {
        form.field(
            "clusters",
            &mut self.clusters,
            "The number of clusters. With 0, as many as there are labels",
        );
        form.field("restarts", &mut self.restarts, "Starts of k-means, of which the tightest result is kept");
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}
