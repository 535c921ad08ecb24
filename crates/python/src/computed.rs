//! Hands new vectors to NumPy without a copy.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use tne_io::read;
use tne_pipeline::{Embedding, Names};

use crate::nodes::NodeNames;
use crate::session::Session;

/// New vectors, on their way to NumPy.
#[pyclass]
pub struct Computed {
    names: Names,
    values: Vec<f32>,
}

impl From<Embedding> for Computed {
    fn from(embedding: Embedding) -> Self {
        let (names, vectors) = (embedding.names().clone(), embedding.into_vectors());
        let values = if vectors.is_standard_layout() {
            vectors.into_raw_vec_and_offset().0
        } else {
            vectors.into_iter().collect()
        };
        Self { names, values }
    }
}

#[pymethods]
impl Computed {
    #[staticmethod]
    fn read(py: Python, session: &Session, path: PathBuf) -> PyResult<Self> {
        session.call(py, |_| Ok(read::embedding(&path)?.into()))
    }

    fn names(&self) -> NodeNames {
        NodeNames(self.names.clone())
    }

    /// Gives up its numbers, with the rows in this `order`. They are moved in place, since they can fill the memory.
    fn take<'py>(
        &mut self,
        py: Python<'py>,
        order: PyReadonlyArray1<i64>,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (mut values, mut order) = (std::mem::take(&mut self.values), order.as_slice()?.to_vec());
        let dim = values.len() / order.len();
        py.detach(|| {
            for start in 0..order.len() {
                // The start's row travels along its cycle, and each swap puts another in its place.
                let mut place = start;
                loop {
                    let source = std::mem::replace(&mut order[place], place as i64) as usize;
                    if source == start || source == place {
                        break;
                    }
                    let rows = values.get_disjoint_mut([place, source].map(|row| row * dim..(row + 1) * dim));
                    let [first, second] = rows.expect("they are two rows");
                    first.swap_with_slice(second);
                    place = source;
                }
            }
        });
        Ok(PyArray1::from_vec(py, values))
    }
}
