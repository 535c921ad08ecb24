//! The library's calls on an embedding.

use std::path::PathBuf;

use ndarray::{Array2, ArrayView2, Axis};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rayon::prelude::*;
use tne_io::read::{LabelColumns, Source};
use tne_pipeline::task::{Cluster, classify_from, from_settings};
use tne_pipeline::{DataSpec, Effort, Embedding, JoinedLabels, Labels, Listed, Measure, Names};

use crate::data::Data;
use crate::error::keywords;
use crate::graph_calls::{Triples, triples};
use crate::nodes::NodeNames;
use crate::session::Session;

type Measures = Vec<(&'static str, usize, f64)>;

/// Pairs of a node's name and a label, or a file with its columns for nodes and labels.
#[derive(FromPyObject)]
pub enum LabelArgument {
    File(String, Option<String>, Option<String>),
    Pairs(Vec<(String, String)>),
}

impl LabelArgument {
    pub fn join(self, names: &Names) -> tne_context::Result<JoinedLabels> {
        match self {
            Self::File(source, node, label) => {
                DataSpec::labels_for(&source, &LabelColumns { node, label }, names)
            }
            Self::Pairs(pairs) => DataSpec::joined("labels", &Labels::from_iter(pairs), names, Vec::new()),
        }
    }
}

/// An embedding.
#[pyclass(frozen)]
pub struct Vectors(pub Embedding);

/// Row `i` of the result is row `rows[i]` of `matrix`.
fn rearranged(matrix: ArrayView2<f32>, rows: &[i64]) -> Array2<f32> {
    let mut copy = tne_numeric::dense::zeros(rows.len(), matrix.ncols());
    let pairs = copy.axis_iter_mut(Axis(0)).into_par_iter().zip(rows);
    pairs.for_each(|(mut copy, &row)| copy.assign(&matrix.row(row as usize)));
    copy
}

fn listed(measures: Vec<Measure>) -> Measures {
    measures.into_iter().map(|own| (own.metric.into(), own.repeat, own.value)).collect()
}

#[pymethods]
impl Vectors {
    /// From `values` row by row, of which each of `names` has the row at its place in `positions`.
    #[new]
    fn new(
        py: Python,
        session: &Session,
        names: &NodeNames,
        values: PyReadonlyArray1<f32>,
        positions: PyReadonlyArray1<i64>,
    ) -> PyResult<Self> {
        let (values, positions) = (values.as_slice()?, positions.as_slice()?);
        session.call(py, |_| {
            let matrix =
                ArrayView2::from_shape((positions.len(), values.len() / positions.len().max(1)), values)?;
            Ok(Self(Embedding::new(names.0.clone(), rearranged(matrix, positions))?))
        })
    }

    fn write(&self, py: Python, session: &Session, path: PathBuf) -> PyResult<()> {
        session.call(py, |_| Ok(tne_io::write::embedding::write(&self.0, &path)?))
    }

    fn similar<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        node: u32,
        count: usize,
    ) -> PyResult<Triples<'py>> {
        let nearest = session.call(py, |_| Ok(self.0.nearest(node, count)?))?;
        Ok(triples(py, nearest.iter().map(|other| ([node, other.node], other.cosine))))
    }

    fn all_similar<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        count: usize,
        exact: bool,
    ) -> PyResult<Triples<'py>> {
        let effort = if exact { Effort::Exact } else { Effort::Bounded };
        let nearest =
            session.call(py, |context| Ok(tne_pipeline::all_similar(&self.0, count, effort, context)?))?;
        let lists = nearest.iter().zip(0..);
        Ok(triples(
            py,
            lists.flat_map(|(list, node)| list.iter().map(move |other| ([node, other.node], other.cosine))),
        ))
    }

    /// `split` is a table in CSV, and `split_files` are more.
    fn evaluate_labels(
        &self,
        session: Bound<Session>,
        labels: LabelArgument,
        task: &str,
        split: Option<String>,
        split_files: Vec<PathBuf>,
    ) -> PyResult<Measures> {
        session.get().call(session.py(), |context| {
            let splits = DataSpec::splits_for(
                &split_files,
                split.map(|text| Source::new("split", text)),
                self.0.names(),
            )?;
            let task = classify_from(&keywords(task)?, splits)?;
            Ok(listed(tne_pipeline::evaluate_labels(&self.0, &labels.join(self.0.names())?, &task, context)?))
        })
    }

    fn evaluate_clusters(
        &self,
        py: Python,
        session: &Session,
        labels: LabelArgument,
        task: &str,
        data: Option<&Data>,
    ) -> PyResult<Measures> {
        session.call(py, |context| {
            let (labels, task) =
                (labels.join(self.0.names())?, from_settings(Cluster::default(), &keywords(task)?)?);
            let graph = data.map(|data| &*data.0.graph);
            Ok(listed(tne_pipeline::evaluate_clusters(&self.0, &labels, graph, &task, context)?))
        })
    }

    /// Each node, class and probability, and the classes' names.
    fn predict_labels<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        labels: LabelArgument,
        all: bool,
    ) -> PyResult<(Triples<'py>, Vec<String>)> {
        let (predicted, classes) = session.call(py, |context| {
            let (labels, listed) =
                (labels.join(self.0.names())?, if all { Listed::All } else { Listed::Likely });
            Ok((tne_pipeline::predict_labels(&self.0, &labels, listed, context)?, labels.classes.to_vec()))
        })?;
        Ok((triples(py, predicted.iter().map(|own| ([own.node, own.label], own.probability))), classes))
    }
}
