//! The map of an embedding.

use std::io::Write;
use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use tne_pipeline::settings::Setting;
use tne_pipeline::{DisplayNames, Projection};
use tne_report::map::{Colouring, MapFormat};

use crate::data::Data;
use crate::session::Session;
use crate::vectors::{LabelArgument, Vectors};

/// A map, ready to be written.
#[pyclass(frozen)]
pub struct MapView(tne_report::map::MapView);

/// What a map shows besides its points: the attributes of `_map.Looks`. The lists have an item for each row.
#[derive(FromPyObject)]
struct Looks {
    title: String,
    labels: Option<LabelArgument>,
    values: Option<(String, Vec<Option<f64>>)>,
    names: Vec<Option<String>>,
}

#[pymethods]
impl MapView {
    #[new]
    fn new(
        py: Python,
        session: &Session,
        vectors: &Vectors,
        method: &str,
        looks: Looks,
        data: Option<&Data>,
    ) -> PyResult<Self> {
        session.call(py, |context| {
            let projection = Projection::parse(&method.into())
                .map_err(|problem| anyhow::anyhow!("`method`: {problem}"))?;
            let nodes = vectors.0.names();
            let colouring = match (looks.labels, looks.values, data) {
                (Some(labels), ..) => Colouring::Classes(labels.join(nodes)?),
                (_, Some((title, values)), _) => Colouring::Numbers(title, values),
                (_, _, Some(data)) => Colouring::by_community(&data.0.graph, nodes, context)?,
                _ => Colouring::Plain,
            };
            let points = tne_pipeline::map(&vectors.0, projection, context)?;
            let names = DisplayNames::new(nodes, looks.names);
            Ok(Self(tne_report::map::MapView { title: looks.title, points, colouring, names }))
        })
    }

    /// Each row's x and y.
    fn points<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_slice(py, self.0.points.as_flattened())
    }

    fn page(
        &self,
        py: Python,
        session: &Session,
        vectors: &Vectors,
        data: Option<&Data>,
    ) -> PyResult<String> {
        let graph = data.map(|data| &*data.0.graph);
        session.call(py, |context| {
            Ok(String::from_utf8(self.0.render(MapFormat::Page, &vectors.0, graph, context)?)?)
        })
    }

    fn write(
        &self,
        py: Python,
        session: &Session,
        vectors: &Vectors,
        data: Option<&Data>,
        path: PathBuf,
    ) -> PyResult<()> {
        session.call(py, |context| {
            let bytes =
                self.0.render(MapFormat::of(&path)?, &vectors.0, data.map(|data| &*data.0.graph), context)?;
            Ok(tne_io::output::replace(&path, |out| out.write_all(&bytes))?)
        })
    }
}
