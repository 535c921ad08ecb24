//! Experiments: a [`Spec`] becomes a [`Plan`] of cached [`stages`]. A [`Batch`] runs plans, and puts
//! the [`Scores`] of each into a [`Folder`].

mod batch;
pub mod cache;
pub mod check;
pub mod claims;
mod collect;
mod folder;
mod keep;
mod manifest;
mod plan;
pub mod schedule;
mod scores;
pub mod slurm;
pub mod spec;
pub mod stages;
mod summary;

pub use batch::Batch;
pub use folder::{Drawing, Folder};
pub use manifest::{Manifest, Timing};
pub use plan::Plan;
pub use scores::{Cell, Row, Scores};
pub use spec::Spec;
pub use stages::Store;
pub use summary::{CONDITIONS, Difference, Filter, Group, Summary};

/// The error of a check or a job that failed, as opposed to bad usage or input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Failed(pub String);
