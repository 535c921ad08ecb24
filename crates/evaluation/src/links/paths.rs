//! The paths of two and of three steps from one node.

use tne_graph::Graph;

/// Sums by node, of which few aren't zero.
pub(super) struct Tally {
    pub sums: Vec<f32>,
    touched: Vec<u32>,
    used: usize,
}

impl Tally {
    fn new(nodes: usize) -> Self {
        Self { sums: vec![0.0; nodes], touched: vec![0; nodes + 1], used: 0 }
    }

    /// `amount` must be above zero.
    #[inline(always)]
    fn add(&mut self, node: u32, amount: f32) {
        // Written without a branch, which would be mispredicted.
        self.touched[self.used] = node;
        self.used += usize::from(self.sums[node as usize] == 0.0);
        self.sums[node as usize] += amount;
    }

    pub fn nodes(&self) -> &[u32] {
        &self.touched[..self.used]
    }

    fn clear(&mut self) {
        let used = std::mem::take(&mut self.used);
        self.touched[..used].iter().for_each(|&node| self.sums[node as usize] = 0.0);
    }
}

/// Which edges each of three steps may take, and how much they count.
pub(super) struct Steps<'a> {
    graphs: [&'a Graph; 3],
    /// What weights are multiplied by, unless they are ignored.
    weight_scale: Option<f32>,
    /// For the node before the second step and the third, one over the root of its degree or strength.
    damping: [Vec<f32>; 2],
}

impl<'a> Steps<'a> {
    pub fn new(graphs: [&'a Graph; 3], weighted: bool) -> Self {
        let total = |graph: &Graph| graph.nodes().map(|node| graph.strength(node)).sum::<f64>();
        let weight_scale = weighted.then(|| (graphs[0].arc_count() as f64 / total(graphs[0])) as f32);
        let damping = |graph: &Graph| {
            let size = |node: u32| {
                weight_scale.map_or(graph.degree(node) as f32, |scale| scale * graph.strength(node) as f32)
            };
            graph.nodes().map(|node| size(node).max(1e-6).sqrt().recip()).collect()
        };
        Self { graphs, weight_scale, damping: [damping(graphs[1]), damping(graphs[2])] }
    }

    #[inline(always)]
    fn each(&self, step: usize, node: u32, mut visit: impl FnMut(u32, f32)) {
        match self.weight_scale {
            None => self.graphs[step].neighbours(node).iter().for_each(|&other| visit(other, 1.0)),
            Some(scale) => self.graphs[step]
                .arcs(node)
                .for_each(|(other, weight)| visit(other, (scale * weight).clamp(1e-6, 1e6))),
        }
    }

    /// Keeps those of `through` that count most for their number of edges, until those exceed `budget`.
    fn afford(&self, step: usize, through: &mut Vec<(u32, f32)>, budget: usize) {
        let cost = |&(node, _): &(u32, f32)| self.graphs[step].degree(node);
        let total: usize = through.iter().map(cost).sum();
        if total <= budget {
            return;
        }
        let heavier = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        let enough = 3 * through.len() * budget / total + 1;
        if enough < through.len() {
            through.select_nth_unstable_by(enough, heavier);
            through.truncate(enough);
        }
        through.sort_unstable_by(heavier);
        let mut spent = 0;
        through.retain(|own| (spent + cost(own) <= budget).then(|| spent += cost(own)).is_some());
    }
}

/// What is reached from one node.
pub(super) struct Paths {
    /// Resource allocation: the middle nodes, each over its degree (Zhou, Lü and Zhang 2009).
    pub two: Tally,
    /// The middle nodes, each over the root of its degree.
    pub halfway: Tally,
    /// Paths of three steps, each over the roots of its inner degrees (Kovács et al. 2019).
    pub three: Tally,
    /// The neighbours of chosen nodes, each with its weight.
    pub votes: Tally,
    through: Vec<(u32, f32)>,
}

impl Paths {
    pub fn new(nodes: usize) -> Self {
        Self {
            two: Tally::new(nodes),
            halfway: Tally::new(nodes),
            three: Tally::new(nodes),
            votes: Tally::new(nodes),
            through: Vec::new(),
        }
    }

    /// Follows two steps from `start`, along at most `budget` edges.
    pub fn two_steps(&mut self, steps: &Steps, start: u32, budget: usize) {
        self.two.clear();
        self.halfway.clear();
        self.through.clear();
        steps.each(0, start, |middle, weight| {
            self.through.push((middle, weight * steps.damping[0][middle as usize]))
        });
        steps.afford(1, &mut self.through, budget);
        for &(middle, share) in &self.through {
            let allocated = share * steps.damping[0][middle as usize];
            steps.each(1, middle, |end, weight| {
                self.two.add(end, allocated * weight);
                self.halfway.add(end, share * weight);
            });
        }
    }

    /// Follows all three steps, along at most `budget` edges each.
    pub fn three_steps(&mut self, steps: &Steps, start: u32, budget: usize) {
        self.two_steps(steps, start, budget);
        self.three.clear();
        self.through.clear();
        let reached = self.halfway.nodes().iter().filter(|&&node| node != start);
        self.through.extend(
            reached.map(|&node| (node, self.halfway.sums[node as usize] * steps.damping[1][node as usize])),
        );
        steps.afford(2, &mut self.through, budget);
        for &(middle, share) in &self.through {
            steps.each(2, middle, |end, weight| self.three.add(end, share * weight));
        }
    }

    /// Takes one step from each of `voters`, along at most `budget` edges.
    pub fn poll(&mut self, steps: &Steps, voters: impl Iterator<Item = (u32, f32)>, budget: usize) {
        self.votes.clear();
        self.through.clear();
        self.through.extend(voters);
        steps.afford(2, &mut self.through, budget);
        for &(voter, share) in &self.through {
            steps.each(2, voter, |end, weight| self.votes.add(end, share * weight));
        }
    }

    /// After [`Self::two_steps`], the paths that a third step takes to `end`, in an undirected graph.
    pub fn third_step_to(&self, steps: &Steps, end: u32) -> f32 {
        let last = steps.graphs[2].neighbours(end).iter();
        last.map(|&node| self.halfway.sums[node as usize] * steps.damping[1][node as usize]).sum()
    }
}
