//! t-SNE (van der Maaten and Hinton 2008): points in the plane that keep each node's nearest neighbours near.
//!
//! With w_ij = 1 / (1 + |y_i - y_j|^2) and Z the sum of all w, point i follows
//!
//! ```text
//! sum over neighbours j of p_ij w_ij (y_j - y_i)  +  sum over all j of w_ij^2 (y_i - y_j) / Z.
//! ```
//!
//! The affinity p_ij falls with the neighbour's rank, so that ties and the scale of the vectors don't matter.
//! Every point moves at once, from the positions before the step, so threads change nothing.

mod tree;

use itertools::Itertools;
use rayon::prelude::*;
use tne_context::{Progress, Result};
use tne_numeric::{Ragged, Seed, unit};

use self::tree::Tree;
use crate::nearest::Neighbour;

/// The neighbours of each node that a map should be given.
pub const NEIGHBOURS: usize = 15;
/// Each phase's iterations, and the factor on the attraction. A strong one first gathers the clusters.
const PHASES: [(usize, f32); 3] = [(25, 12.0), (50, 12.0), (175, 1.0)];
const MOMENTUM: f32 = 0.8;
const MAX_STEP: f32 = 5.0;
const MIN_GAIN: f32 = 0.01;
const START_SPREAD: f32 = 1e-4;
/// Equal vectors would otherwise stay on one spot.
const JITTER: f32 = 0.01;
const POINTS_PER_TASK: usize = 512;

/// A point in the plane.
pub type Point = [f32; 2];

/// How a point is moving.
#[derive(Clone, Copy)]
struct Motion {
    step: Point,
    /// It grows along an axis while the force keeps its sign.
    gain: Point,
    rate: f32,
}

/// A point for each list of `nearest`, from a `start` that has the overall shape.
pub fn layout(nearest: &Ragged<Neighbour>, start: &[Point], seed: Seed) -> Result<Vec<Point>> {
    let progress = Progress::start("map", PHASES.iter().map(|(iterations, _)| iterations).sum());
    let nodes = (0..start.len() as u32).collect();
    let mut layout = Layout { nodes, points: huddled(start, seed), affinities: affinities(nearest) };
    for (iterations, exaggeration) in PHASES {
        layout = layout.sorted();
        layout.descend(iterations, exaggeration, &progress)?;
    }
    let mut points = vec![[0.0; 2]; start.len()];
    layout.nodes.iter().zip(layout.points).for_each(|(&node, point)| points[node as usize] = point);
    Ok(points)
}

/// The points in an order of their own.
struct Layout {
    /// The node of each.
    nodes: Vec<u32>,
    points: Vec<Point>,
    affinities: Ragged<(u32, f32)>,
}

impl Layout {
    /// The same, in an order that keeps points near in memory when they are near in the plane.
    fn sorted(self) -> Self {
        let tree = Tree::new(&self.points);
        let order = || tree.order().iter().map(|&old| old as usize);
        let renumbered = |place: usize| {
            self.affinities[tree.order()[place] as usize].iter().map(|&(other, p)| (tree.place(other), p))
        };
        Self {
            nodes: order().map(|old| self.nodes[old]).collect(),
            points: order().map(|old| self.points[old]).collect(),
            affinities: Ragged::from_parallel(self.points.len(), renumbered),
        }
    }

    fn descend(&mut self, iterations: usize, exaggeration: f32, progress: &Progress) -> Result<()> {
        // A hub is pulled by many, and would overshoot with everyone else's step.
        let at_rest = |affinities: &[(u32, f32)]| {
            let pull: f32 = affinities.iter().map(|&(_, p)| p).sum();
            Motion { step: [0.0; 2], gain: [1.0; 2], rate: 1.0 / pull.max(1.0) }
        };
        let mut motions = self.affinities.iter().map(at_rest).collect_vec();
        let mut moved = self.points.clone();
        let mut tree = Tree::new(&self.points);
        for _ in 0..iterations {
            let repulsion = tree.repulsion(&self.points);
            let scale = (moved.len() as f64 / repulsion.total.max(1e-9)) as f32 / exaggeration;
            let each = moved.par_iter_mut().zip(&mut motions).enumerate().with_min_len(POINTS_PER_TASK);
            each.for_each(|(point, (moved, motion))| {
                let (pull, push) =
                    (attraction(&self.points, point, &self.affinities[point]), repulsion.on(point));
                let step = motion.follow([0, 1].map(|axis| pull[axis] + scale * push[axis]));
                *moved = [0, 1].map(|axis| self.points[point][axis] + step[axis]);
            });
            std::mem::swap(&mut self.points, &mut moved);
            progress.advance(1)?;
        }
        Ok(())
    }
}

/// Each node's neighbours in either direction, with n times p_ij.
fn affinities(nearest: &Ragged<Neighbour>) -> Ragged<(u32, f32)> {
    let weight = |rank: usize| 1.0 / (rank + 2) as f32;
    let halves = nearest.iter().zip(0..).flat_map(|(list, node)| {
        let total = 2.0 * (0..list.len()).map(weight).sum::<f32>();
        list.iter().enumerate().flat_map(move |(rank, other)| {
            [(node, (other.node, weight(rank) / total)), (other.node, (node, weight(rank) / total))]
        })
    });
    let halves = Ragged::grouped(nearest.len(), halves);
    Ragged::from_parallel(halves.len(), |node| {
        let sorted = halves[node].iter().copied().sorted_by_key(|&(other, _)| other);
        sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) })
    })
}

/// The centred `start`, shrunk to where the forces are still linear.
fn huddled(start: &[Point], seed: Seed) -> Vec<Point> {
    let variance = start.iter().map(|[x, _]| f64::from(*x).powi(2)).sum::<f64>() / start.len() as f64;
    let spread = (variance.sqrt() as f32).max(f32::MIN_POSITIVE);
    let mut stream = seed.derive("map").stream(0);
    let mut shrunk = |x: f32| START_SPREAD * (x / spread + JITTER * (unit(&mut stream) - 0.5));
    start.iter().map(|point| point.map(&mut shrunk)).collect()
}

#[inline(always)]
fn attraction(points: &[Point], node: usize, affinities: &[(u32, f32)]) -> Point {
    let [x, y] = points[node];
    affinities.iter().fold([0.0; 2], |pull, &(other, affinity)| {
        let [dx, dy] = [points[other as usize][0] - x, points[other as usize][1] - y];
        let strength = affinity / (1.0 + dx * dx + dy * dy);
        [pull[0] + strength * dx, pull[1] + strength * dy]
    })
}

impl Motion {
    /// The next step under `force`.
    #[inline(always)]
    fn follow(&mut self, force: Point) -> Point {
        for ((step, gain), force) in self.step.iter_mut().zip(&mut self.gain).zip(force) {
            *gain = std::hint::select_unpredictable(force * *step > 0.0, *gain + 0.2, *gain * 0.8 + MIN_GAIN);
            *step = MOMENTUM * *step + self.rate * *gain * force;
        }
        let length = (self.step[0] * self.step[0] + self.step[1] * self.step[1]).sqrt();
        self.step = self.step.map(|step| step * MAX_STEP / length.max(MAX_STEP));
        self.step
    }
}
