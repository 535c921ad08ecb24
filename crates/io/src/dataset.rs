//! A graph with its labels, from a file, a public data set or the generator.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tne_context::{Error, Message, Result, suggest};
use tne_graph::generate::Planted;
use tne_graph::{Graph, JoinedLabels, Labels, Merges, Names};
use tne_numeric::Seed;

use crate::folders;
use crate::read::{self, Format, Loaded, Options, Source};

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
    /// Whether edges have a direction.
    pub directed: bool,
    /// Whether weights are ignored.
    pub unweighted: bool,
    /// The column or attribute that holds the weights.
    pub weight_column: Option<String>,
    /// The columns of an edge's two ends.
    pub columns: Option<[String; 2]>,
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
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
    /// A line on what was read, then anything that the user should know.
    pub notes: Vec<Message>,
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
        let (Loaded { mut graph, mut labels, merges, mut notes }, own_labels) =
            self.read_graph(&mut files)?;
        let given = self.labels.as_ref().map(|path| open(path.into(), &mut files)).transpose()?;
        let source = given.or(own_labels);
        if let Some(source) = &source {
            labels = read::labels(source, graph.names(), self.label_column.as_deref())?;
        }
        let mut joined = join(&labels, graph.names(), &mut notes).map_err(|error| match source {
            Some(source) => source.error(error),
            None => error,
        })?;
        if self.largest_component {
            graph = graph.largest_component();
            let inside: Labels = labels
                .pairs()
                .iter()
                .filter(|(node, _)| graph.names().find(node).is_some())
                .cloned()
                .collect();
            joined = join(&inside, graph.names(), &mut Vec::new())?;
        }
        notes.insert(0, format!("{}: {}", self.name(), describe(&graph, merges)));
        let notes = notes.into_iter().map(Into::into).collect();
        Ok(Arc::new(Dataset { name: self.name(), graph: Arc::new(graph), labels: joined, files, notes }))
    }

    /// The graph, and the file of labels that comes with a public one.
    fn read_graph(&self, files: &mut Vec<PathBuf>) -> Result<(Loaded, Option<Source>)> {
        let (source, labels) = match (self.graph.as_deref(), &self.generate) {
            (None, Some(planted)) => {
                let (graph, labels) = planted.generate(Seed::new(0))?;
                return Ok((Loaded { graph, labels, merges: Merges::default(), notes: Vec::new() }, None));
            }
            (None, None) | (Some(_), Some(_)) => {
                return Err(Error::unsuitable("a data set needs either `graph` or `generate`"));
            }
            (Some(path), _) if path == "-" || Path::new(path).metadata().is_ok_and(|file| !file.is_dir()) => {
                (open(path.into(), files)?, None)
            }
            (Some("karate"), _) => (
                Source::new("karate", tne_datasets::KARATE_EDGES),
                Some(Source::new("karate", tne_datasets::KARATE_LABELS)),
            ),
            (Some(name), _) => {
                let entry = tne_datasets::entries().iter().find(|entry| entry.name == name).ok_or_else(
                    || match name.contains(['.', '/']) {
                        true => Error::unsuitable(format!("{name}: there is no such file")),
                        false => Error::unsuitable(format!(
                            "there is no file or data set `{name}`; {}",
                            suggest(name, Self::known_names())
                        )),
                    },
                )?;
                let mut fetch = |file| open(folders::fetch(file)?, files);
                (fetch(&entry.graph)?, entry.labels.as_ref().map(fetch).transpose()?)
            }
        };
        let options = Options {
            directed: self.directed,
            unweighted: self.unweighted,
            weight_column: self.weight_column.clone(),
            columns: self.columns.clone(),
            header: self.header,
            format: self.format,
            label_attribute: self.label_column.clone().filter(|_| self.labels.is_none()),
        };
        Ok((read::parse(&source, &options)?, labels))
    }

    /// The labels in the file or data set `source`, matched with `names`.
    pub fn labels_for(source: &str, column: Option<&str>, names: &Names) -> Result<JoinedLabels> {
        let mut notes = Vec::new();
        let labels = if Self::known_names().any(|name| name == source) && !Path::new(source).is_file() {
            match Self::named(source).read_graph(&mut Vec::new())? {
                (loaded, Some(file)) => read::labels(&file, loaded.graph.names(), column)?,
                (loaded, None) => loaded.labels,
            }
        } else {
            read::labels(&Source::open(Path::new(source))?, names, column)?
        };
        let joined = join(&labels, names, &mut notes)
            .map_err(|error| Error::unsuitable(format!("{source}: {error}")))?;
        let labels = usable(joined.as_ref(), source)?;
        notes.insert(
            0,
            format!("{source}: {} labelled nodes, {} labels", labels.nodes.len(), labels.classes.len()),
        );
        notes.into_iter().for_each(tne_context::note);
        Ok(labels.clone())
    }
}

fn open(path: PathBuf, files: &mut Vec<PathBuf>) -> Result<Source> {
    let source = Source::open(&path)?;
    files.push(path);
    Ok(source)
}

fn join(labels: &Labels, names: &Names, notes: &mut Vec<String>) -> Result<Option<JoinedLabels>> {
    let joined = labels.join(names)?;
    for (kind, (a, b)) in [("nodes", names), ("labels", &joined.classes)]
        .iter()
        .filter_map(|(kind, names)| Some((kind, names.lookalikes()?)))
    {
        notes.push(format!("{a:?} and {b:?} look alike, but names are exact, so they are two {kind}"));
    }
    if let Some(example) = joined.unmatched.first() {
        notes.push(format!("{} labelled names match no node, such as {example:?}", joined.unmatched.len()));
    }
    if (1..names.len()).contains(&joined.nodes.len()) {
        notes.push(format!(
            "{} nodes have no label, and are left out of scoring",
            names.len() - joined.nodes.len()
        ));
    }
    Ok((!joined.nodes.is_empty()).then_some(joined))
}

/// Refuses labels that can't be classes, such as a column of names.
fn usable<'a>(labels: Option<&'a JoinedLabels>, source: &str) -> Result<&'a JoinedLabels> {
    let labels = labels.ok_or_else(|| Error::unsuitable(format!("`{source}` has no labels")))?;
    if labels.classes.len() >= 10 && labels.classes.len() == labels.sets.items().len() {
        return Err(Error::unsuitable(format!(
            "no two nodes of `{source}` share a label; each line needs a node and then its labels, and --label-column picks a column"
        )));
    }
    Ok(labels)
}

fn describe(graph: &Graph, Merges { merged, dropped }: Merges) -> String {
    format!(
        "{} nodes, {} edges, {}, {}, {merged} merged, {dropped} dropped, {} isolated",
        graph.node_count(),
        graph.edge_count(),
        if graph.is_weighted() { "weighted" } else { "unweighted" },
        if graph.is_directed() { "directed" } else { "undirected" },
        graph.isolated().len(),
    )
}

impl Dataset {
    /// The labels, or the error that there are none.
    pub fn required_labels(&self) -> Result<&JoinedLabels> {
        usable(self.labels.as_ref(), &self.name)
    }
}
