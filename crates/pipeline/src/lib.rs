//! The library of tne. Each call takes data in memory, typed parameters and a [`Context`], and
//! returns a value or an [`Error`]. The command line and the specs run through the same calls.
//!
//! ```
//! use tne_pipeline::methods::Spectral;
//! use tne_pipeline::{Context, Graph, Recipe, embed};
//!
//! let ring = Graph::from_arrays(5, &[0, 1, 2, 3, 4], &[1, 2, 3, 4, 0], None, false)?;
//! let embedding = embed(&ring, &Recipe::new(Spectral { dim: 2 }), &Context::seeded(7))?;
//! assert_eq!(embedding.vectors().dim(), (5, 2));
//! # Ok::<(), tne_pipeline::Error>(())
//! ```
//!
//! The feature `files` adds readers and writers, and `download` the public data sets. A recipe can
//! also be written as in a spec:
//!
//! ```
//! # #[cfg(feature = "files")] {
//! use tne_pipeline::{Context, DataSpec, Recipe, embed};
//!
//! let data = DataSpec::named("karate").load()?;
//! let recipe = Recipe::from_toml(r#"method = "node2vec"
//!                                   topics = "louvain"
//!                                   dim = 16"#)?;
//! let embedding = embed(&data.graph, &recipe, &Context::default())?;
//! assert_eq!(embedding.vectors().dim(), (34, 32));
//! # }
//! # Ok::<(), tne_pipeline::Error>(())
//! ```

mod calls;
mod cost;
pub mod methods;
pub mod recipe;
pub mod settings;
pub mod steps;
pub mod task;
pub mod topic_models;

pub use calls::*;
pub use cost::Size;
pub use recipe::Recipe;
pub use settings::Settings;
pub use task::Task;
pub use tne_context::{Context, Error, Message, Observer, Result};
pub use tne_embedding::{Column, Embedding, Features};
pub use tne_evaluation::{Measure, Metric};
pub use tne_graph::generate::Planted;
pub use tne_graph::{
    Details, DisplayNames, EdgeList, Graph, JoinedLabels, Labels, Names, Rules, SideRule, Sides, Timeline,
    Weight,
};
#[cfg(feature = "files")]
pub use tne_io::{self as io, DataSpec, Dataset};
pub use tne_numeric::Auto;

/// A hash of this crate's source.
pub const SOURCE_HASH: &str = tne_fingerprint::source_hash!("src");
