//! A graph with its labels, from a file, a public data set or the generator.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tne_context::{Error, Message, Result, Wanted, admit, note, suggest};
use tne_embedding::Features;
use tne_evaluation::classify::NodeSplit;
use tne_evaluation::links::HeldOut;
use tne_graph::generate::Planted;
use tne_graph::{Graph, JoinedLabels, Labels, Merges, Names, Timeline};
use tne_numeric::Seed;

use crate::read::{self, Format, LabelColumns, Loaded, Options, Source};
use crate::{folders, one_or_many};

/// Where a data set comes from and how it is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataSpec {
    /// Its name in results. By default, the graph's without its extension.
    pub name: Option<String>,
    /// A file, `-` for standard input, or a public data set.
    pub graph: Option<String>,
    /// A planted graph, in place of `graph`.
    pub generate: Option<Planted>,
    /// A file of labels.
    pub labels: Option<String>,
    /// The column or node attribute that holds the labels.
    pub label_column: Option<String>,
    /// The column that holds the nodes in the file of labels.
    pub node_column: Option<String>,
    /// A file of node features, or a public data set that has some.
    pub features: Option<String>,
    /// The columns of that file that are used. By default, all.
    pub feature_columns: Vec<String>,
    /// Whether edges have a direction, even if the file doesn't say so.
    pub directed: bool,
    /// Whether edges have no direction, even if the file says so.
    pub undirected: bool,
    /// Whether the nodes fall into two sides, if the file and the graph's shape are not to decide.
    pub bipartite: Option<bool>,
    /// Whether weights are ignored.
    pub unweighted: bool,
    /// The column or attribute that holds the weights.
    pub weight_column: Option<String>,
    /// Edges of a lower weight are dropped.
    pub min_weight: Option<f64>,
    /// The column or attribute that says when each edge appeared.
    pub time_column: Option<String>,
    /// A file of the edges that link prediction is tested on.
    pub test_edges: Option<PathBuf>,
    /// Files that split the nodes for classification. Each split is a repeat.
    #[serde(deserialize_with = "one_or_many")]
    pub split: Vec<PathBuf>,
    /// The columns of an edge's two ends.
    pub columns: Option<[String; 2]>,
    /// The node attribute that holds the names.
    pub name_attribute: Option<String>,
    /// Whether the first row names the columns, if known.
    pub header: Option<bool>,
    /// The format, if the file doesn't tell.
    pub format: Option<Format>,
    /// Whether all but the largest component is left out.
    pub largest_component: bool,
}

/// A loaded data set.
#[derive(Debug)]
pub struct Dataset {
    /// Its name in results.
    pub name: String,
    /// The graph.
    pub graph: Arc<Graph>,
    /// The labels, if it has any.
    pub labels: Option<JoinedLabels>,
    /// The nodes' features, if any were named.
    pub features: Option<Arc<Features>>,
    /// When the edges appeared, if a column of times was named.
    pub timeline: Option<Timeline>,
    /// The edges to test link prediction on, if a file of them was named.
    pub test_edges: Option<Graph>,
    /// The user's own splits of the nodes.
    pub splits: Arc<[NodeSplit]>,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
    /// A line on what was read, then anything that the user should know.
    pub notes: Vec<Message>,
    /// Why it has no labels, if it has none.
    unlabelled: Message,
}

impl DataSpec {
    /// The file or public data set `graph`, read with the defaults.
    pub fn named(graph: &str) -> Self {
        Self { graph: Some(graph.into()), ..Self::default() }
    }

    /// The names that need no file.
    pub fn known_names() -> impl Iterator<Item = &'static str> {
        ["karate"].into_iter().chain(tne_datasets::entries().iter().map(|entry| entry.name.as_str()))
    }

    /// Its name in results.
    pub fn name(&self) -> String {
        let stem = |graph: &String| {
            Some(Path::new(graph.trim_end_matches(".gz")).file_stem()?.to_string_lossy().into_owned())
        };
        self.name.clone().or(self.graph.as_ref().and_then(stem)).unwrap_or("planted".into())
    }

    /// Reads the graph and its labels.
    pub fn load(&self) -> Result<Arc<Dataset>> {
        let mut files = Vec::new();
        let (Loaded { mut graph, mut labels, timeline, merges, mut notes }, own_labels) =
            self.read_graph(&mut files)?;
        let features = self.read_features(graph.names(), &mut files, &mut notes)?;
        // An edge list can't name a node without edges. Its side, and when it appeared, would be unknown.
        if let (Some(features), None, None) = (&features, graph.names().sides(), &timeline) {
            let grown = graph.with_nodes(features.names());
            if let added @ 1.. = grown.node_count() - graph.node_count() {
                notes.push(format!("{added} nodes have features and no edges").into());
                graph = grown;
            }
        }
        let given = self.labels.as_ref().map(|path| open(path.into(), &mut files)).transpose()?;
        let source = given.or(own_labels);
        if let Some(source) = &source {
            let (read, remarks) = read::labels(source, graph.names(), &self.label_columns())?;
            labels = Ok(read);
            notes.extend(remarks.into_iter().map(|remark| remark.about("labels")));
        }
        notes.extend(lookalikes(graph.names(), "nodes"));
        let in_file =
            |error: Error| if let Some(source) = &source { source.error(error.to_string()) } else { error };
        let mut joined = labels
            .iter()
            .map(|labels| join(labels, graph.names(), &mut notes))
            .next()
            .transpose()
            .map_err(in_file)?;
        let mut splits = Self::splits_for(&self.split, graph.names())?;
        files.extend(self.split.iter().cloned());
        if self.largest_component {
            if timeline.is_some() {
                return Err(Error::unsuitable(
                    "`largest_component` would choose nodes by later edges, so it can't go with `time_column`",
                ));
            }
            let all = graph.names().clone();
            graph = graph.largest_component();
            splits = splits.iter().map(|split| split.renumbered(&all, graph.names())).collect();
            let inside = |labels: &Labels| {
                labels
                    .pairs()
                    .iter()
                    .filter(|(node, _)| graph.names().find(node).is_some())
                    .cloned()
                    .collect::<Labels>()
            };
            joined = labels.iter().map(|labels| inside(labels).join(graph.names())).next().transpose()?;
        }
        notes.insert(0, describe(&graph, merges).about(self.name()));
        Ok(Arc::new(Dataset {
            name: self.name(),
            test_edges: self.read_test_edges(&graph, &mut files)?,
            graph: Arc::new(graph),
            labels: joined.filter(|joined| !joined.nodes.is_empty()),
            features,
            timeline,
            splits,
            files,
            notes,
            unlabelled: labels.err().unwrap_or("it has no labels".into()),
        }))
    }

    fn label_columns(&self) -> LabelColumns {
        LabelColumns { node: self.node_column.clone(), label: self.label_column.clone() }
    }

    /// How its graph's file is read.
    pub fn options(&self) -> Options {
        Options {
            directed: (self.directed || self.undirected).then_some(self.directed),
            bipartite: self.bipartite,
            unweighted: self.unweighted,
            weight_column: self.weight_column.clone(),
            min_weight: self.min_weight,
            time_column: self.time_column.clone(),
            columns: self.columns.clone(),
            header: self.header,
            format: self.format,
            name_attribute: self.name_attribute.clone(),
            label_attribute: self.label_column.clone().filter(|_| self.labels.is_none()),
        }
    }

    /// The graph, and the file of labels that comes with a public one.
    fn read_graph(&self, files: &mut Vec<PathBuf>) -> Result<(Loaded, Option<Source>)> {
        let mut options = self.options();
        let (source, labels) = match (self.graph.as_deref(), &self.generate) {
            (None, Some(planted)) => {
                planted.check().and(admit("the planted graph", planted.memory()))?;
                let (graph, labels) = planted.generate(Seed::new(0))?;
                return Ok((
                    Loaded {
                        graph,
                        labels: Ok(labels),
                        timeline: None,
                        merges: Merges::default(),
                        notes: Vec::new(),
                    },
                    None,
                ));
            }
            (None, None) | (Some(_), Some(_)) => {
                return Err(Error::unsuitable("a data set needs either `graph` or `generate`"));
            }
            (Some(path), _) if is_file(path) => (open(path.into(), files)?, None),
            (Some("karate"), _) => (
                Source::new("karate", tne_datasets::KARATE_EDGES),
                Some(Source::new("karate", tne_datasets::KARATE_LABELS)),
            ),
            (Some(name), _) => {
                let entry = tne_datasets::entries()
                    .iter()
                    .find(|entry| entry.name == name)
                    .ok_or_else(|| not_found(name))?;
                if entry.two_sided_lists {
                    (options.format, options.bipartite) =
                        (Some(Format::Adjlist), options.bipartite.or(Some(true)));
                }
                let mut fetch = |file| open(folders::fetch(file)?, files);
                (fetch(&entry.graph)?, entry.labels.as_ref().map(fetch).transpose()?)
            }
        };
        Ok((read::parse(&source, &options)?, labels))
    }

    fn read_features(
        &self,
        nodes: &Names,
        files: &mut Vec<PathBuf>,
        notes: &mut Vec<Message>,
    ) -> Result<Option<Arc<Features>>> {
        let Some(name) = &self.features else { return Ok(None) };
        let path = match tne_datasets::entries().iter().find(|entry| entry.name == *name && !is_file(name)) {
            Some(entry) => folders::fetch(&entry.graph)?,
            None => name.into(),
        };
        let (features, remarks) = read::features(&open(path, files)?, nodes, &self.feature_columns)?;
        notes.extend(remarks.into_iter().map(|remark| remark.about("features")));
        Ok(Some(Arc::new(features)))
    }

    fn read_test_edges(&self, graph: &Graph, files: &mut Vec<PathBuf>) -> Result<Option<Graph>> {
        let Some(path) = &self.test_edges else { return Ok(None) };
        if self.time_column.is_some() {
            return Err(Error::unsuitable(
                "`test_edges` and `time_column` both choose the test edges; give one",
            ));
        }
        let shares_ids = graph.names().sides().is_some_and(|sides| !sides.prefix.is_empty());
        let options = Options {
            directed: Some(graph.is_directed()),
            bipartite: Some(shares_ids),
            unweighted: self.min_weight.is_none(),
            weight_column: self.min_weight.and(self.weight_column.clone()),
            ..self.options()
        };
        Ok(Some(read::parse(&open(path.clone(), files)?, &options)?.graph))
    }

    /// The splits of `names` in all of `files`.
    pub fn splits_for(files: &[PathBuf], names: &Names) -> Result<Arc<[NodeSplit]>> {
        files.iter().map(|path| read::node_splits(&Source::open(path)?, names)).flatten_ok().collect()
    }

    /// The labels in the file or data set `source`, matched with `names`.
    pub fn labels_for(source: &str, columns: &LabelColumns, names: &Names) -> Result<JoinedLabels> {
        let about = |problem: Message| Error::unsuitable(problem.about(source));
        let (labels, mut notes) = if Self::known_names().any(|name| name == source) && !is_file(source) {
            match Self::named(source).read_graph(&mut Vec::new())? {
                (loaded, Some(file)) => read::labels(&file, loaded.graph.names(), columns)?,
                (loaded, None) => (loaded.labels.map_err(about)?, Vec::new()),
            }
        } else {
            read::labels(&Source::open(Path::new(source))?, names, columns)?
        };
        let joined = join(&labels, names, &mut notes).map_err(|error| about(error.to_string().into()))?;
        refuse_names_as_classes(&joined).map_err(about)?;
        note(format!("{source}: {} labelled nodes, {} labels", joined.nodes.len(), joined.classes.len()));
        notes.into_iter().for_each(note);
        Ok(joined)
    }
}

impl Dataset {
    /// Which of its edges link prediction is tested on.
    pub fn held_out(&self) -> HeldOut<'_> {
        let given = self.test_edges.as_ref().map(HeldOut::Given);
        given.or(self.timeline.as_ref().map(HeldOut::Latest)).unwrap_or_default()
    }

    /// The labels, or the error that there are none.
    pub fn required_labels(&self) -> Result<&JoinedLabels> {
        let labels = self.labels.as_ref().ok_or(self.unlabelled.clone());
        labels
            .and_then(|labels| refuse_names_as_classes(labels).map(|()| labels))
            .map_err(|problem| Error::unsuitable(problem.about(&self.name)))
    }
}

/// Whether `path` is standard input, a file or a folder of parts, rather than a data set's name.
fn is_file(path: &str) -> bool {
    let is_known = || DataSpec::known_names().any(|name| name == path);
    path == "-" || Path::new(path).metadata().is_ok_and(|file| !file.is_dir() || !is_known())
}

fn not_found(name: &str) -> Error {
    match name.contains(['.', '/']) {
        true => {
            Error::system(name, std::io::Error::new(std::io::ErrorKind::NotFound, "there is no such file"))
        }
        false => Error::unsuitable(format!(
            "there is no file or data set `{name}`; {}",
            suggest(name, DataSpec::known_names())
        )),
    }
}

fn open(path: PathBuf, files: &mut Vec<PathBuf>) -> Result<Source> {
    let source = Source::open(&path)?;
    files.extend(read::part_files(&path).unwrap_or_default());
    Ok(source)
}

fn lookalikes(names: &Names, kind: &str) -> Option<Message> {
    names.lookalikes().map(|(a, b)| {
        format!("{a:?} and {b:?} look alike, but names are exact, so they are two {kind}").into()
    })
}

fn join(labels: &Labels, names: &Names, notes: &mut Vec<Message>) -> Result<JoinedLabels> {
    let joined = labels.join(names)?;
    notes.extend(lookalikes(&joined.classes, "labels"));
    if let Some(example) = joined.unmatched.first() {
        notes.push(
            format!("{} labelled names match no node, such as {example:?}", joined.unmatched.len()).into(),
        );
    }
    if (1..names.len()).contains(&joined.nodes.len()) {
        notes.push(
            format!("{} nodes have no label, and are left out of scoring", names.len() - joined.nodes.len())
                .into(),
        );
    }
    Ok(joined)
}

fn refuse_names_as_classes(labels: &JoinedLabels) -> Result<(), Message> {
    if labels.classes.len() >= 10 && labels.classes.len() == labels.sets.items().len() {
        let problem = Message::from("no two nodes share a label; each line needs a node and then its labels");
        return Err(problem.advise("label_column", Wanted::Any, "to pick another column"));
    }
    Ok(())
}

fn describe(graph: &Graph, Merges { merged, dropped }: Merges) -> Message {
    let line = format!(
        "{} nodes, {} edges, {}, {}, {merged} merged, {dropped} dropped, {} isolated",
        graph.node_count(),
        graph.edge_count(),
        if graph.is_weighted() { "weighted" } else { "unweighted" },
        if graph.is_directed() { "directed" } else { "undirected" },
        graph.isolated().len(),
    );
    line.into()
}
