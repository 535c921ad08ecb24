//! Clustering: k-means on an embedding, and the agreement of a partition with the labels.

use std::collections::BTreeMap;

use ndarray::ArrayView2;
use tne_context::{Error, Result};
use tne_geometry::kmeans;
use tne_graph::JoinedLabels;
use tne_numeric::{Auto, Seed, check};

use crate::{Measure, Metric};

/// The parameters of k-means.
#[derive(Debug, Clone, PartialEq)]
pub struct Cluster {
    /// The number of clusters. Automatically, as many as there are labels.
    pub clusters: Auto<usize>,
    /// Starts from different k-means++ centres, of which the tightest result is kept.
    pub restarts: usize,
}

impl Default for Cluster {
    fn default() -> Self {
        Self { clusters: Auto::Automatic, restarts: 10 }
    }
}

impl Cluster {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        self.clusters.check("clusters", 1..=100_000)?;
        check::within("restarts", self.restarts, 1..=1000)
    }

    /// The cluster of each row. `classes` is the number of labels.
    pub fn partition(&self, vectors: ArrayView2<f32>, classes: usize, seed: Seed) -> Result<Vec<u32>> {
        self.check()?;
        let count = self.clusters.or(classes);
        check::within("clusters", count, 1..=vectors.nrows())?;
        kmeans::partition(vectors, count, self.restarts, seed.derive("k-means"))
    }
}

/// How far two partitions agree. Both measures are 1 for equal ones.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Agreement {
    /// Mutual information over the mean of the two entropies.
    pub nmi: f64,
    /// The adjusted Rand index, which is 0 by chance.
    pub ari: f64,
}

impl Agreement {
    /// The two scores.
    pub fn measures(&self) -> [Measure; 2] {
        [Measure::single(Metric::Nmi, self.nmi), Measure::single(Metric::Ari, self.ari)]
    }

    /// Of `partition` with the labels, over the nodes that have exactly one.
    pub fn with_labels(partition: &[u32], labels: &JoinedLabels) -> Result<Self> {
        let single = labels.nodes.iter().zip(labels.sets.iter()).filter(|(_, set)| set.len() == 1);
        let pairs: Vec<_> = single.map(|(&node, set)| (partition[node as usize], set[0])).collect();
        if pairs.len() < 2 {
            return Err(Error::unsuitable("scoring clusters needs nodes with exactly one label"));
        }
        Ok(Self::of(&pairs))
    }

    /// From each item's part in both partitions.
    pub fn of(pairs: &[(u32, u32)]) -> Self {
        let total = pairs.len() as f64;
        // The entropy of a grouping, and the pairs of items that it puts together.
        let measure = |key: fn((u32, u32)) -> (u32, u32)| {
            let mut sizes = BTreeMap::new();
            pairs.iter().for_each(|&pair| *sizes.entry(key(pair)).or_insert(0.0) += 1.0);
            let entropy: f64 = sizes.values().map(|size: &f64| -size / total * (size / total).ln()).sum();
            (entropy, sizes.values().map(|size| size * (size - 1.0) / 2.0).sum::<f64>())
        };
        let (a, b, both) = (measure(|(a, _)| (a, 0)), measure(|(_, b)| (0, b)), measure(|both| both));
        let by_chance = a.1 * b.1 / (total * (total - 1.0) / 2.0);
        let ratio = |part: f64, whole: f64| if whole.abs() < 1e-12 { 1.0 } else { part / whole };
        Self {
            nmi: ratio((a.0 + b.0 - both.0).max(0.0), (a.0 + b.0) / 2.0),
            ari: ratio(both.1 - by_chance, (a.1 + b.1) / 2.0 - by_chance),
        }
    }
}
