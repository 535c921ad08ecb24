//! How the graph's structure divides a vector among the three views.

use super::{Blend, roles};
use crate::arranged::Arranged;

/// From a modularity of 0.5, communities get nearly all dimensions.
const STRONG: f64 = 0.25;
/// A column of NetMF with more nodes than this may hide several communities.
const COARSE_GROUP: usize = 5;
/// Where an edge leads to a node that touches this share of the graph, walks forget their start at once.
const HUB_REACH: f64 = 0.12;
/// Up to a modularity of 0.3, communities may be chance. Above it, roles must not drown them.
const CHANCE: f64 = 0.09;
/// With fewer nodes than this, a classifier has labels for only a few strong measures.
const FEW_NODES: f64 = 1000.0;

/// A view's dimensions, and its typical length beside the communities' 1.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub dim: usize,
    pub length: f32,
}

/// The communities get the dimensions that these leave.
pub(super) struct Shares {
    pub neighbours: Share,
    pub role: Share,
}

impl Shares {
    pub fn new(blend: &Blend, graph: &Arranged, columns: usize, directed: bool) -> Self {
        let share = |part: f64, length: f64| {
            let dim = if length > 0.0 { (blend.netmf.dim as f64 * part) as usize } else { 0 };
            Share { dim, length: length as f32 }
        };
        let nodes = graph.len() as f64;
        let squared_degrees: f64 = graph.step.0.iter().map(|arcs| (arcs.len() as f64).powi(2)).sum();
        let reach = squared_degrees / graph.arc_count().max(1) as f64 / nodes;
        let is_weak = graph.community_strength < STRONG;
        let (part, least_length) = match () {
            _ if directed => (0.25, 0.5),
            _ if is_weak => (0.375, 0.2),
            _ if graph.len() > COARSE_GROUP * columns => (0.125, 0.3),
            _ => (0.0, 0.0),
        };
        let neighbours =
            share(part, blend.neighbour_weight * (reach / HUB_REACH).powi(2).clamp(least_length, 1.0));
        let longest = if graph.community_strength < CHANCE { 2.0 } else { 0.5 };
        let role_length = (1.0 - graph.community_strength) * (FEW_NODES / nodes).sqrt().clamp(0.3, longest);
        let role =
            share(if is_weak || directed { 0.125 } else { 1.0 / 64.0 }, blend.role_weight * role_length);
        Self { neighbours, role: Share { dim: role.dim.min(roles::MEASURES), ..role } }
    }
}
