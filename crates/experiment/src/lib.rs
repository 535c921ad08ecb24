//! Experiments: a [`Spec`] becomes a [`Plan`], whose stages are scheduled, and whose [`Scores`] go
//! into a [`Folder`].

pub mod check;
pub mod claims;
mod folder;
mod plan;
mod run;
pub mod schedule;
mod scores;
pub mod slurm;
pub mod spec;
mod summary;

pub use folder::{Drawing, Folder, Manifest};
pub use plan::Plan;
pub use run::save;
pub use scores::{Cell, Row, Scores};
pub use spec::Spec;
pub use summary::{Filter, Group, Summary};
