//! A graph's nodes in order of community. Neighbours then lie close in memory, consecutive nodes make
//! good groups, and nothing that follows can see the order of the names.

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Ragged, Seed, Sparse};
use tne_topics::{Louvain, community_strength};

/// The resolution of the communities that order the nodes within an ordinary one.
const FINE: f64 = 16.0;

pub(crate) struct Arranged {
    /// The node at each place.
    pub nodes: Vec<u32>,
    /// The place of each node.
    pub places: Vec<u32>,
    /// One step of a random walk, between places.
    pub step: Sparse,
    /// The weight of each place's edges.
    pub strengths: Vec<f32>,
    /// The number of places of each component, from the largest down.
    pub components: Vec<usize>,
    /// How real the communities are, from 0 to 1.
    pub community_strength: f64,
}

impl Arranged {
    /// Arranges an undirected graph.
    pub fn new(graph: &Graph, seed: Seed) -> Result<Self> {
        let hierarchy = |resolution| Louvain { resolution }.hierarchy(graph, seed);
        let (fine, (coarse, components)) =
            rayon::join(|| hierarchy(FINE), || (hierarchy(1.0), graph.components()));
        let levels: Vec<Vec<u32>> = fine?.into_iter().chain(coarse?.pop()).collect();
        let mut stream = seed.derive("arrangement").stream(0);
        let mut nodes: Vec<u32> = graph.nodes().collect();
        nodes.shuffle(&mut stream);
        let mut components: Vec<&[u32]> = components.iter().collect();
        components.shuffle(&mut stream);
        components.sort_by_key(|members| std::cmp::Reverse(members.len()));
        let mut component_of = vec![0; nodes.len()];
        for (members, component) in components.iter().zip(0..) {
            members.iter().for_each(|&node| component_of[node as usize] = component);
        }
        // Stable sorts from the finest level up leave each community in one piece.
        for level in &levels {
            let mut numbers: Vec<u32> = (0..=level.iter().copied().max().unwrap_or(0)).collect();
            numbers.shuffle(&mut stream);
            nodes = sorted_by(&nodes, numbers.len(), |node| numbers[level[node as usize] as usize]);
        }
        nodes = sorted_by(&nodes, components.len(), |node| component_of[node as usize]);
        let mut places = vec![0; nodes.len()];
        nodes.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
        let strengths: Vec<f32> = nodes.par_iter().map(|&node| graph.strength(node) as f32).collect();
        let step = Ragged::from_parallel(nodes.len(), |place| {
            let (places, strength) = (&places, strengths[place]);
            graph.arcs(nodes[place]).map(move |(other, weight)| (places[other as usize], weight / strength))
        });
        Ok(Self {
            community_strength: levels.last().map_or(0.0, |coarsest| community_strength(graph, coarsest)),
            components: components.iter().map(|members| members.len()).collect(),
            step: Sparse(step),
            nodes,
            places,
            strengths,
        })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn arc_count(&self) -> usize {
        self.step.0.items().len()
    }

    /// A `matrix` between nodes as one between places.
    pub fn renumbered(&self, matrix: &Sparse) -> Sparse {
        Sparse(Ragged::from_parallel(self.len(), |place| {
            matrix.0[self.nodes[place] as usize].iter().map(|&(node, x)| (self.places[node as usize], x))
        }))
    }

    /// About how many steps a walk takes to cross a community: 80 over the mean degree.
    pub fn mixing_time(&self) -> usize {
        80 * self.len() / self.arc_count().max(1)
    }

    /// Copies `factor` times the rows of the places from `first` on to their nodes'.
    pub fn put_back(
        &self,
        first: usize,
        by_place: ArrayView2<f32>,
        factor: f32,
        mut by_node: ArrayViewMut2<f32>,
    ) {
        let rows = by_node.axis_iter_mut(Axis(0)).into_par_iter().zip(&self.places).with_min_len(1024);
        rows.filter(|&(_, &place)| place as usize >= first).for_each(|(mut row, &place)| {
            row.zip_mut_with(&by_place.row(place as usize - first), |out, &x| *out = factor * x);
        });
    }

    /// Copies each node's row to its place's.
    pub fn take(&self, by_node: ArrayView2<f32>, mut by_place: ArrayViewMut2<f32>) {
        let rows = by_place.axis_iter_mut(Axis(0)).into_par_iter().zip(&self.nodes).with_min_len(1024);
        rows.for_each(|(mut row, &node)| row.assign(&by_node.row(node as usize)));
    }
}

fn sorted_by(nodes: &[u32], keys: usize, key: impl Fn(u32) -> u32 + Sync) -> Vec<u32> {
    let keyed: Vec<(u32, u32)> = nodes.par_iter().map(|&node| (key(node), node)).collect();
    Ragged::grouped(keys, keyed.iter().copied()).into_items()
}
