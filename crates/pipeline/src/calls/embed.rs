use ndarray::Array2;
use tne_context::{Context, Error, Result, inform, note};
use tne_embedding::Embedding;
use tne_graph::{Graph, Names};
use tne_samplers::Corpus;
use tne_topics::Topics;

use crate::settings::Settable;
use crate::{Recipe, Size};

/// An embedding, with the topics that went into it.
#[derive(Debug, Clone)]
pub struct Embedded {
    /// The nodes' vectors.
    pub embedding: Embedding,
    /// The coarsest topics and their vectors, if the recipe has any.
    pub topics: Option<(Topics, Embedding)>,
}

/// Gives each node of `graph` a vector.
pub fn embed(graph: &Graph, recipe: &Recipe, context: &Context) -> Result<Embedding> {
    Ok(embed_with_topics(graph, recipe, context)?.embedding)
}

/// Like [`embed`], and also returns the topics.
pub fn embed_with_topics(graph: &Graph, recipe: &Recipe, context: &Context) -> Result<Embedded> {
    recipe.validate()?;
    context.admit("the embedding", recipe.memory(Size::of(graph)))?;
    context.run(|| {
        recipe.caveats(graph).into_iter().for_each(note);
        if let (isolated @ [first, ..], None) = (&graph.isolated()[..], &recipe.features) {
            let name = &graph.names()[*first as usize];
            note(format!("{} isolated nodes, such as {name:?}, get untrained vectors", isolated.len()));
        }
        let computed = compute(graph, recipe, context.seed)?;
        computed.fit.iter().for_each(|(name, value)| inform(format!("{name}: {value:.4}")));
        let named = |(topics, vectors): (Topics, Array2<f32>)| {
            Embedding::new(Names::numbered(topics.count()), vectors).map(|vectors| (topics, vectors))
        };
        let embedding = Embedding::new(graph.names().clone(), computed.vectors)?;
        Ok(Embedded { embedding, topics: computed.topics.map(named).transpose()? })
    })
}

pub(super) struct Computed {
    pub vectors: Array2<f32>,
    topics: Option<(Topics, Array2<f32>)>,
    fit: Vec<(String, f64)>,
}

/// Runs the steps of a valid recipe.
pub(super) fn compute(graph: &Graph, recipe: &Recipe, seed: u64) -> Result<Computed> {
    if graph.arc_count() == 0 {
        return Err(Error::unsuitable("the graph has no edges"));
    }
    let mut nodes = recipe.method.run(graph, seed)?;
    let mut levels = Vec::new();
    for (fit, train) in recipe.topic_steps() {
        let topics = fit.run(graph, seed)?;
        let vectors = train.run(graph, &topics, Some(&nodes), seed)?;
        levels.push((topics, vectors));
    }
    nodes.contexts = None;
    let vectors = match recipe.assembly() {
        Some(assembly) => assembly.run(graph, nodes.vectors.view(), &levels, seed)?,
        None => nodes.vectors,
    };
    Ok(Computed { vectors, topics: levels.into_iter().next(), fit: nodes.fit })
}

/// The walks that `recipe` trains on.
pub fn walks<'g>(graph: &'g Graph, recipe: &Recipe, context: &Context) -> Result<Corpus<'g>> {
    recipe.validate()?;
    recipe.refuse_features("walks")?;
    let walks =
        &recipe.method.skip_gram().ok_or_else(|| Error::unsuitable("this method has no walks"))?.walks;
    let size = Size::of(graph);
    context.admit("the walks", size.graph() + walks.memory(size))?;
    context.run(|| {
        recipe.caveats(graph).into_iter().for_each(note);
        walks.corpus(graph, context.seed)
    })
}
