//! Scoring link prediction on held-out edges.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2};
use strum::VariantArray;
use tne_context::{Context, Error, Result, note};
use tne_evaluation::links::{Heuristic, Operator, PairClassifier, Ranker, ranking};
use tne_evaluation::{Measure, Metric};
use tne_graph::Graph;
use tne_numeric::Seed;

pub use tne_evaluation::links::{HeldOut, Split};

use super::embed::compute;
use crate::methods::Origin;
use crate::settings::{Choice, Settable};
use crate::task::{Baseline, LinkScorer, Links};
use crate::{Recipe, Size};

/// The share of the training edges that validation holds out.
const VALIDATION_RATIO: f64 = 0.1;

/// How well held-out edges were predicted.
#[derive(Debug, Clone, PartialEq)]
pub struct LinkScores {
    /// The measures of each scorer and baseline, by name. The AUC comes first.
    pub measures: Vec<(&'static str, Vec<Measure>)>,
    /// The number of held-out edges.
    pub test_edges: usize,
    /// The nodes that were left out because they are not in the largest component.
    pub nodes_outside: usize,
}

/// A graph without some of its edges, and its embedding.
pub type EmbeddedSplit<'a> = (&'a Split, ArrayView2<'a, f32>);

impl Links {
    /// The split that is scored on.
    pub fn split(&self, graph: &Graph, held_out: HeldOut, seed: u64) -> Result<Split> {
        let seed = Seed::new(seed);
        let test = held_out.split(graph, self.test_ratio, seed)?;
        if self.validation {
            Split::connected(&test.graph, VALIDATION_RATIO, seed.derive("validation"))
        } else {
            Ok(test)
        }
    }

    /// How many [`Split::inner`] splits the combined scorer learns on, for a split of `whole`.
    pub fn inner_splits(&self, whole: &Graph) -> usize {
        if self.ranking { Split::inner_count(whole.edge_count()) } else { 1 }
    }

    /// The baselines that it shows.
    pub fn baselines(&self) -> &'static [Baseline] {
        if self.ranking {
            Baseline::VARIANTS
        } else {
            &[Baseline::DegreeProduct, Baseline::ResourceAllocation]
        }
    }

    /// What it leaves out of `graph`.
    pub fn caveats(graph: &Graph, held_out: HeldOut) -> Vec<String> {
        if !matches!(held_out, HeldOut::Random) {
            return Vec::new();
        }
        let mut caveats = Vec::new();
        if graph.is_directed() {
            caveats.push("link prediction ignores the edges' direction".into());
        }
        if let outside @ 1.. = graph.node_count() - graph.components().iter().next().map_or(0, <[_]>::len) {
            caveats.push(format!(
                "{outside} nodes outside the largest component are left out of link prediction"
            ));
        }
        caveats
    }

    /// An estimate of the bytes that scoring vectors of `dim` numbers takes.
    pub fn memory(size: Size, dim: usize) -> u64 {
        3 * size.graph() + 2 * size.table(dim) + 8 * size.arcs.min(400_000) * dim as u64
    }

    /// Refuses a recipe that could have seen the test edges of the split with this `checksum`.
    pub fn refuse_leaks(
        &self,
        recipe: &Recipe,
        seed: u64,
        checksum: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        match recipe.method.origin() {
            Origin::Computed | Origin::Program { .. } => Ok(()),
            Origin::ReadyMade { split: None, .. } => {
                Err(Error::unsuitable("imported walks may cross test edges, so they can't predict links"))
            }
            Origin::ReadyMade { split: Some(made_for), .. } if made_for == checksum()? => Ok(()),
            Origin::ReadyMade { .. } => Err(Error::unsuitable(format!(
                "a ready-made embedding may have seen the test edges. Embed the training graph of the split with \
                 seed {seed} and test_ratio {}, which `tne split` exports, and give its checksum as `split`",
                self.test_ratio
            ))),
        }
    }

    /// The measures of `scorer`. The combined one also needs embedded `inner` splits.
    pub fn measures(
        &self,
        scorer: LinkScorer,
        (split, vectors): EmbeddedSplit,
        inner: &[EmbeddedSplit],
        seed: u64,
    ) -> Result<Vec<Measure>> {
        let row = |node: u32| vectors.row(node as usize);
        let by = |operator: Operator| operator.auc(split, vectors, &self.classifier);
        let auc = match scorer {
            LinkScorer::Hadamard => by(Operator::Hadamard)?,
            LinkScorer::Average => by(Operator::Average)?,
            LinkScorer::L1 => by(Operator::L1)?,
            LinkScorer::L2 => by(Operator::L2)?,
            // The probability falls with the distance, and only the order matters.
            LinkScorer::Probability => split.auc_of(|(u, v)| -(&row(u) - &row(v)).pow2().sum()),
            LinkScorer::Cosine => {
                let dot = |u, v| row(u).dot(&row(v));
                let auc =
                    split.auc_of(|(u, v)| dot(u, v) / (dot(u, u) * dot(v, v)).sqrt().max(f32::MIN_POSITIVE));
                return self.with_ranking(auc, split, seed, |task| task.by_cosine(vectors));
            }
            LinkScorer::Combined => {
                let inner = inner.iter().map(|&(split, vectors)| (split, Some(vectors))).collect_vec();
                return self.combined(split, Some(vectors), &inner, seed);
            }
        };
        Ok(vec![Measure::single(Metric::Auc, auc)])
    }

    /// The measures of `baseline` on a `split` of `whole`.
    pub fn baseline(
        &self,
        baseline: Baseline,
        whole: &Graph,
        split: &Split,
        seed: u64,
    ) -> Result<Vec<Measure>> {
        let heuristic = match baseline {
            Baseline::DegreeProduct => Heuristic::DegreeProduct,
            Baseline::ResourceAllocation => Heuristic::ResourceAllocation,
            Baseline::ThreeSteps => Heuristic::ThreeSteps,
            Baseline::GraphOnly => {
                let inner = inner_splits(&split.graph, self.inner_splits(whole), seed)?;
                return self.combined(split, None, &inner.iter().map(|own| (own, None)).collect_vec(), seed);
            }
        };
        self.with_ranking(heuristic.auc(split), split, seed, |task| heuristic.ranking(task))
    }

    fn combined(
        &self,
        split: &Split,
        vectors: Option<ArrayView2<f32>>,
        inner: &[(&Split, Option<ArrayView2<f32>>)],
        seed: u64,
    ) -> Result<Vec<Measure>> {
        let none = Array2::zeros((split.graph.node_count(), 1));
        let (first, first_vectors) = inner[0];
        let classifier = PairClassifier::fit(
            first,
            first_vectors.map_or(none.view(), ArrayView2::reborrow),
            &self.classifier,
        )?;
        let own = vectors.map_or(none.view(), ArrayView2::reborrow);
        let auc = split.test.auc(|pairs| classifier.odds(&split.graph, own, pairs));
        self.with_ranking(auc, split, seed, |task| {
            Ranker::fit(inner, Seed::new(seed))?.ranking(task, vectors)
        })
    }

    fn with_ranking(
        &self,
        auc: f64,
        split: &Split,
        seed: u64,
        rank: impl FnOnce(&ranking::Task) -> Result<Vec<Measure>>,
    ) -> Result<Vec<Measure>> {
        let mut measures = vec![Measure::single(Metric::Auc, auc)];
        if self.ranking {
            measures.extend(rank(&ranking::Task::new(split, Seed::new(seed)))?);
        }
        Ok(measures)
    }
}

fn inner_splits(graph: &Graph, count: usize, seed: u64) -> Result<Vec<Split>> {
    (0..count).map(|index| Split::inner(graph, index, Seed::new(seed))).collect()
}

/// The first `count` inner splits of `graph`, each with the vectors that `recipe` gives what is left.
pub(super) fn embedded_inner_splits(
    graph: &Graph,
    recipe: &Recipe,
    count: usize,
    seed: u64,
) -> Result<Vec<(Split, Array2<f32>)>> {
    let embedded =
        |split: Split| compute(&split.graph, recipe, seed).map(|computed| (split, computed.vectors));
    inner_splits(graph, count, seed)?.into_iter().map(embedded).collect()
}

/// Holds out edges, as [`evaluate_links`] does.
pub fn split_links(graph: &Graph, held_out: HeldOut, task: &Links, context: &Context) -> Result<Split> {
    task.validate()?;
    context.admit("the split", 3 * Size::of(graph).graph())?;
    context.run(|| {
        Links::caveats(graph, held_out).into_iter().for_each(note);
        task.split(graph, held_out, context.seed)
    })
}

/// Holds out edges, embeds the rest, and scores every way of predicting them.
pub fn evaluate_links(
    graph: &Graph,
    held_out: HeldOut,
    recipe: &Recipe,
    task: &Links,
    context: &Context,
) -> Result<LinkScores> {
    recipe.validate()?;
    let (size, seed) = (Size::of(graph), context.seed);
    context.admit(
        "link prediction",
        (recipe.memory(size) + 2 * size.graph()).max(Links::memory(size, recipe.dim())),
    )?;
    let split = split_links(graph, held_out, task, context)?;
    context.run(|| {
        #[cfg(feature = "files")]
        task.refuse_leaks(recipe, seed, || Ok(tne_io::write::split::SplitFiles::new(&split).checksum))?;
        recipe.caveats(&split.graph).into_iter().for_each(note);
        let vectors = compute(&split.graph, recipe, seed)?.vectors;
        let mut measures = Vec::new();
        for &scorer in LinkScorer::VARIANTS.iter().filter(|scorer| scorer.suits(recipe, task)) {
            let count = if scorer == LinkScorer::Combined { task.inner_splits(graph) } else { 0 };
            let inner = embedded_inner_splits(&split.graph, recipe, count, seed)?;
            let inner = inner.iter().map(|(split, vectors)| (split, vectors.view())).collect_vec();
            measures.push((scorer.name(), task.measures(scorer, (&split, vectors.view()), &inner, seed)?));
        }
        for &baseline in task.baselines() {
            measures.push((baseline.name(), task.baseline(baseline, graph, &split, seed)?));
        }
        Ok(LinkScores { measures, test_edges: split.test.edges.len(), nodes_outside: split.outside })
    })
}
