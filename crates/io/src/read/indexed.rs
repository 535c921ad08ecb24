//! A graph that a caller holds in arrays, under the rules of the files.

use tne_context::{Error, Message, Result, checkpoint};
use tne_graph::{Details, EdgeList};

use super::table::columns;
use super::weights::Weights;
use super::{Loaded, Options, Parsed};

const EDGES_PER_CHECKPOINT: usize = 1 << 20;

/// Edges between positions in a list of names. All that is given for each edge has one length.
#[derive(Debug, Clone, Copy, Default)]
pub struct Indexed<'a> {
    /// The nodes' names.
    pub names: &'a [String],
    /// Each edge's two ends.
    pub ends: [&'a [u32]; 2],
    /// Each edge's weight.
    pub weights: Option<&'a [f64]>,
    /// When each edge appeared.
    pub times: Option<&'a [f64]>,
    /// Whether each edge goes both ways even in a directed graph.
    pub two_way: Option<&'a [bool]>,
    /// Nodes that may lack an edge: those of the first side, or the only one, and those of the second.
    pub declared: [&'a [u32]; 2],
    /// Whether the edges have a direction, unless the options say otherwise.
    pub directed: bool,
    /// Whether sources and targets are different kinds of node.
    pub two_sided: bool,
    /// Whether each listed edge is one of its own.
    pub parallel: bool,
}

impl Indexed<'_> {
    /// The graph.
    pub fn load(&self, options: &Options) -> Result<Loaded> {
        let [sources, targets] = self.ends;
        let lengths = [
            Some(targets.len()),
            self.weights.map(<[_]>::len),
            self.times.map(<[_]>::len),
            self.two_way.map(<[_]>::len),
        ];
        let highest = self.ends.iter().chain(&self.declared).filter_map(|nodes| nodes.iter().max()).max();
        if lengths.into_iter().flatten().any(|length| length != sources.len())
            || highest.is_some_and(|&node| node as usize >= self.names.len())
        {
            return Err(Error::unsuitable("the arrays of the edges don't fit each other or the nodes"));
        }
        let mut edges = EdgeList::default();
        let keys: Vec<_> = self.names.iter().map(|name| edges.key(name)).collect();
        self.declared[0].iter().for_each(|&node| edges.add_node(&self.names[node as usize]));
        self.declared[1].iter().for_each(|&node| edges.add_target(&self.names[node as usize]));
        let weights = Weights::new(options, []);
        for (edge, (&source, &target)) in sources.iter().zip(targets).enumerate() {
            if edge % EDGES_PER_CHECKPOINT == 0 {
                checkpoint()?;
            }
            let details = self.details(edge, weights).map_err(|problem| {
                let [source, target] = [source, target].map(|node| &self.names[node as usize]);
                Error::unsuitable(problem.about(format_args!("the edge from {source} to {target}")))
            })?;
            edges.add_by_keys(keys[source as usize], keys[target as usize], details);
        }
        let Self { directed, two_sided, parallel, .. } = *self;
        Parsed { edges, directed, two_sided, parallel, ..Parsed::default() }
            .build(options)
            .map_err(Error::unsuitable)
    }

    #[inline]
    fn details(&self, edge: usize, weights: Weights) -> Result<Details, Message> {
        let time = self.times.map(|times| times[edge]);
        if time.is_some_and(|time| !time.is_finite()) {
            return Err("its time is missing".into());
        }
        Ok(Details {
            weight: self.weights.map_or(Ok(None), |all| weights.of(all[edge]))?,
            time,
            two_way: self.two_way.is_some_and(|all| all[edge]),
        })
    }
}

/// The positions of the weights and the times among the attributes that a graph's edges have.
pub fn edge_attributes(names: &[String], options: &Options) -> Result<[Option<usize>; 2]> {
    let chosen = |wanted: &String| match names.iter().position(|name| name == wanted) {
        Some(position) => Ok(position),
        None => {
            Err(Error::unknown("weight_column", "edge attribute", wanted, names.iter().map(String::as_str)))
        }
    };
    let weight = match &options.weight_column {
        _ if options.unweighted => None,
        Some(wanted) => Some(chosen(wanted)?),
        None => columns::weights(names).map_err(Error::unsuitable)?,
    };
    Ok([weight, options.time_column.as_ref().map(chosen).transpose()?])
}
