//! A graph from a file of any format.

use std::path::Path;

use tne_context::{Message, Result, Wanted};
use tne_graph::{EdgeList, Graph, Labels, Merges, Names, Rules, SideRule, Timeline};

use super::table::values::MISSING;
use super::{Format, Source, adjacency, dense, edges, gml, graphml, mat, matrix_market, npz, vectors};

/// How to read a graph. The defaults suit most files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// Whether edges have a direction, if the file is not to decide.
    pub directed: Option<bool>,
    /// Whether the nodes fall into two sides, if the file and the graph's shape are not to decide.
    pub bipartite: Option<bool>,
    /// Ignore weights.
    pub unweighted: bool,
    /// The weights' column or attribute, by name or by number from 1.
    pub weight_column: Option<String>,
    /// Edges of a lower weight are dropped.
    pub min_weight: Option<f64>,
    /// The column or attribute that says when each edge appeared.
    pub time_column: Option<String>,
    /// The columns of an edge's two ends, by name or by number from 1.
    pub columns: Option<[String; 2]>,
    /// Whether the first row names the columns, if known.
    pub header: Option<bool>,
    /// The format, if the file doesn't tell.
    pub format: Option<Format>,
    /// The node attribute that holds the names.
    pub name_attribute: Option<String>,
    /// The node attribute that holds the labels.
    pub label_attribute: Option<String>,
}

/// What a reader found in a file.
#[derive(Debug)]
pub(super) struct Parsed {
    pub edges: EdgeList,
    /// Whether the file says that its edges have a direction.
    pub directed: bool,
    /// Whether a comment suggests so.
    pub mentions_direction: bool,
    /// Whether the file says that sources and targets are different kinds of node.
    pub two_sided: bool,
    /// Whether each listed edge is one of its own.
    pub parallel: bool,
    pub labels: Result<Labels, Message>,
    pub notes: Vec<Message>,
}

impl Default for Parsed {
    fn default() -> Self {
        Self {
            edges: EdgeList::default(),
            directed: false,
            mentions_direction: false,
            two_sided: false,
            parallel: false,
            labels: Err("it has no labels".into()),
            notes: Vec::new(),
        }
    }
}

/// A graph with what else its file held.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The graph.
    pub graph: Graph,
    /// The labels stored with the nodes, or why there are none.
    pub labels: Result<Labels, Message>,
    /// When the edges appeared, if that was asked for.
    pub timeline: Option<Timeline>,
    /// Listed edges that were merged or dropped.
    pub merges: Merges,
    /// What the reader passed over.
    pub notes: Vec<Message>,
}

/// Reads the graph at `path`, or on standard input if that is `-`.
pub fn graph(path: &Path, options: &Options) -> Result<Loaded> {
    parse(&Source::open(path)?, options)
}

/// Reads the graph in `source`.
pub fn parse(source: &Source, options: &Options) -> Result<Loaded> {
    let format = options.format.unwrap_or_else(|| Format::of(source));
    refuse_idle(format, options).map_err(|problem| source.error(problem))?;
    let parsed = match format {
        Format::Edgelist if options.columns.is_none() && vectors::is_word2vec(source) => {
            Err(source.error(vectors::NOT_A_GRAPH))
        }
        Format::Edgelist => source.parse_text(|text| edges::of_text(text, options)),
        Format::Parquet => source.parse_parquet(|table| edges::of_table(table, options)),
        Format::Adjlist => source.parse_text(adjacency::parse),
        Format::Matrix => source.parse_text(|text| dense::of_text(text, options)),
        Format::Gml => source.parse_text(|text| gml::parse(text)?.resolve(options)),
        Format::Graphml => source.parse_text(|text| graphml::parse(text)?.resolve(options)),
        Format::Mtx => source.parse_text(|text| matrix_market::parse(text, options)),
        Format::Mat => mat::parse(source.bytes(), options).map_err(|problem| source.error(problem)),
        Format::Npz => npz::parse(source.bytes(), options).map_err(|problem| source.error(problem)),
    };
    parsed?.build(options).map_err(|problem| source.error(problem))
}

/// The labels in a graph's file. Its nodes go by the attribute under which most are among `nodes`,
/// since the graph may have been read with another than the default.
pub(super) fn parse_as_meant_for(
    source: &Source,
    options: Options,
    nodes: &Names,
) -> Result<Result<Labels, Message>> {
    let loaded = parse(source, &options)?;
    if **loaded.graph.names() == **nodes {
        return Ok(loaded.labels);
    }
    let by = |attribute: &str| {
        parse(source, &Options { name_attribute: Some(attribute.into()), ..options.clone() }).ok()
    };
    let same_nodes =
        ["id", "name", "label"].into_iter().filter_map(by).find(|other| **other.graph.names() == **nodes);
    Ok(same_nodes.unwrap_or(loaded).labels)
}

/// Refuses a setting that names a column or attribute, where the format has none.
fn refuse_idle(format: Format, options: &Options) -> Result<(), Message> {
    let is_table = matches!(format, Format::Edgelist | Format::Parquet);
    let is_marked_up = matches!(format, Format::Gml | Format::Graphml);
    let idle = [
        (options.columns.is_some() && !is_table, "columns for an edge's ends"),
        (options.weight_column.is_some() && !is_table && !is_marked_up, "column of weights"),
        (options.time_column.is_some() && !is_table && !is_marked_up, "column of times"),
        (options.name_attribute.is_some() && !is_marked_up, "attributes for the nodes' names"),
    ];
    idle.iter()
        .find(|(is_idle, _)| *is_idle)
        .map_or(Ok(()), |(_, what)| Err(format!("this format has no {what} to choose").into()))
}

impl Parsed {
    pub fn build(mut self, options: &Options) -> Result<Loaded, Message> {
        let sides = match (options.bipartite, self.two_sided) {
            (Some(false), _) => SideRule::No,
            (_, true) => SideRule::ByEnds,
            (Some(true), false) => SideRule::Yes,
            (None, false) => SideRule::ByShape,
        };
        let directed = options.directed.unwrap_or(self.directed);
        // Two directed edges between a pair may be one undirected edge, listed both ways.
        let parallel = self.parallel && directed == self.directed;
        let (graph, merges, timeline) = self.edges.build_by(Rules { directed, sides, parallel });
        if graph.arc_count() == 0 {
            return Err("there are no edges".into());
        }
        if let Some(name) =
            graph.names().iter().find(|name| name.bytes().any(|byte| matches!(byte, b'\n' | b'\r' | 0x1f)))
        {
            return Err(format!("a name can't hold a line break or a list, as {:.60?} does", name).into());
        }
        // A file that lists its edges both ways loses nothing.
        let loses_direction = !directed && merges.merged + graph.self_loops() < graph.edge_count();
        if self.mentions_direction && loses_direction && options.directed.is_none() {
            self.notes.push(Message::from("the file calls its edges directed").advise(
                "directed",
                Wanted::On,
                "to read them so",
            ));
        }
        self.notes.extend(sides_note(graph.names(), options));
        let missing = MISSING.iter().filter(|name| graph.names().find(name).is_some());
        let missing = missing.map(|name| {
            format!("{name:?} is read as a node; if it stands for a missing value, remove those rows")
        });
        self.notes.extend(missing.map(Message::from));
        Ok(Loaded { graph, labels: self.labels, timeline, merges, notes: self.notes })
    }
}

fn sides_note(names: &Names, options: &Options) -> Option<Message> {
    let sides = names.sides()?;
    let seconds = sides.is_second.iter().filter(|&&is_second| is_second).count();
    let mut note = format!("the graph has two sides, of {} and {seconds} nodes", names.len() - seconds);
    if !sides.prefix.is_empty() {
        note += &format!(", which share ids, so the second's names start with `{}`", sides.prefix);
    }
    let note = Message::from(note);
    Some(if options.bipartite.is_none() {
        note.advise("bipartite", Wanted::Off, "if any two nodes may link")
    } else {
        note
    })
}
