//! The model that ranks a node's candidates.
//!
//! An embedding has seen its graph's edges, so they look closer than any missing edge will. The model
//! therefore learns on inner splits: from the candidates that a graph without some of its edges gives,
//! and an embedding that hasn't seen those edges. Each candidate is also scored by a model that didn't
//! learn from it, which tells whether the model beats the heuristics.

use std::fmt;

use itertools::Itertools;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use tne_context::Result;
use tne_graph::Names;
use tne_numeric::{Auto, Seed, unit};

use super::candidates::{ALLOCATION, Candidates, DEGREE_PRODUCT, Scene, THREE_STEPS};
use super::ranking::{PER_NODE, TOP, Task, sample, sources};
use super::{Heuristic, Split};
use crate::Measure;
use crate::boosting::Boosted;
use crate::logistic::OneVsRest;

/// The asking nodes that all inner splits have together, at most.
const MAX_ASKERS: usize = 16_000;
const FOLDS: usize = 3;
const ROUGH_TREES: usize = 15;
const TREES: usize = 70;
/// About how many of the candidates that are edges, and of those that aren't, a model learns from.
const EDGES: f32 = 25_000.0;
const NON_EDGES: f32 = 50_000.0;
/// How many times longer the list is that chooses among the heuristics.
const LONGER: usize = 10;
/// The standard errors by which the model must lead.
const CLEAR_LEAD: f64 = 1.0;
const HEURISTICS: [(Heuristic, usize); 3] = [
    (Heuristic::DegreeProduct, DEGREE_PRODUCT),
    (Heuristic::ResourceAllocation, ALLOCATION),
    (Heuristic::ThreeSteps, THREE_STEPS),
];

/// Which links are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// This many for the whole graph.
    Top(usize),
    /// This many for each asking node.
    PerNode(usize),
}

impl Listing {
    /// `per_node` links for each node if that is given, and else the `top` of each asked node, or of the whole graph.
    pub fn new(top: usize, per_node: Option<usize>, asks_nodes: bool) -> Self {
        match per_node {
            None if !asks_nodes => Self::Top(top),
            count => Self::PerNode(count.unwrap_or(top)),
        }
    }
}

/// A link that the graph probably lacks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// The asking node.
    pub source: u32,
    /// The other end.
    pub target: u32,
    /// The log-odds that it is an edge, if a tenth of the graph's edges are missing.
    pub log_odds: f32,
}

impl Link {
    /// Its two ends. With two sides the first comes first, so that each column holds one kind of id.
    pub fn ends(&self, names: &Names) -> [u32; 2] {
        if names.is_second(self.source) { [self.target, self.source] } else { [self.source, self.target] }
    }
}

/// How the model and the best heuristic did on edges that neither had seen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trial {
    /// The list that was tried.
    pub listing: Listing,
    /// The share of the model's list that was right.
    pub model: f64,
    /// The best heuristic, and the same for it.
    pub heuristic: (Heuristic, f64),
    /// Whether the model leads by more than chance would, and so is used rather than the heuristic.
    pub model_wins: bool,
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (heuristic, of_heuristic) = (<&str>::from(self.heuristic.0), self.heuristic.1);
        let list = match self.listing {
            Listing::Top(count) => format!("the top {count}"),
            Listing::PerNode(count) => format!("each node's top {count}"),
        };
        let used = if self.model_wins { "the model" } else { heuristic };
        write!(
            out,
            "with a tenth of the edges held out, the precision in {list} was {:.3} for the model and \
             {of_heuristic:.3} for {heuristic}, the best heuristic; the list is by {used}",
            self.model
        )
    }
}

/// The candidates of the inner splits.
struct Examples {
    /// A column for each.
    measures: Array2<f32>,
    is_edge: Vec<bool>,
    /// The number of its asker, counted through the splits.
    list: Vec<u32>,
    /// A pair is in one fold, from either end and in every split.
    fold: Vec<u8>,
    splits: usize,
}

/// A fitted model, with what it learnt from.
pub struct Ranker {
    model: Boosted,
    examples: Examples,
    /// Each example's log-odds by the model that didn't learn from it.
    unseen_odds: Vec<f32>,
}

fn log(score: f32) -> f32 {
    (score + 1e-6).ln()
}

impl Examples {
    fn new(inner: &[(&Split, Option<ArrayView2<f32>>)], seed: Seed) -> Result<Self> {
        let mut all: Vec<(Candidates, Vec<bool>)> = Vec::new();
        for (index, &(split, vectors)) in inner.iter().enumerate() {
            let held_out = split.held_out();
            let askers =
                sample(sources(&split.graph), MAX_ASKERS / inner.len(), seed.derive(&index.to_string()));
            all.extend(Scene::new(&split.graph, vectors).candidates(&askers, 0, |own| {
                let is_edge = own
                    .targets
                    .iter()
                    .map(|target| held_out[own.asker as usize].binary_search(target).is_ok())
                    .collect();
                (own, is_edge)
            })?);
        }
        let fold = |u: u32, v: u32| {
            ((u64::from(u.min(v)) << 32 | u64::from(u.max(v))).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40)
                % FOLDS as u64
        };
        let row =
            |measure: usize| all.iter().flat_map(|(own, _)| own.measures.row(measure)).copied().collect_vec();
        let rows: Vec<Vec<f32>> = (0..all[0].0.measures.nrows()).into_par_iter().map(row).collect();
        Ok(Self {
            measures: Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat())
                .expect("the rows have one length"),
            is_edge: all.iter().flat_map(|(_, is_edge)| is_edge).copied().collect(),
            list: all
                .iter()
                .zip(0..)
                .flat_map(|((own, _), list)| own.targets.iter().map(move |_| list))
                .collect(),
            fold: all
                .iter()
                .flat_map(|(own, _)| own.targets.iter().map(|&target| fold(own.asker, target) as u8))
                .collect(),
            splits: inner.len(),
        })
    }

    /// Fits a model to a sample of all but one `fold`, in which non-edges count by their `interest`.
    fn fit(&self, fold: usize, interest: &[f32], trees: usize, seed: Seed) -> Result<Boosted> {
        let own = || (0..self.is_edge.len()).filter(|&example| usize::from(self.fold[example]) != fold);
        let edges = own().filter(|&example| self.is_edge[example]).count() as f32;
        let total = own()
            .filter(|&example| !self.is_edge[example])
            .map(|example| f64::from(interest[example]))
            .sum::<f64>() as f32;
        let chance = |example: usize| {
            if self.is_edge[example] { EDGES / edges } else { NON_EDGES * interest[example] / total }.min(1.0)
        };
        let mut stream = seed.stream(fold);
        let kept = own().filter(|&example| unit(&mut stream) < chance(example)).collect_vec();
        let answers =
            kept.iter().map(|&example| (self.is_edge[example], 1.0 / chance(example))).collect_vec();
        let measures = Array2::from_shape_fn((self.measures.nrows(), kept.len()), |(row, column)| {
            self.measures[(row, kept[column])]
        });
        Boosted::fit(measures.view(), &answers, trees)
    }

    fn odds(&self, model: &Boosted) -> Vec<f32> {
        self.measures
            .axis_chunks_iter(Axis(1), 512)
            .into_par_iter()
            .flat_map_iter(|part| model.odds(part))
            .collect()
    }

    /// The slope and intercept that turn the logarithm of one measure into log-odds, at the top of its list.
    fn line(&self, measure: usize) -> Result<(f32, f32)> {
        const FITTED: usize = 20_000;
        let scores = self.measures.row(measure);
        let higher = |&a: &usize, &b: &usize| scores[b].total_cmp(&scores[a]).then(a.cmp(&b));
        let best = (0..scores.len()).k_smallest_by(FITTED, higher).collect_vec();
        let x = Array2::from_shape_fn((best.len(), 1), |(index, _)| log(scores[best[index]]));
        let y = Array2::from_shape_fn((best.len(), 1), |(index, _)| self.is_edge[best[index]]);
        let line = OneVsRest { c: Auto::Fixed(1.0), ..OneVsRest::default() }.train(x.view(), y.view())?;
        Ok((line.weights[(0, 0)].max(0.01), line.intercepts[0].clamp(-20.0, 20.0)))
    }

    /// The share of edges in the list that `scores` give.
    fn precision(&self, scores: ArrayView1<f32>, listing: Listing) -> f64 {
        let higher = |&a: &usize, &b: &usize| scores[b].total_cmp(&scores[a]).then(a.cmp(&b));
        let all = 0..scores.len();
        let listed = match listing {
            // Most pairs are there from both ends.
            Listing::Top(count) => all
                .k_smallest_by(count.saturating_mul(2 * self.splits).min(scores.len()), higher)
                .collect_vec(),
            Listing::PerNode(count) => all
                .chunk_by(|&example| self.list[example])
                .into_iter()
                .flat_map(|(_, own)| own.k_smallest_by(count, higher))
                .collect(),
        };
        listed.iter().filter(|&&example| self.is_edge[example]).count() as f64 / listed.len().max(1) as f64
    }
}

impl Ranker {
    /// Learns from [`Split::inner`] splits, each with the embedding of its graph if vectors are used.
    pub fn fit(inner: &[(&Split, Option<ArrayView2<f32>>)], seed: Seed) -> Result<Self> {
        let seed = seed.derive("ranker");
        let examples = Examples::new(inner, seed)?;
        // Most non-edges are easy. A rough model finds the others, which teach the top of a list.
        let rough = examples.fit(FOLDS, &vec![1.0; examples.is_edge.len()], ROUGH_TREES, seed)?;
        let interest =
            examples.odds(&rough).into_iter().map(|odds| 1.0 / (1.0 + (-odds).exp()) + 1e-4).collect_vec();
        let models: Vec<Boosted> = (0..FOLDS)
            .into_par_iter()
            .map(|fold| examples.fit(fold, &interest, TREES, seed))
            .collect::<Result<_>>()?;
        let odds = models.iter().map(|model| examples.odds(model)).collect_vec();
        let unseen_odds = examples
            .fold
            .iter()
            .enumerate()
            .map(|(example, &fold)| odds[usize::from(fold)][example])
            .collect();
        Ok(Self { model: Boosted::mean(&models), examples, unseen_odds })
    }

    /// Compares the model with the heuristics on the inner splits. A very short list would be luck, so a longer one is tried.
    pub fn trial(&self, listing: Listing) -> Trial {
        let listing = match listing {
            Listing::Top(count) => Listing::Top(count.max(TOP)),
            Listing::PerNode(count) => Listing::PerNode(count.min(PER_NODE)),
        };
        let precision =
            |row: usize, listing| self.examples.precision(self.examples.measures.row(row), listing);
        // At the very top, good scores differ by noise alone, as edges that the graph really lacks count
        // as mistakes. So a longer list chooses the heuristic, and the model needs a clear lead.
        let (longer, pairs) = match listing {
            Listing::Top(count) => {
                (Listing::Top(count.saturating_mul(LONGER)), count as f64 * self.examples.splits as f64)
            }
            Listing::PerNode(_) => (listing, f64::INFINITY),
        };
        let scored = HEURISTICS.map(|(heuristic, row)| (heuristic, row, precision(row, longer)));
        let (heuristic, row, of_longer) =
            scored.into_iter().max_by(|a, b| a.2.total_cmp(&b.2)).expect("there are heuristics");
        let model = self.examples.precision(ArrayView1::from(&self.unseen_odds), listing);
        let best = if longer == listing { of_longer } else { precision(row, listing) };
        let standard_error = (best * (1.0 - best) / pairs).sqrt();
        Trial {
            listing,
            model,
            heuristic: (heuristic, best),
            model_wins: model > best + CLEAR_LEAD * standard_error,
        }
    }

    /// What gives candidates their log-odds: the model, or a line in the logarithm of the heuristic that beat it.
    fn scorer(&self, trial: Trial) -> Result<impl Fn(&Candidates) -> Vec<f32> + Sync> {
        let row = HEURISTICS
            .iter()
            .find(|(heuristic, _)| *heuristic == trial.heuristic.0)
            .map_or(0, |&(_, row)| row);
        let line = (!trial.model_wins).then(|| self.examples.line(row)).transpose()?;
        Ok(move |own: &Candidates| match line {
            None => self.model.odds(own.measures.view()),
            Some((slope, intercept)) => {
                own.measures.row(row).iter().map(|&score| slope * log(score) + intercept).collect()
            }
        })
    }

    /// The likeliest missing links of `scene`, of the `asked` nodes or else of all, and the trial that chose their score.
    pub fn list(&self, scene: Scene, asked: Option<&[u32]>, listing: Listing) -> Result<(Vec<Link>, Trial)> {
        let (Listing::Top(count) | Listing::PerNode(count)) = listing;
        let trial = self.trial(if asked.is_some() { Listing::PerNode(count) } else { listing });
        let scorer = self.scorer(trial)?;
        let askers = asked.map_or_else(|| sources(scene.graph), <[u32]>::to_vec);
        // Of the whole list, no node has much more than its share.
        let length = if listing == Listing::Top(count) { count.min(4 * count / askers.len()) } else { count };
        let kept = if listing == Listing::Top(count) {
            count.min(length.max(20_000_000 / askers.len()))
        } else {
            count
        };
        let likelier = |a: &Link, b: &Link| {
            b.log_odds.total_cmp(&a.log_odds).then((a.source, a.target).cmp(&(b.source, b.target)))
        };
        let lists = scene.candidates(&askers, length, |own| {
            let links = own.targets.iter().zip(scorer(&own)).map(|(&target, log_odds)| Link {
                source: own.asker,
                target,
                log_odds,
            });
            links.k_smallest_by(kept, likelier).collect_vec()
        })?;
        let links = lists.into_iter().flatten();
        if listing == Listing::PerNode(count) {
            return Ok((links.collect(), trial));
        }
        let pair = |link: &Link| {
            if scene.graph.is_directed() {
                (link.source, link.target)
            } else {
                (link.source.min(link.target), link.source.max(link.target))
            }
        };
        Ok((
            links.k_smallest_by(count.saturating_mul(2), likelier).unique_by(pair).take(count).collect(),
            trial,
        ))
    }

    /// How high its lists rank the test edges. What is no candidate comes last.
    pub fn ranking(&self, task: &Task, vectors: Option<ArrayView2<f32>>) -> Result<Vec<Measure>> {
        let scorers = [
            self.scorer(self.trial(Listing::Top(TOP)))?,
            self.scorer(self.trial(Listing::PerNode(PER_NODE)))?,
        ];
        let lists = Scene::new(task.graph, vectors).candidates(&task.askers, PER_NODE, |own| {
            (scorers.each_ref().map(|scorer| scorer(&own)), own.targets)
        })?;
        let list_of = |node: u32| task.askers.binary_search(&node).ok().map(|index| &lists[index]);
        let measure = |scorer: usize| {
            task.measure(
                || (),
                |(), askers, scores| {
                    scores.fill(f32::MIN);
                    for (&asker, scores) in askers.iter().zip(scores.chunks_mut(task.graph.node_count())) {
                        let Some((odds, targets)) = list_of(asker) else { continue };
                        for (&target, &own) in targets.iter().zip(&odds[scorer]) {
                            // The whole list has a pair at the better of its two scores.
                            let back = list_of(target).filter(|_| scorer == 0 && !task.graph.is_directed());
                            let back = back.and_then(|(odds, targets)| {
                                Some(odds[0][targets.binary_search(&asker).ok()?])
                            });
                            scores[target as usize] = back.map_or(own, |back| back.max(own));
                        }
                    }
                },
            )
        };
        let (of_whole, of_nodes) = (measure(0)?, measure(1)?);
        Ok([&of_whole[..2], &of_nodes[2..]].concat())
    }
}
