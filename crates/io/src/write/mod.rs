//! Writers. Those that take a `Write` go into [`output::replace`](crate::output::replace).

pub mod embedding;
mod npz;
mod spellings;
pub mod split;
pub mod tables;
pub mod topics;
pub mod walks;
