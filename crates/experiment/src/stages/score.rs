//! The stage that scores an embedding on a task.

use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use tne_io::write::split::SplitFiles;
use tne_numeric::Seed;
use tne_pipeline::settings::Choice;
use tne_pipeline::task::{Baseline, Classify, Cluster, LinkScorer, Links, Partition};
use tne_pipeline::{Measure, Recipe, Task, classifying_memory, evaluate_partition};

use super::{Code, Data, Embed, GraphSource, Job, MakeSplit, Outside, Stage, Step, Store};

/// Scores an embedding or a baseline.
#[derive(Debug)]
pub(crate) enum Score {
    Classify(Labelled, Classify),
    Cluster(Labelled, Cluster, Partition),
    Links { task: Links, scorer: LinkScorer, outer: EmbeddedSplit, inner: Vec<EmbeddedSplit>, seed: u64 },
    Baseline { task: Links, baseline: Baseline, split: Arc<Stage<MakeSplit>>, seed: u64 },
}

/// The embedding of a whole graph, which is scored against its labels.
#[derive(Debug)]
pub(crate) struct Labelled {
    embed: Embed,
    #[expect(dead_code, reason = "it is part of the key")]
    labels_hash: String,
    seed: u64,
}

/// A split, and the embedding of its training graph.
#[derive(Debug)]
pub(crate) struct EmbeddedSplit {
    split: Arc<Stage<MakeSplit>>,
    embed: Embed,
}

impl Score {
    /// The stage that scores `recipe`. It refuses what could have seen the test edges.
    pub fn of(
        data: &Arc<Data>,
        recipe: &Recipe,
        outside: &Outside,
        task: &Task,
        seed: u64,
    ) -> Result<Arc<Stage<Self>>> {
        let whole = GraphSource::Whole(data.clone());
        let labelled = || {
            let labels = data.required_labels()?;
            recipe.features.iter().try_for_each(|own| own.refuse_labels(labels, data.graph.names()))?;
            let embed = Embed::new(whole.clone(), recipe, outside, seed);
            anyhow::Ok(Labelled { embed, labels_hash: data.labels_hash.clone(), seed })
        };
        let embedded = |split: Arc<Stage<MakeSplit>>| {
            let embed = Embed::new(GraphSource::Training(split.clone()), recipe, outside, seed);
            EmbeddedSplit { split, embed }
        };
        Ok(Stage::new(match task.clone() {
            Task::Classify(task) => Self::Classify(labelled()?, task),
            Task::Cluster(task, partition) => Self::Cluster(labelled()?, task, partition),
            Task::Links(task, scorer) => {
                task.refuse_leaks(recipe, seed, || {
                    Ok(SplitFiles::new(&task.split(&data.graph, data.held_out(), seed)?).checksum)
                })?;
                let outer = embedded(MakeSplit::of(data, &task, seed));
                let count = if scorer == LinkScorer::Combined { task.inner_splits(&data.graph) } else { 0 };
                let inner = |index| embedded(MakeSplit::inner(outer.embed.graph().clone(), index, seed));
                Self::Links { task, scorer, inner: (0..count).map(inner).collect(), outer, seed }
            }
        }))
    }

    /// The stage of each link baseline.
    pub fn baselines(data: &Arc<Data>, links: &Links, seed: u64) -> Vec<(Baseline, Arc<Stage<Self>>)> {
        let split = MakeSplit::of(data, links, seed);
        let task = Links { classifier: Default::default(), ..links.clone() };
        let stage = |baseline| {
            Stage::new(Self::Baseline { task: task.clone(), baseline, split: split.clone(), seed })
        };
        links.baselines().iter().map(|&baseline| (baseline, stage(baseline))).collect()
    }

    /// The embedding that is scored.
    pub fn embed(&self) -> Option<&Embed> {
        match self {
            Self::Classify(labelled, _) | Self::Cluster(labelled, ..) => Some(&labelled.embed),
            Self::Links { outer, .. } => Some(&outer.embed),
            Self::Baseline { .. } => None,
        }
    }
}

impl Step for Score {
    type Output = Vec<Measure>;
    const KIND: &'static str = "score";
    const CODE: Code = Code::Evaluation;

    fn inputs(&self) -> Vec<Job> {
        match self {
            Self::Cluster(labelled, _, Partition::Topics) => {
                labelled.embed.topics().into_iter().map(|stage| stage.clone() as Job).collect()
            }
            Self::Classify(labelled, _) | Self::Cluster(labelled, _, Partition::Kmeans) => {
                vec![labelled.embed.job()]
            }
            Self::Links { outer, inner, .. } => [outer]
                .into_iter()
                .chain(inner)
                .flat_map(|own| [own.split.clone() as Job, own.embed.job()])
                .collect(),
            Self::Baseline { split, .. } => vec![split.clone()],
        }
    }

    fn memory(&self) -> u64 {
        match self {
            Self::Classify(Labelled { embed, .. }, _) | Self::Cluster(Labelled { embed, .. }, ..) => {
                let data = embed.graph().data();
                let classes = data.labels.as_ref().map_or(0, |labels| labels.classes.len());
                embed.graph().size().graph()
                    + classifying_memory((data.graph.node_count(), embed.dim), classes)
            }
            Self::Links { outer, .. } => Links::memory(outer.embed.graph().size(), outer.embed.dim),
            Self::Baseline { split, .. } => split.step.memory(),
        }
    }

    fn subject(&self) -> String {
        match self {
            Self::Classify(own, task) => {
                let training = match task.train_per_class.fixed() {
                    _ if !task.splits.is_empty() => "on the given splits".into(),
                    Some(count) => format!("from {count} of each class"),
                    None => format!("at {}", task.train_ratio),
                };
                format!("classify {training} with {}", own.embed.subject())
            }
            Self::Cluster(own, ..) => format!("cluster with {}", own.embed.subject()),
            Self::Links { outer, scorer, .. } => {
                format!("links by {} with {}", scorer.name(), outer.embed.subject())
            }
            Self::Baseline { split, baseline, .. } => {
                format!("{} at {}", baseline.name(), split.step.subject())
            }
        }
    }

    fn compute(&self, store: &Store) -> Result<Vec<Measure>> {
        match self {
            Self::Classify(Labelled { embed, seed, .. }, task) => {
                let labels = embed.graph().data().required_labels()?;
                Ok(task.measures(embed.embedding(store)?.vectors(), labels, Seed::new(*seed))?)
            }
            Self::Cluster(Labelled { embed, seed, .. }, task, source) => {
                let data = embed.graph().data();
                let labels = data.required_labels()?;
                let partition = match source {
                    Partition::Kmeans => task.partition(
                        embed.embedding(store)?.vectors(),
                        labels.classes.len(),
                        Seed::new(*seed),
                    )?,
                    Partition::Topics => {
                        store.get(embed.topics().context("the method has no topics")?)?.partition()
                    }
                };
                Ok(evaluate_partition(&partition, labels, Some(&data.graph))?)
            }
            Self::Links { task, scorer, outer, inner, seed } => {
                let get =
                    |own: &EmbeddedSplit| anyhow::Ok((store.get(&own.split)?, own.embed.embedding(store)?));
                let (split, embedding) = get(outer)?;
                let inner: Vec<_> = inner.iter().map(get).try_collect()?;
                let inner =
                    inner.iter().map(|(split, embedding)| (&**split, embedding.vectors())).collect_vec();
                Ok(task.measures(*scorer, (&split, embedding.vectors()), &inner, *seed)?)
            }
            Self::Baseline { task, baseline, split, seed } => {
                Ok(task.baseline(*baseline, &split.step.graph.data().graph, &*store.get(split)?, *seed)?)
            }
        }
    }
}
