//! The names of a graph's or an embedding's nodes.

use std::collections::HashSet;

use numpy::PyArray1;
use pyo3::prelude::*;
use tne_pipeline::{DisplayNames, Names, Sides};

use crate::error::to_python;

/// Names in canonical order.
#[pyclass(frozen)]
pub struct NodeNames(pub Names);

#[pymethods]
impl NodeNames {
    /// A second side is its prefix and its nodes' names.
    #[new]
    #[pyo3(signature = (names, second_side = None))]
    fn new(names: Vec<String>, second_side: Option<(String, HashSet<String>)>) -> Self {
        let names = Names::new(names);
        let Some((prefix, seconds)) = second_side else { return Self(names) };
        let is_second = names.iter().map(|name| seconds.contains(name)).collect();
        Self(names.with_sides(Sides { is_second, prefix }))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn texts(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    /// The row of each of `names`, or -1.
    fn rows<'py>(&self, py: Python<'py>, names: Vec<String>) -> Bound<'py, PyArray1<i64>> {
        let known: foldhash::HashMap<&String, i64> = self.0.iter().zip(0..).collect();
        PyArray1::from_iter(py, names.iter().map(|name| known.get(name).copied().unwrap_or(-1)))
    }

    /// The row of `name`, or an error that suggests a near one.
    fn find(&self, name: &str) -> PyResult<u32> {
        DisplayNames::none(&self.0).find(name).map_err(to_python)
    }

    /// What stands before the ids of the second side, and which rows are on it, if there are two.
    fn sides(&self) -> Option<(&str, Vec<bool>)> {
        self.0.sides().map(|sides| (sides.prefix.as_str(), sides.is_second.clone()))
    }
}
