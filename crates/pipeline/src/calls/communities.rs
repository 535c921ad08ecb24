use itertools::Itertools;
use tne_context::{Context, Error, Result, note};
use tne_graph::{Graph, Labels};
use tne_topics::modularity;

use crate::settings::Settable;
use crate::{Recipe, Size};

/// A node's place in a community.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Membership {
    /// The node's number in the graph.
    pub node: u32,
    /// The community, from 0.
    pub community: u32,
    /// P(community | node).
    pub probability: f32,
}

/// The communities of a graph.
#[derive(Debug, Clone, PartialEq)]
pub struct Communities {
    /// Each node's likeliest community.
    pub partition: Vec<u32>,
    /// One for each node or, if the model's communities overlap, all of each node's.
    pub memberships: Vec<Membership>,
    /// The number of communities that have a member.
    pub count: usize,
    /// The modularity of [`Self::partition`].
    pub modularity: f64,
}

impl Communities {
    /// Each node of `graph` with its likeliest community as a label.
    pub fn labels(&self, graph: &Graph) -> Labels {
        graph
            .names()
            .iter()
            .zip(&self.partition)
            .map(|(name, own)| (name, format!("community {own}")))
            .collect()
    }
}

/// The communities that the topic model of `recipe` finds.
pub fn communities(graph: &Graph, recipe: &Recipe, context: &Context) -> Result<Communities> {
    recipe.validate()?;
    recipe.refuse_features("communities")?;
    let steps = recipe.topic_steps();
    let (fit, _) = steps.first().ok_or_else(|| Error::setting("topics", "communities need a topic model"))?;
    context.admit("the communities", fit.memory(Size::of(graph)))?;
    context.run(|| {
        recipe.caveats(graph).into_iter().for_each(note);
        let topics = fit.run(graph, context.seed)?;
        let listed = if fit.model.overlaps() { usize::MAX } else { 1 };
        let of_node = |node: u32| {
            let own = topics.memberships(node as usize).into_iter().take(listed);
            own.map(move |(community, probability)| Membership { node, community, probability })
        };
        let memberships = graph.nodes().flat_map(of_node).collect_vec();
        let count = memberships.iter().map(|membership| membership.community).unique().count();
        let partition = topics.partition();
        Ok(Communities { modularity: modularity(graph, &partition), partition, memberships, count })
    })
}
