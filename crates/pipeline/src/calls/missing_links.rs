//! Listing the links that a graph probably lacks.

use itertools::Itertools;
use tne_context::{Context, Error, Result, inform, note};
use tne_evaluation::links::{Ranker, Scene, Split};
use tne_graph::{DisplayNames, Graph};
use tne_numeric::Seed;

pub use tne_evaluation::links::{Link, Listing, Trial};

use super::embed::compute;
use super::links::embedded_inner_splits;
use crate::settings::Settable;
use crate::{Recipe, Size};

/// Likely missing links, and how such a list did on held-out edges.
#[derive(Debug, Clone, PartialEq)]
pub struct PredictedLinks {
    /// The likeliest first: of all, or of each node in turn.
    pub links: Vec<Link>,
    /// The comparison that chose between the model and a heuristic.
    pub trial: Trial,
}

/// The likeliest missing links of the `nodes` with these names or, if there are none, of the whole graph.
pub fn predict_links(
    graph: &Graph,
    recipe: &Recipe,
    nodes: &[&str],
    listing: Listing,
    context: &Context,
) -> Result<PredictedLinks> {
    recipe.validate()?;
    if recipe.method.origin().is_ready_made() {
        return Err(Error::unsuitable(
            "predicting links embeds the graph again without some edges, which imported walks and vectors don't allow",
        ));
    }
    let names = DisplayNames::none(graph.names());
    let asked: Vec<u32> = nodes.iter().unique().map(|name| names.find(name)).try_collect()?;
    let size = Size::of(graph);
    context.admit("link prediction", recipe.memory(size) + 2 * size.graph())?;
    context.run(|| {
        let (graph, seed) = (graph.without_loops(), context.seed);
        recipe.caveats(&graph).into_iter().for_each(note);
        let ranker = {
            let inner = embedded_inner_splits(&graph, recipe, Split::inner_count(graph.edge_count()), seed)?;
            let inner = inner.iter().map(|(split, vectors)| (split, Some(vectors.view()))).collect_vec();
            Ranker::fit(&inner, Seed::new(seed))?
        };
        let vectors = compute(&graph, recipe, seed)?.vectors;
        let asked = (!asked.is_empty()).then_some(&asked[..]);
        let (links, trial) = ranker.list(Scene::new(&graph, Some(vectors.view())), asked, listing)?;
        inform(trial.to_string());
        Ok(PredictedLinks { links, trial })
    })
}
