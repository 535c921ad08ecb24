//! Graphs, and what is known of their nodes.

use std::sync::Arc;

use ndarray::Array2;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use tne_context::note;
use tne_io::read::{self, Indexed, Source};
use tne_io::{Given, GivenFeatures};
use tne_numeric::{Ragged, Sparse};
use tne_pipeline::{Column, DataSpec, Dataset, Features, Graph, Labels};

use crate::error::{as_keyword, keywords, to_python};
use crate::nodes::NodeNames;
use crate::session::Session;

type Array<'py, T> = PyReadonlyArray1<'py, T>;

/// The attributes of `_listing.Listing`.
#[derive(FromPyObject)]
struct Listing<'py> {
    sources: Array<'py, u32>,
    targets: Array<'py, u32>,
    weights: Option<Array<'py, f64>>,
    times: Option<Array<'py, f64>>,
    two_way: Option<Array<'py, bool>>,
    firsts: Array<'py, u32>,
    seconds: Array<'py, u32>,
    directed: bool,
    two_sided: bool,
    parallel: bool,
}

/// Features, of which the arrays have a row for each of the graph's nodes.
#[derive(FromPyObject)]
enum FeatureArgument<'py> {
    Dense(Array<'py, f32>),
    /// The length of each row, and its columns and values.
    Sparse(Array<'py, u32>, Array<'py, u32>, Array<'py, f32>),
    Csv(String),
}

/// A graph that has been read, without anything else.
#[pyclass(frozen)]
pub struct Opened(tne_io::Opened);

/// A graph with its labels, features and splits.
#[pyclass(frozen)]
pub struct Data(pub Arc<Dataset>);

/// The edges of a graph, by row.
#[pyclass(frozen)]
pub struct Edges(pub Arc<Graph>);

fn optional<'a, T: numpy::Element>(array: &'a Option<Array<T>>) -> PyResult<Option<&'a [T]>> {
    Ok(array.as_ref().map(Array::as_slice).transpose()?)
}

#[pymethods]
impl Opened {
    /// The file or data set that `spec` names.
    #[staticmethod]
    fn read(py: Python, session: &Session, spec: &str) -> PyResult<Self> {
        session.call(py, |_| Ok(Self(keywords::<DataSpec>(spec)?.open()?)))
    }

    #[staticmethod]
    fn of_listing(
        py: Python,
        session: &Session,
        spec: &str,
        names: Vec<String>,
        listing: Listing,
    ) -> PyResult<Self> {
        let indexed = Indexed {
            names: &names,
            ends: [listing.sources.as_slice()?, listing.targets.as_slice()?],
            weights: optional(&listing.weights)?,
            times: optional(&listing.times)?,
            two_way: optional(&listing.two_way)?,
            declared: [listing.firsts.as_slice()?, listing.seconds.as_slice()?],
            directed: listing.directed,
            two_sided: listing.two_sided,
            parallel: listing.parallel,
        };
        session.call(py, |_| Ok(Self(indexed.load(&keywords::<DataSpec>(spec)?.options())?.into())))
    }

    fn names(&self) -> NodeNames {
        NodeNames(self.0.graph().names().clone())
    }

    /// Adds what `spec` names, and what is given here. `split` is a table in CSV.
    #[pyo3(signature = (session, spec, features, labels, split, test_edges))]
    fn complete(
        &self,
        session: Bound<Session>,
        spec: &str,
        features: Option<FeatureArgument>,
        labels: Option<Vec<(String, String)>>,
        split: Option<String>,
        test_edges: Option<&Self>,
    ) -> PyResult<Data> {
        let nodes = self.0.graph().names();
        let columns = features.as_ref().map(|own| own.columns(nodes.len())).transpose().map_err(to_python)?;
        let table = if let Some(FeatureArgument::Csv(text)) = features { Some(text) } else { None };
        session.get().call(session.py(), |_| {
            let features = match (table, columns) {
                (Some(text), _) => Some(GivenFeatures::Table(Source::new("features", text))),
                (None, Some(columns)) => Some(GivenFeatures::Ready(Features::new(nodes.clone(), columns)?)),
                (None, None) => None,
            };
            let given = Given {
                features,
                labels: labels.map(Labels::from_iter),
                split: split.map(|text| Source::new("split", text)),
                test_edges: test_edges.map(|edges| edges.0.graph().clone()),
            };
            let data = keywords::<DataSpec>(spec)?.complete(self.0.clone(), given)?;
            data.notes.iter().cloned().for_each(note);
            Ok(Data(data))
        })
    }
}

impl FeatureArgument<'_> {
    fn columns(&self, nodes: usize) -> anyhow::Result<Vec<(String, Column)>> {
        Ok(match self {
            Self::Dense(values) => {
                let values = values.as_slice()?.to_vec();
                read::matrix_columns(Array2::from_shape_vec((nodes, values.len() / nodes), values)?)
            }
            Self::Sparse(lengths, columns, values) => {
                let entries = columns.as_slice()?.iter().copied().zip(values.as_slice()?.iter().copied());
                let lengths = lengths.as_slice()?.iter().map(|&length| length as usize);
                vec![(
                    "matrix".into(),
                    Column::Counts(Sparse(Ragged::from_lengths(lengths, entries.collect()))),
                )]
            }
            Self::Csv(_) => Vec::new(),
        })
    }
}

#[pymethods]
impl Edges {
    fn names(&self) -> NodeNames {
        NodeNames(self.0.names().clone())
    }

    fn is_directed(&self) -> bool {
        self.0.is_directed()
    }

    /// Each edge's two ends, one edge after the other.
    fn ends<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        let ends =
            |(u, v, _)| if self.0.names().is_second(u) && !self.0.is_directed() { [v, u] } else { [u, v] };
        PyArray1::from_iter(py, self.0.edges().flat_map(ends))
    }

    fn weights<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f32>>> {
        self.0.is_weighted().then(|| PyArray1::from_iter(py, self.0.edges().map(|(.., weight)| weight)))
    }
}

/// What the columns of a table of edges hold, as JSON, from their `names` and its first `rows`.
#[pyfunction]
pub fn edge_columns(
    names: Vec<String>,
    rows: Vec<Vec<String>>,
    spec: &str,
) -> PyResult<(String, Option<String>)> {
    let find = || {
        let (columns, remark) = read::edge_columns(names, rows, &keywords::<DataSpec>(spec)?.options())?;
        anyhow::Ok((serde_json::to_string(&columns)?, remark.map(|remark| remark.spelled(as_keyword))))
    };
    find().map_err(to_python)
}

/// The positions of the weights and the times among the `names` of the edges' attributes.
#[pyfunction]
pub fn edge_attributes(names: Vec<String>, spec: &str) -> PyResult<[Option<usize>; 2]> {
    let options = keywords::<DataSpec>(spec).map_err(to_python)?.options();
    read::edge_attributes(&names, &options).map_err(to_python)
}

/// The names of a data set's settings.
#[pyfunction]
pub fn data_settings() -> &'static [&'static str] {
    serde_aux::serde_introspection::serde_introspect::<DataSpec>()
}

/// The names of the public data sets.
#[pyfunction]
pub fn dataset_names() -> Vec<String> {
    DataSpec::known_names().map(Into::into).collect()
}

/// A planted graph, and the community of each of its nodes.
#[pyfunction]
pub fn generate(py: Python, session: &Session, settings: &str) -> PyResult<(Edges, Vec<String>)> {
    session.call(py, |context| {
        let (graph, labels) = tne_pipeline::generate(&keywords(settings)?, context)?;
        Ok((Edges(graph.into()), labels.pairs().iter().map(|(_, label)| label.clone()).collect()))
    })
}
