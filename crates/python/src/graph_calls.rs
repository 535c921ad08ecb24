//! The library's calls on a graph.

use itertools::Itertools;
use numpy::PyArray1;
use pyo3::prelude::*;
use serde_json::json;
use tne_pipeline::settings::Form;
use tne_pipeline::task::{Links, from_settings};
use tne_pipeline::{Auto, Listing, Measure, ROLE_MEASURES, Recipe, Settings};

use crate::computed::Computed;
use crate::data::{Data, Edges};
use crate::error::keywords;
use crate::nodes::NodeNames;
use crate::session::Session;
use crate::vectors::{LabelArgument, Vectors};

type Rows<'py> = Bound<'py, PyArray1<u32>>;
type Numbers<'py> = Bound<'py, PyArray1<f32>>;
type ByMetric = Vec<(&'static str, f64)>;

/// Three columns of a table.
pub type Triples<'py> = (Rows<'py>, Rows<'py>, Numbers<'py>);

pub fn triples(py: Python<'_>, rows: impl Iterator<Item = ([u32; 2], f32)>) -> Triples<'_> {
    let (first, second, numbers) = rows.map(|([first, second], number)| (first, second, number)).multiunzip();
    (PyArray1::from_vec(py, first), PyArray1::from_vec(py, second), PyArray1::from_vec(py, numbers))
}

impl Data {
    fn recipe(&self, defaults: Settings, settings: &str) -> anyhow::Result<Recipe> {
        Ok(Recipe::from_given(defaults, keywords(settings)?)?.with_features(self.0.features.clone()))
    }
}

#[pymethods]
impl Data {
    fn names(&self) -> NodeNames {
        NodeNames(self.0.graph.names().clone())
    }

    fn info(&self, py: Python, session: &Session) -> PyResult<String> {
        session.call(py, |_| Ok(serde_json::to_string(&self.0.info())?))
    }

    /// The number of its edges, if all of `edges` are among them.
    fn size_if_holding(&self, edges: &Edges) -> Option<usize> {
        let (own, part) = (&self.0.graph, &edges.0);
        let rows: Vec<u32> = part.names().iter().map(|name| own.names().find(name)).collect::<Option<_>>()?;
        part.edges()
            .all(|(u, v, _)| own.has_edge(rows[u as usize], rows[v as usize]))
            .then(|| own.edge_count())
    }

    /// Refuses features that repeat the labels.
    fn refuse_labels(&self, py: Python, session: &Session, labels: LabelArgument) -> PyResult<()> {
        let (Some(features), names) = (&self.0.features, self.0.graph.names()) else { return Ok(()) };
        session.call(py, |_| Ok(features.refuse_labels(&labels.join(names)?, names)?))
    }

    fn embed(
        &self,
        py: Python,
        session: &Session,
        settings: &str,
        save_topics: Option<std::path::PathBuf>,
    ) -> PyResult<Computed> {
        session.call(py, |context| {
            let recipe = self.recipe(Settings::new(), settings)?;
            anyhow::ensure!(save_topics.is_none() || recipe.topics.is_some(), "save_topics needs topics");
            let embedded = tne_pipeline::embed_with_topics(&self.0.graph, &recipe, context)?;
            if let Some((folder, (topics, vectors))) = save_topics.zip(embedded.topics) {
                tne_io::write::topics::write(&topics, &vectors, embedded.embedding.names(), &folder, false)?;
            }
            Ok(embedded.embedding.into())
        })
    }

    /// Vectors in the coordinates of `old`, which stay as they are if it `keeps` them.
    fn anchored(
        &self,
        py: Python,
        session: &Session,
        settings: &str,
        old: &Vectors,
        keeps: bool,
    ) -> PyResult<Computed> {
        let place = if keeps { tne_pipeline::extend } else { tne_pipeline::align };
        session.call(py, |context| {
            let recipe = self.recipe(Settings::new(), settings)?;
            Ok(place(&self.0.graph, &old.0, &recipe, context)?.embedding.into())
        })
    }

    /// Each node, community and probability, and the modularity.
    fn communities<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        settings: &str,
    ) -> PyResult<(Triples<'py>, f64)> {
        let found = session.call(py, |context| {
            Ok(tne_pipeline::communities(&self.0.graph, &self.recipe(Settings::new(), settings)?, context)?)
        })?;
        let rows = found.memberships.iter().map(|own| ([own.node, own.community], own.probability));
        Ok((triples(py, rows), found.modularity))
    }

    /// Each node's main role, its shares row by row, and what the roles mean as JSON.
    fn roles<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        count: Option<usize>,
    ) -> PyResult<(Vec<usize>, Numbers<'py>, String)> {
        let count = count.map_or(Auto::Automatic, Auto::Fixed);
        let found = session.call(py, |context| Ok(tne_pipeline::roles(&self.0.graph, count, context)?))?;
        let meanings = json!({ "columns": ROLE_MEASURES, "data": found.meanings });
        Ok((found.main, PyArray1::from_iter(py, found.shares.iter().copied()), meanings.to_string()))
    }

    /// The walks end to end, and their lengths.
    fn walks<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        settings: &str,
    ) -> PyResult<(Rows<'py>, Vec<usize>)> {
        let (nodes, lengths) = session.call(py, |context| {
            let recipe = self.recipe(toml::toml! { topics = "none" }, settings)?;
            let (mut nodes, mut lengths) = (Vec::new(), Vec::new());
            for block in tne_pipeline::walks(&self.0.graph, &recipe, context)?.blocks() {
                nodes.extend_from_slice(block.items());
                lengths.extend(block.iter().map(<[_]>::len));
                tne_context::checkpoint()?;
            }
            Ok((nodes, lengths))
        })?;
        Ok((PyArray1::from_vec(py, nodes), lengths))
    }

    fn predict_links<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        settings: &str,
        nodes: Vec<String>,
        top: usize,
        per_node: Option<usize>,
    ) -> PyResult<Triples<'py>> {
        let nodes = nodes.iter().map(String::as_str).collect_vec();
        let listing = Listing::new(top, per_node, !nodes.is_empty());
        let predicted = session.call(py, |context| {
            let recipe = self.recipe(Settings::new(), settings)?;
            Ok(tne_pipeline::predict_links(&self.0.graph, &recipe, &nodes, listing, context)?)
        })?;
        Ok(triples(py, predicted.links.iter().map(|link| (link.ends(self.0.graph.names()), link.log_odds))))
    }

    /// Each scorer with its metrics.
    fn evaluate_links(
        &self,
        py: Python,
        session: &Session,
        settings: &str,
        task: &str,
    ) -> PyResult<Vec<(&'static str, ByMetric)>> {
        let scores = session.call(py, |context| {
            let (recipe, task) =
                (self.recipe(Settings::new(), settings)?, from_settings(Links::default(), &keywords(task)?)?);
            Ok(tne_pipeline::evaluate_links(&self.0.graph, self.0.held_out(), &recipe, &task, context)?)
        })?;
        let named =
            |measures: &[Measure]| measures.iter().map(|own| (own.metric.into(), own.value)).collect();
        Ok(scores.measures.iter().map(|(scorer, measures)| (*scorer, named(measures))).collect())
    }

    /// The training graph, and its test pairs with a 1 for each edge.
    fn split_links<'py>(
        &self,
        py: Python<'py>,
        session: &Session,
        task: &str,
    ) -> PyResult<(Edges, Triples<'py>)> {
        let split = session.call(py, |context| {
            let task = from_settings(Links::default(), &keywords(task)?)?;
            Ok(tne_pipeline::split_links(&self.0.graph, self.0.held_out(), &task, context)?)
        })?;
        let marked = [(&split.test.edges, 1.0), (&split.test.non_edges, 0.0)];
        let pairs =
            marked.into_iter().flat_map(|(pairs, mark)| pairs.iter().map(move |&pair| (pair.into(), mark)));
        let pairs = triples(py, pairs);
        Ok((Edges(split.graph.into()), pairs))
    }
}

/// The names of the settings of link prediction.
#[pyfunction]
pub fn link_settings() -> Vec<&'static str> {
    Form::fields(&mut Links::default()).iter().map(|field| field.name).collect()
}
