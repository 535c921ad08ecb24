//! Triangle counts.

use tne_numeric::Ragged;

use crate::Graph;

impl Graph {
    /// The number of triangles at each node of an undirected graph.
    pub fn triangles(&self) -> Vec<u64> {
        // Following edges only towards higher degree finds each triangle once, in time m^1.5.
        let rank = |node: u32| (self.degree(node), node);
        let upward: Ragged<u32> = self
            .nodes()
            .map(|u| self.neighbours(u).iter().copied().filter(move |&v| rank(v) > rank(u)))
            .collect();
        let (mut counts, mut marks) = (vec![0; self.node_count()], vec![usize::MAX; self.node_count()]);
        for (u, above) in upward.iter().enumerate() {
            above.iter().for_each(|&v| marks[v as usize] = u);
            for &v in above {
                for &w in upward[v as usize].iter().filter(|&&w| marks[w as usize] == u) {
                    [u, v as usize, w as usize].into_iter().for_each(|corner| counts[corner] += 1);
                }
            }
        }
        counts
    }
}
