//! The module `tne._native`. It converts arguments, results and errors, and computes nothing.
//!
//! Settings arrive as JSON. Nodes arrive and leave as rows, in the canonical order of their names.

mod computed;
mod data;
mod error;
mod function;
mod graph_calls;
mod map;
mod nodes;
mod session;
mod specs;
mod vectors;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: tne_context::CountingAllocator = tne_context::CountingAllocator;

/// Runs the command line, and returns its exit code. `program` is how to start it again.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>, program: Vec<OsString>) -> u8 {
    py.detach(|| tne::main(arguments, program))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::data::{
        Data, Edges, Opened, data_settings, dataset_names, edge_attributes, edge_columns, generate,
    };
    #[pymodule_export]
    use super::graph_calls::link_settings;
    #[pymodule_export]
    use super::main;
    #[pymodule_export]
    use super::nodes::NodeNames;
    #[pymodule_export]
    use super::session::Session;
    #[pymodule_export]
    use super::specs::{check, run};
    #[pymodule_export]
    use super::{computed::Computed, map::MapView, vectors::Vectors};

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        tne::silence_decoders();
        Ok(())
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
