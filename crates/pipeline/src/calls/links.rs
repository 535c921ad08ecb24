use itertools::Itertools;
use ndarray::ArrayView2;
use strum::VariantArray;
use tne_context::{Context, Error, Result, note};
use tne_evaluation::links::{Combined, Heuristic, Operator};
use tne_evaluation::logistic::OneVsRest;
use tne_graph::Graph;
use tne_numeric::Seed;

pub use tne_evaluation::links::Split;

use super::embed::compute;
use super::find_node;
use crate::methods::Origin;
use crate::settings::{Choice, Settable};
use crate::task::{LinkScorer, Links};
use crate::{Recipe, Size};

/// The share of the training edges that validation holds out.
const VALIDATION_RATIO: f64 = 0.1;

/// A link that the graph probably lacks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PredictedLink {
    /// One end.
    pub source: u32,
    /// The other.
    pub target: u32,
    /// Higher is likelier.
    pub log_odds: f32,
}

/// How well held-out edges were predicted.
#[derive(Debug, Clone, PartialEq)]
pub struct LinkScores {
    /// The AUC of each scorer and heuristic, by name.
    pub auc: Vec<(&'static str, f64)>,
    /// The number of held-out edges.
    pub test_edges: usize,
    /// The nodes that were left out because they are not in the largest component.
    pub nodes_outside: usize,
}

/// A graph without some of its edges, and its embedding.
pub type EmbeddedSplit<'a> = (&'a Split, ArrayView2<'a, f32>);

impl Links {
    /// The split that is scored on.
    pub fn split(&self, graph: &Graph, seed: u64) -> Result<Split> {
        let seed = Seed::new(seed);
        let test = Split::connected(graph, self.test_ratio, seed)?;
        if self.validation {
            Split::connected(&test.graph, VALIDATION_RATIO, seed.derive("validation"))
        } else {
            Ok(test)
        }
    }

    /// What it leaves out of `graph`.
    pub fn caveats(graph: &Graph) -> Vec<String> {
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

    /// The test AUC of `scorer`. The combined one also needs an embedded [`Split::inner`].
    pub fn auc(
        &self,
        scorer: LinkScorer,
        (split, vectors): EmbeddedSplit,
        inner: Option<EmbeddedSplit>,
    ) -> Result<f64> {
        let operator = match scorer {
            LinkScorer::Hadamard => Operator::Hadamard,
            LinkScorer::Average => Operator::Average,
            LinkScorer::L1 => Operator::L1,
            LinkScorer::L2 => Operator::L2,
            LinkScorer::Combined => {
                let (inner, inner_vectors) = inner.expect("the combined scorer gets an inner split");
                let combined = Combined::fit(inner, inner_vectors, &self.classifier)?;
                return Ok(split.test.auc(|pairs| combined.odds(&split.graph, vectors, pairs)));
            }
            // The probability falls with the distance, and only the order matters.
            LinkScorer::Probability => {
                return Ok(split
                    .auc_of(|(u, v)| -(&vectors.row(u as usize) - &vectors.row(v as usize)).pow2().sum()));
            }
        };
        operator.auc(split, vectors, &self.classifier)
    }
}

/// Holds out edges, as [`evaluate_links`] does.
pub fn split_links(graph: &Graph, task: &Links, context: &Context) -> Result<Split> {
    task.validate()?;
    context.admit("the split", 3 * Size::of(graph).graph())?;
    context.run(|| {
        Links::caveats(graph).into_iter().for_each(note);
        task.split(graph, context.seed)
    })
}

/// Holds out edges, embeds the rest, and scores every way of predicting them.
pub fn evaluate_links(graph: &Graph, recipe: &Recipe, task: &Links, context: &Context) -> Result<LinkScores> {
    recipe.validate()?;
    let (size, seed) = (Size::of(graph), context.seed);
    context.admit(
        "link prediction",
        (recipe.memory(size) + 2 * size.graph()).max(Links::memory(size, recipe.dim())),
    )?;
    let split = split_links(graph, task, context)?;
    context.run(|| {
        #[cfg(feature = "files")]
        task.refuse_leaks(recipe, seed, || Ok(tne_io::write::split::SplitFiles::new(&split).checksum))?;
        recipe.caveats(&split.graph).into_iter().for_each(note);
        let vectors = compute(&split.graph, recipe, seed)?.vectors;
        let mut auc = Vec::new();
        for &scorer in LinkScorer::VARIANTS.iter().filter(|scorer| scorer.suits(recipe)) {
            let inner = (scorer == LinkScorer::Combined)
                .then(|| Split::inner(&split.graph, Seed::new(seed)))
                .transpose()?;
            let inner_vectors =
                inner.as_ref().map(|inner| compute(&inner.graph, recipe, seed)).transpose()?;
            let inner = inner.as_ref().zip(inner_vectors.as_ref().map(|computed| computed.vectors.view()));
            auc.push((scorer.name(), task.auc(scorer, (&split, vectors.view()), inner)?));
        }
        auc.extend(Heuristic::VARIANTS.iter().map(|heuristic| (heuristic.name(), heuristic.auc(&split))));
        Ok(LinkScores { auc, test_edges: split.test.edges.len(), nodes_outside: split.outside })
    })
}

/// The `count` likeliest missing links, of the whole graph or of one `node`.
pub fn predict_links(
    graph: &Graph,
    recipe: &Recipe,
    node: Option<&str>,
    count: usize,
    context: &Context,
) -> Result<Vec<PredictedLink>> {
    recipe.validate()?;
    if recipe.method.origin().is_ready_made() {
        return Err(Error::unsuitable(
            "predicting links embeds the graph again without some edges, which imported walks and vectors don't allow",
        ));
    }
    let node = node.map(|name| find_node(graph.names(), name)).transpose()?;
    context.admit("link prediction", recipe.memory(Size::of(graph)))?;
    context.run(|| {
        let (graph, seed) = (graph.simple(), context.seed);
        let inner = Split::inner(&graph, Seed::new(seed))?;
        let model = Combined::fit(
            &inner,
            compute(&inner.graph, recipe, seed)?.vectors.view(),
            &OneVsRest::default(),
        )?;
        let pairs = Combined::candidates(&graph, node);
        let odds = model.odds(&graph, compute(&graph, recipe, seed)?.vectors.view(), &pairs);
        let best =
            pairs.into_iter().zip(odds).k_smallest_by(count, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        Ok(best.map(|((source, target), log_odds)| PredictedLink { source, target, log_odds }).collect())
    })
}
