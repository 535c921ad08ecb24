//! The repulsion between all points, with distant groups taken as one (Barnes and Hut 1986).
//!
//! The points are halved again and again, down to leaves of [`LANES`]. A leaf walks the tree once for all
//! its points, which share a vector register.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use tne_numeric::kernel::{load, store};
use tne_numeric::{LANES, Lanes, vectorised};

use super::Point;

/// A group counts as one point when its diagonal is at most this share of its distance.
const OPENING: f32 = 0.8;
/// The force is smooth within a distance of about 1, so a group that small may be as near as it likes.
const SMOOTH_SQUARED: f32 = 0.25;
/// The points are sorted again when the leaves have become this much looser.
const MAX_LOOSENING: f32 = 1.7;
const LEAVES_PER_TASK: usize = 16;
/// Fewer leaves than this stay on one thread.
const PARALLEL_LEAVES: usize = 128;

pub(super) struct Tree {
    /// The nodes, leaf by leaf.
    order: Vec<u32>,
    /// Each node's position in that order.
    places: Vec<u32>,
    leaves: Vec<[Lanes; 2]>,
    /// Each group is followed by its first half, and then its second.
    groups: Vec<Group>,
    forces: Vec<[Lanes; 2]>,
    /// What [`Self::looseness`] was when the points were last sorted.
    sorted_looseness: f32,
}

#[derive(Clone, Copy, Default)]
struct Group {
    centre: Point,
    count: f32,
    /// Nearer than the root of this, it must be taken apart.
    reach_squared: f32,
    first_leaf: u32,
    /// The number of groups that it spans, with itself. A leaf spans 1.
    span: u32,
}

/// The corners of a rectangle.
#[derive(Clone, Copy)]
struct Bounds {
    low: Point,
    high: Point,
}

/// The sums over all other points.
pub(super) struct Repulsion<'a> {
    tree: &'a Tree,
    /// Z.
    pub total: f64,
}

impl Repulsion<'_> {
    /// The sum of w^2 (y_i - y_j) for `node`.
    #[inline(always)]
    pub fn on(&self, node: usize) -> Point {
        let place = self.tree.places[node] as usize;
        self.tree.forces[place / LANES].map(|lanes| lanes.0[place % LANES])
    }
}

impl Bounds {
    #[inline(always)]
    fn of(points: impl Iterator<Item = Point>) -> Self {
        let empty = Self { low: [f32::MAX; 2], high: [f32::MIN; 2] };
        points.fold(empty, |bounds, point| bounds.with(Self { low: point, high: point }))
    }

    #[inline(always)]
    fn with(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    fn sides(self) -> Point {
        [0, 1].map(|axis| self.high[axis] - self.low[axis])
    }

    #[inline(always)]
    fn distance_squared(self, point: Point) -> f32 {
        let gap = |axis: usize| point[axis] - point[axis].max(self.low[axis]).min(self.high[axis]);
        gap(0) * gap(0) + gap(1) * gap(1)
    }
}

/// Runs both, side by side if they cover enough `leaves`.
fn both<A: Send, B: Send>(
    leaves: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if leaves >= PARALLEL_LEAVES { rayon::join(a, b) } else { (a(), b()) }
}

/// Orders `items` so that each half of the leaves lies on one side of a line across their longer extent.
fn halve(items: &mut [(Point, u32)]) {
    let leaves = items.len().div_ceil(LANES);
    if leaves > 1 {
        let [width, height] = Bounds::of(items.iter().map(|item| item.0)).sides();
        let (axis, middle) = (usize::from(height > width), leaves / 2 * LANES);
        items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (first, second) = items.split_at_mut(middle);
        both(leaves, || halve(first), || halve(second));
    }
}

/// Fills the `groups` and `leaves` of the nodes in `order`, and returns their bounds.
fn measure(
    points: &[Point],
    order: &[u32],
    first_leaf: usize,
    leaves: &mut [[Lanes; 2]],
    groups: &mut [Group],
) -> Bounds {
    let (span, count) = (groups.len() as u32, order.len() as f32);
    let (group, below) = groups.split_first_mut().expect("a group spans itself");
    let (bounds, centre) = if let [[xs, ys]] = leaves {
        for lane in 0..LANES {
            [xs.0[lane], ys.0[lane]] = points[order[lane.min(order.len() - 1)] as usize];
        }
        let centre = [&xs, &ys].map(|axis| axis.0[..order.len()].iter().sum::<f32>() / count);
        (Bounds::of(xs.0.into_iter().zip(ys.0).map(Into::into)), centre)
    } else {
        let half = leaves.len() / 2;
        let (orders, leaves) = (order.split_at(half * LANES), leaves.split_at_mut(half));
        let (first, second) = below.split_at_mut(2 * half - 1);
        let bounds = both(
            2 * half,
            || measure(points, orders.0, first_leaf, leaves.0, first),
            || measure(points, orders.1, first_leaf + half, leaves.1, second),
        );
        let mean = |axis: usize| {
            (first[0].centre[axis] * first[0].count + second[0].centre[axis] * second[0].count) / count
        };
        (bounds.0.with(bounds.1), [mean(0), mean(1)])
    };
    let [width, height] = bounds.sides();
    let reach_squared = (width * width + height * height) / (OPENING * OPENING) - SMOOTH_SQUARED;
    *group = Group { centre, count, reach_squared, first_leaf: first_leaf as u32, span };
    bounds
}

impl Tree {
    pub fn new(points: &[Point]) -> Self {
        let leaves = vec![[Lanes::default(); 2]; points.len().div_ceil(LANES)];
        let mut tree = Self {
            order: (0..points.len() as u32).collect(),
            places: vec![0; points.len()],
            groups: vec![Group::default(); 2 * leaves.len() - 1],
            forces: leaves.clone(),
            leaves,
            sorted_looseness: 0.0,
        };
        tree.sort(points);
        tree
    }

    /// The points, leaf by leaf.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The position of `point` in that order.
    pub fn place(&self, point: u32) -> u32 {
        self.places[point as usize]
    }

    /// Regroups the points. Any grouping gives the right forces, and a fresh one gives them sooner.
    fn sort(&mut self, points: &[Point]) {
        let mut items: Vec<_> = self.order.par_iter().map(|&node| (points[node as usize], node)).collect();
        halve(&mut items);
        self.order = items.into_iter().map(|(_, node)| node).collect();
        self.order.iter().zip(0..).for_each(|(&node, place)| self.places[node as usize] = place);
        measure(points, &self.order, 0, &mut self.leaves, &mut self.groups);
        self.sorted_looseness = self.looseness();
    }

    /// How large the leaves are, by the mean square of their reach. Below the smooth distance, size costs nothing.
    fn looseness(&self) -> f32 {
        let leaves = self.groups.iter().filter(|group| group.span == 1);
        leaves.map(|leaf| leaf.reach_squared + 1.25 * SMOOTH_SQUARED).sum::<f32>() / self.leaves.len() as f32
    }

    pub fn repulsion(&mut self, points: &[Point]) -> Repulsion<'_> {
        measure(points, &self.order, 0, &mut self.leaves, &mut self.groups);
        if self.looseness() > MAX_LOOSENING * self.sorted_looseness {
            self.sort(points);
        }
        let mut forces = std::mem::take(&mut self.forces);
        let task = |(task, forces): (usize, &mut [[Lanes; 2]])| {
            let mut sum = 0.0;
            vectorised!(simd => for (leaf, forces) in (task * LEAVES_PER_TASK..).zip(forces) {
                let weights = self.walk(simd, leaf, forces);
                let count = LANES.min(points.len() - leaf * LANES);
                // Each point has also met itself, with a weight of 1.
                sum += weights.0[..count].iter().map(|&weight| f64::from(weight) - 1.0).sum::<f64>();
            });
            sum
        };
        let sums: Vec<f64> = forces.par_chunks_mut(LEAVES_PER_TASK).enumerate().map(task).collect();
        self.forces = forces;
        Repulsion { tree: self, total: sums.iter().sum() }
    }

    /// Writes the `forces` on the points of `leaf`, and returns the sums of their weights.
    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, leaf: usize, forces: &mut [Lanes; 2]) -> Lanes {
        let [xs, ys] = &self.leaves[leaf];
        let bounds = Bounds::of(xs.0.into_iter().zip(ys.0).map(Into::into));
        let zero = f32x16::splat(simd, 0.0);
        let mut sums = Sums { at: [load(simd, xs), load(simd, ys)], force: [zero; 2], weight: zero };
        let mut next = 0;
        while let Some(group) = self.groups.get(next) {
            if bounds.distance_squared(group.centre) > group.reach_squared {
                sums.add(simd, group.centre, group.count);
                next += group.span as usize;
                continue;
            }
            if group.span == 1 {
                let [xs, ys] = &self.leaves[group.first_leaf as usize];
                for lane in 0..(group.count as usize).min(LANES) {
                    sums.add(simd, [xs.0[lane], ys.0[lane]], 1.0);
                }
            }
            next += 1;
        }
        *forces = [store(sums.force[0]), store(sums.force[1])];
        store(sums.weight)
    }
}

/// What the points of one leaf have met so far.
struct Sums<S: Simd> {
    at: [f32x16<S>; 2],
    force: [f32x16<S>; 2],
    weight: f32x16<S>,
}

impl<S: Simd> Sums<S> {
    /// Adds `count` points that lie at `other`.
    #[inline(always)]
    fn add(&mut self, simd: S, other: Point, count: f32) {
        let (dx, dy) = (self.at[0] - other[0], self.at[1] - other[1]);
        let weight = f32x16::splat(simd, 1.0) / dx.mul_add(dx, dy.mul_add(dy, 1.0));
        let all = weight * count;
        self.weight += all;
        self.force = [(all * weight).mul_add(dx, self.force[0]), (all * weight).mul_add(dy, self.force[1])];
    }
}

#[cfg(test)]
mod tests {
    use tne_numeric::{Seed, unit};

    use super::*;

    #[test]
    fn the_forces_match_a_sum_over_all_pairs() {
        for (count, spread) in [(3, 5.0), (17, 0.01), (1003, 40.0), (300, 10.0)] {
            let mut stream = Seed::new(0).stream(count);
            let points: Vec<Point> =
                (0..count).map(|_| [(); 2].map(|()| spread * unit(&mut stream))).collect();
            let mut tree = Tree::new(&points);
            let repulsion = tree.repulsion(&points);
            let (mut total, mut error, mut size) = (-(count as f32), 0.0, 0.0);
            for (node, [x, y]) in points.iter().enumerate() {
                let mut force = [0.0; 2];
                for [dx, dy] in points.iter().map(|other| [x - other[0], y - other[1]]) {
                    let weight = 1.0 / (1.0 + dx * dx + dy * dy);
                    total += weight;
                    force = [force[0] + weight * weight * dx, force[1] + weight * weight * dy];
                }
                error += (force[0] - repulsion.on(node)[0]).hypot(force[1] - repulsion.on(node)[1]);
                size += force[0].hypot(force[1]);
            }
            assert!(
                (repulsion.total as f32 / total - 1.0).abs() < 0.03,
                "{count}: {} {total}",
                repulsion.total
            );
            assert!(error < 0.05 * size, "{count}: {error} of {size}");
        }
    }
}
