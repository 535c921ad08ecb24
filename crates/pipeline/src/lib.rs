//! From a graph and settings to an embedding and its scores. The commands and the specs both run
//! through here.
//!
//! ```
//! use tne_pipeline::{DataSpec, Recipe, Store};
//!
//! let data = DataSpec::named("karate").load()?;
//! let recipe = Recipe::from_toml(r#"method = "node2vec"
//!                                   topics = "louvain"
//!                                   dim = 16"#)?;
//! let embedding = recipe.stages(data.into(), 0).embedding(&Store::in_memory())?;
//! assert_eq!(embedding.vectors().dim(), (34, 32));
//! # Ok::<(), anyhow::Error>(())
//! ```

pub mod cache;
mod dataset;
pub mod files;
pub mod memory;
pub mod recipe;
pub mod settings;
pub mod stages;
pub mod task;

pub use dataset::{DataSpec, Dataset};
pub use recipe::Recipe;
pub use settings::Settings;
pub use stages::Store;
pub use task::Task;

/// The hashes of the source of every crate that computes a score. A kind of stage depends on the
/// first few.
const SOURCE_HASHES: [&str; 7] = [
    tne_fingerprint::source_hash!("src"),
    tne_numeric::SOURCE_HASH,
    tne_graph::SOURCE_HASH,
    tne_samplers::SOURCE_HASH,
    tne_topics::SOURCE_HASH,
    tne_embedding::SOURCE_HASH,
    tne_evaluation::SOURCE_HASH,
];

/// One hash of all the code that computes a score.
pub fn code_hash() -> String {
    tne_datasets::sha256(SOURCE_HASHES.concat())
}
