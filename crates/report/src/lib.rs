//! Tables, plots and one HTML page, made from a run's folder alone; and the pictures of other results.

mod charts;
mod layout;
pub mod map;
mod names;
mod page;
pub mod plot;
mod report;
mod roles;
mod table;
mod tables;
pub mod verdict;

pub use report::Report;
pub use roles::role_meanings;
pub use table::Table;
