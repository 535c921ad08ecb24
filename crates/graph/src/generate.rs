//! Graphs with planted communities and skewed degrees: a degree-corrected block model
//! (Karrer and Newman 2011) whose expected degrees follow a Pareto law.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tne_context::{Error, Result};
use tne_numeric::{Alias, Ragged, Seed, check, unit};

use crate::{Graph, Labels};

const EDGES_PER_STREAM: usize = 1 << 16;
/// Rounds of drawing again for the edges that came out as repeats or loops.
const MAX_ROUNDS: usize = 200;

/// The parameters of a planted graph.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Planted {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of distinct edges.
    pub edges: usize,
    /// The number of communities, all of one size.
    pub communities: usize,
    /// The chance that an edge's far end is drawn from the whole graph.
    pub mixing: f64,
    /// The exponent of the degree distribution's tail; lower is more skewed.
    pub exponent: f64,
}

impl Default for Planted {
    fn default() -> Self {
        Self { nodes: 1000, edges: 10_000, communities: 10, mixing: 0.2, exponent: 2.5 }
    }
}

impl Planted {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        check::within("nodes", self.nodes, 2..=50_000_000)?;
        check::within(
            "edges",
            self.edges,
            self.nodes..=(self.nodes * (self.nodes - 1) / 4).min(500_000_000),
        )?;
        check::within("communities", self.communities, 1..=self.nodes / 2)?;
        check::within("mixing", self.mixing, 0.0..=1.0)?;
        check::within("exponent", self.exponent, 2.0..=100.0)
    }

    /// An estimate of the bytes that generating takes.
    pub fn memory(&self) -> u64 {
        250 * self.nodes as u64 + 40 * self.edges as u64
    }

    /// The graph, in which every node has an edge, and each node's community as its label.
    pub fn generate(&self, seed: Seed) -> Result<(Graph, Labels)> {
        self.check()?;
        let mut stream = seed.derive("planted nodes").stream(0);
        let mut home: Vec<u32> = (0..self.nodes).map(|node| (node % self.communities) as u32).collect();
        home.shuffle(&mut stream);
        let members = Ragged::grouped(self.communities, home.iter().copied().zip(0u32..));
        let cap = (self.nodes as f64).sqrt();
        let mut pareto = || (1.0 - f64::from(unit(&mut stream))).powf(-1.0 / (self.exponent - 1.0)).min(cap);
        let appeal: Vec<f64> = home.iter().map(|_| pareto()).collect();
        let anywhere = Alias::table(appeal.iter().copied());
        let inside: Ragged<Alias> =
            members.iter().map(|nodes| Alias::table(nodes.iter().map(|&v| appeal[v as usize]))).collect();

        let draw = |source: Option<usize>, stream: &mut _| loop {
            let u = source.unwrap_or_else(|| Alias::draw(&anywhere, stream));
            let community = home[u] as usize;
            let v = match f64::from(unit(stream)) < self.mixing {
                true => Alias::draw(&anywhere, stream),
                false => members[community][Alias::draw(&inside[community], stream)] as usize,
            };
            if u != v {
                break (u.min(v) as u32, u.max(v) as u32);
            }
        };
        let mut edges: Vec<_> = (0..self.nodes).map(|node| draw(Some(node), &mut stream)).collect();
        for round in 0..MAX_ROUNDS {
            tne_context::checkpoint()?;
            edges.par_sort();
            edges.dedup();
            let missing = self.edges - edges.len();
            if missing == 0 {
                let labels =
                    home.iter().enumerate().map(|(v, home)| (v.to_string(), home.to_string())).collect();
                return Ok((Graph::numbered(self.nodes, edges), labels));
            }
            let (seed, draw) = (seed.derive(&format!("planted edges {round}")), &draw);
            edges.par_extend((0..missing.div_ceil(EDGES_PER_STREAM)).into_par_iter().flat_map_iter(|part| {
                let mut stream = seed.stream(part);
                (0..EDGES_PER_STREAM.min(missing - part * EDGES_PER_STREAM))
                    .map(move |_| draw(None, &mut stream))
            }));
        }
        let problem =
            "`edges` don't fit in communities this small; lower them or `communities`, or raise `mixing`";
        Err(Error::setting("edges", problem))
    }
}
