//! The stage that scores an embedding on a task.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tne_evaluation::cluster::Agreement;
use tne_evaluation::links::{BASELINES, Combined, Split};
use tne_evaluation::logistic::OneVsRest;
use tne_numeric::Seed;
use tne_topics::modularity;

use super::{Embed, GraphSource, Job, MakeSplit, Stage, Step, Store};
use crate::recipe::{Base, WalkSource};
use crate::task::{LinkScorer, Links};
use crate::{Dataset, Recipe, Task, files};

/// One measured number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// What was measured.
    pub metric: String,
    /// The split that it was measured on, from 0.
    pub repeat: usize,
    /// The number.
    pub value: f64,
}

impl Measure {
    fn new(metric: &str, repeat: usize, value: f64) -> Self {
        Self { metric: metric.into(), repeat, value }
    }
}

/// Scores an embedding or a baseline.
#[derive(Serialize)]
pub enum Score {
    /// A task that is scored against the labels.
    Labelled {
        /// The embedding of the whole graph.
        embed: Embed,
        /// The task.
        task: Task,
        /// The labels' hash.
        labels: String,
        /// The seed of the splits or of k-means.
        seed: u64,
    },
    /// Link prediction.
    Links {
        /// The split.
        split: Arc<Stage<MakeSplit>>,
        /// The embedding of its training graph.
        embed: Embed,
        /// For the combined scorer, an inner split and its embedding.
        inner: Option<(Arc<Stage<MakeSplit>>, Embed)>,
        /// How pairs are scored.
        scorer: LinkScorer,
        /// The classifier of pairs.
        classifier: OneVsRest,
    },
    /// One of the link heuristics, by its position in [`BASELINES`].
    Baseline(Arc<Stage<MakeSplit>>, usize),
}

impl Score {
    /// The stage that scores `recipe` on `task`. It refuses what could have seen the test edges.
    pub fn of(data: &Arc<Dataset>, recipe: &Recipe, task: &Task, seed: u64) -> Result<Arc<Stage<Self>>> {
        let Task::Links(links, scorer) = task else {
            data.required_labels()?;
            let (embed, labels) = (recipe.stages(data.clone().into(), seed), data.labels_hash().into());
            return Ok(Stage::new(Self::Labelled { embed, task: task.clone(), labels, seed }));
        };
        let split = MakeSplit::of(data.clone().into(), links, seed);
        ensure!(
            !matches!(recipe.base, Base::SkipGram(WalkSource::File(_), _)),
            "imported walks may cross test edges, so they can't predict links"
        );
        if let Base::File(_, made_for) = &recipe.base {
            ensure!(
                *made_for == files::split::checksum(&*Store::in_memory().get(&split)?)?,
                "a ready-made embedding may have seen the test edges. Embed the graph that `tne split --seed {seed} --test-ratio {}` \
                 exports for `{}`, and give that split's checksum as `split`",
                links.test_ratio,
                data.name
            );
        }
        let training = GraphSource::Training(split.clone());
        let inner = (*scorer == LinkScorer::Combined).then(|| MakeSplit::inner(training.clone(), seed));
        let inner = inner.map(|inner| (inner.clone(), recipe.stages(GraphSource::Training(inner), seed)));
        let (embed, classifier) = (recipe.stages(training, seed), links.classifier.clone());
        Ok(Stage::new(Self::Links { split, embed, inner, scorer: *scorer, classifier }))
    }

    /// The name and stage of each link heuristic.
    pub fn baselines(data: &Arc<Dataset>, links: &Links, seed: u64) -> Vec<(&'static str, Arc<Stage<Self>>)> {
        let split = MakeSplit::of(data.clone().into(), links, seed);
        BASELINES
            .iter()
            .enumerate()
            .map(|(index, (name, _))| (*name, Stage::new(Self::Baseline(split.clone(), index))))
            .collect()
    }

    /// The embedding that is scored.
    pub fn embed(&self) -> Option<&Embed> {
        match self {
            Self::Labelled { embed, .. } | Self::Links { embed, .. } => Some(embed),
            Self::Baseline(..) => None,
        }
    }

    fn against_labels(embed: &Embed, task: &Task, seed: Seed, store: &Store) -> Result<Vec<Measure>> {
        let data = embed.graph().dataset();
        let labels = data.required_labels()?;
        let partition = match task {
            Task::Classify(classify) => {
                let scores =
                    classify.score(embed.embedding(store)?.vectors(), labels, seed)?.into_iter().enumerate();
                return Ok(scores
                    .flat_map(|(i, f1)| f1.measures().map(|(metric, value)| Measure::new(metric, i, value)))
                    .collect());
            }
            Task::KMeans(cluster) => {
                cluster.partition(embed.embedding(store)?.vectors(), labels.classes.len(), seed)?
            }
            _ => embed.topics(store)?.context("the method has no topics")?.partition(),
        };
        let measures = Agreement::with_labels(&partition, labels)?
            .measures()
            .into_iter()
            .chain([("modularity", modularity(&data.graph, &partition))]);
        Ok(measures.map(|(metric, value)| Measure::new(metric, 0, value)).collect())
    }
}

impl Step for Score {
    type Output = Vec<Measure>;
    const KIND: &'static str = "score";
    const CRATES: usize = 7;

    fn inputs(&self) -> Vec<Job> {
        match self {
            Self::Labelled { embed, task: Task::Communities, .. } => embed.topics_job().into_iter().collect(),
            Self::Links { embed, inner: Some((_, inner)), .. } => [embed.jobs(), inner.jobs()].concat(),
            Self::Labelled { embed, .. } | Self::Links { embed, .. } => embed.jobs(),
            Self::Baseline(split, _) => vec![split.clone()],
        }
    }

    fn memory(&self) -> u64 {
        match self {
            Self::Labelled { embed, .. } => {
                let classes =
                    embed.graph().dataset().labels.as_ref().map_or(0, |labels| labels.classes.len());
                embed.memory() + 2 * embed.graph().table_bytes(embed.dim() + classes)
            }
            Self::Links { embed, .. } => {
                let pairs = embed.graph().dataset().graph.arc_count().min(400_000);
                embed.memory() + 2 * embed.graph().bytes() + (8 * pairs * embed.dim()) as u64
            }
            Self::Baseline(split, _) => split.step.memory(),
        }
    }

    fn subject(&self) -> String {
        match self {
            Self::Labelled { embed, task: Task::Classify(task), .. } => {
                format!("classify at {} with {}", task.train_ratio, embed.subject())
            }
            Self::Labelled { embed, .. } => format!("cluster with {}", embed.subject()),
            Self::Links { embed, scorer: LinkScorer::Operator(operator), .. } => {
                format!("links by {operator:?} with {}", embed.subject())
            }
            Self::Links { embed, scorer, .. } => format!("links by {scorer:?} with {}", embed.subject()),
            Self::Baseline(split, index) => format!("{} at {}", BASELINES[*index].0, split.step.subject()),
        }
    }

    fn compute(&self, store: &Store) -> Result<Vec<Measure>> {
        let auc = match self {
            Self::Labelled { embed, task, seed, .. } => {
                return Self::against_labels(embed, task, Seed::new(*seed), store);
            }
            Self::Baseline(split, index) => {
                let split = store.get(split)?;
                split.auc_of(|pair| BASELINES[*index].1(&split.graph, pair))
            }
            Self::Links { split, embed, inner, scorer, classifier } => {
                let fit = |(inner, embed): &(_, Embed)| -> Result<Combined> {
                    let inner: Arc<Split> = store.get::<MakeSplit>(Arc::as_ref(inner))?;
                    Ok(Combined::fit(&inner, embed.embedding(store)?.vectors(), classifier)?)
                };
                let combined = inner.as_ref().map(fit).transpose()?;
                let (split, embedding) = (store.get(split)?, embed.embedding(store)?);
                let vectors = embedding.vectors();
                match (scorer, combined) {
                    (LinkScorer::Operator(operator), _) => operator.auc(&split, vectors, classifier)?,
                    (_, Some(combined)) => {
                        split.test.auc(|pairs| combined.odds(&split.graph, vectors, pairs))
                    }
                    // The probability falls with the distance, and only the order matters.
                    (_, None) => split
                        .auc_of(|(u, v)| -(&vectors.row(u as usize) - &vectors.row(v as usize)).pow2().sum()),
                }
            }
        };
        Ok(vec![Measure::new("auc", 0, auc)])
    }
}
