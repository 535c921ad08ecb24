//! Embeddings by role rather than by closeness (Henderson et al. 2012, *RolX*).
//!
//! Structural features, made recursive, are reduced to a few dimensions. Weights, direction and
//! self-loops are ignored.

mod features;
mod nmf;
mod robust_pca;
mod roles;

use ndarray::{Array2, Axis};
use strum::{IntoStaticStr, VariantArray};
use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Auto, Seed, check, dense};

pub use features::{FEATURE_NAMES, local_features};
pub use roles::Roles;

/// How features become a vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Reduction {
    /// Principal components of the standardised features.
    Pca,
    /// The same, of the low-rank part that remains without sparse outliers.
    RobustPca,
    /// Non-negative factors: a node's strength in each role.
    Nmf,
}

/// The parameters of RolX.
#[derive(Debug, Clone, PartialEq)]
pub struct Rolx {
    /// How features become a vector.
    pub reduction: Reduction,
    /// The number of roles or components. Automatically, NMF chooses by description length and PCA keeps all.
    pub dim: Auto<usize>,
    /// Rounds of adding the neighbours' sums and means.
    pub depth: usize,
}

impl Default for Rolx {
    fn default() -> Self {
        Self { reduction: Reduction::Pca, dim: Auto::Automatic, depth: 3 }
    }
}

impl Rolx {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        self.dim.check("dim", 1..=check::MAX_DIM)?;
        check::within("depth", self.depth, 0..=5)
    }

    /// The embedding. Columns past the number of features are zero.
    pub fn embed(&self, graph: &Graph, seed: Seed) -> Result<Array2<f32>> {
        self.check()?;
        let features = features::recursive(&graph.simple(), self.depth)?;
        let spread = features.std_axis(Axis(0), 0.0).mapv(|spread| if spread > 1e-9 { spread } else { 1.0 });
        let standardised =
            || (&features - &features.mean_axis(Axis(0)).expect("a graph has nodes")) / &spread;
        let dim = self.dim.or(usize::MAX).min(features.ncols());
        let components =
            |matrix: Array2<f64>| dense::principal_components(matrix.mapv(|x| x as f32).view(), dim);
        let mut vectors = match self.reduction {
            Reduction::Pca => components(standardised()),
            Reduction::RobustPca => components(robust_pca::low_rank(&standardised())?),
            Reduction::Nmf => {
                let lowest = features.fold_axis(Axis(0), f64::INFINITY, |low, &x| low.min(x));
                nmf::roles(&((&features - &lowest) / &spread), self.dim.fixed().map(|_| dim), seed)
                    .mapv(|x| x as f32)
            }
        };
        if let Some(dim) = self.dim.fixed().filter(|&dim| dim > vectors.ncols()) {
            vectors = Array2::from_shape_fn((vectors.nrows(), dim), |cell| {
                vectors.get(cell).copied().unwrap_or(0.0)
            });
        }
        Ok(vectors)
    }
}
