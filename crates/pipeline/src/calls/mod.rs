//! One call for each thing that a user asks of a graph or an embedding.

mod anchor;
mod clusters;
mod communities;
mod embed;
mod generate;
mod labels;
mod links;
mod map;
mod missing_links;
mod roles;
mod similar;

pub use anchor::*;
pub use clusters::*;
pub use communities::*;
pub use embed::*;
pub use generate::*;
pub use labels::*;
pub use links::*;
pub use map::*;
pub use missing_links::*;
pub use roles::*;
pub use similar::*;
