//! What GML and GraphML share: nodes and edges with attributes, tied together by ids.

use foldhash::HashMap;
use itertools::Itertools;
use tne_context::{Message, Wanted};
use tne_graph::{Details, Labels};

use super::labels::without_missing;
use super::table::columns;
use super::table::values::{self, is_number};
use super::weights::Weights;
use super::{Fault, Options, Parsed};

const LABEL_ATTRIBUTES: &[&str] =
    &["community", "class", "group", "category", "club", "modularityclass", "value", "label"];
const OF_STRUCTURE: &[&str] = &["id", "source", "target", "directed", "key"];

/// A node or an edge.
#[derive(Debug, Default)]
pub(super) struct Element {
    pub offset: usize,
    pub attributes: Vec<(String, String)>,
}

#[derive(Debug, Default)]
pub(super) struct Document {
    pub nodes: Vec<Element>,
    pub edges: Vec<Element>,
    /// Whether edges have a direction unless they say otherwise.
    pub directed: bool,
    /// Where ids only tie edges to nodes, the attributes that may hold the names, the likeliest first.
    pub name_attributes: &'static [&'static str],
}

impl Element {
    fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.attributes
            .iter()
            .filter(move |(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, value)| value.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next().filter(|value| !value.is_empty())
    }

    fn required(&self, key: &str) -> Result<&str, Fault> {
        self.get(key).ok_or_else(|| Fault::at(self.offset, format!("`{key}` is missing")))
    }
}

fn keys(elements: &[Element]) -> Vec<&str> {
    let all = elements.iter().flat_map(|element| &element.attributes).map(|(key, _)| key.as_str());
    all.unique_by(|key| key.to_ascii_lowercase()).collect()
}

fn chosen<'a>(keys: &[&'a str], wanted: &str) -> Result<&'a str, Fault> {
    Ok(keys[columns::chosen(keys, keys.len(), wanted).map_err(Fault::whole)?])
}

impl Document {
    pub fn resolve(self, options: &Options) -> Result<Parsed, Fault> {
        let mut parsed = Parsed { parallel: true, ..Parsed::default() };
        let name_key = self.name_key(options, &mut parsed.notes)?;
        let mut names = HashMap::default();
        for node in &self.nodes {
            let (id, name) = (node.required("id")?, node.required(name_key)?);
            if names.insert(id, name).is_some() {
                return Err(Fault::at(node.offset, format!("another node has the id {id}")));
            }
            parsed.edges.add_node(name);
        }
        parsed.labels = match &options.label_attribute {
            Some(wanted) => Ok(self.labels(name_key, chosen(&keys(&self.nodes), wanted)?)),
            None => self.label_key(name_key).map(|key| self.labels(name_key, key)),
        };
        self.add_edges(&names, options, &mut parsed)?;
        Ok(parsed)
    }

    /// The attribute that names the nodes.
    fn name_key<'a>(&'a self, options: &Options, notes: &mut Vec<Message>) -> Result<&'a str, Fault> {
        let repeated = |key: &str| self.nodes.iter().duplicates_by(|node| node.get(key)).next();
        if let Some(wanted) = &options.name_attribute {
            let key = chosen(&keys(&self.nodes), wanted)?;
            return repeated(key).map_or(Ok(key), |node| {
                Err(Fault::at(node.offset, format!("another node has the same `{key}`, or none")))
            });
        }
        let names_all =
            |key: &&str| self.nodes.iter().all(|node| node.get(key).is_some()) && repeated(key).is_none();
        let key = self.name_attributes.iter().copied().find(names_all).unwrap_or("id");
        let is_present = |key: &&str| self.nodes.iter().any(|node| node.get(key).is_some());
        if let Some(passed) =
            self.name_attributes.iter().copied().take_while(|&other| other != key).find(is_present)
        {
            notes.push(format!("`{passed}` repeats or is missing, so nodes are named by `{key}`").into());
        } else if key != "name" && names_all(&"name") {
            let note = Message::from(format!("nodes are named by `{key}`"));
            notes.push(note.advise("name_attribute", Wanted::Text("name".into()), "to name them by that"));
        }
        Ok(key)
    }

    fn label_key(&self, name_key: &str) -> Result<&str, Message> {
        let is_display = |key: &str| {
            let distinct = self.nodes.iter().filter_map(|node| node.get(key)).unique().count();
            key.eq_ignore_ascii_case("label") && 2 * distinct > self.nodes.len() && distinct > 2
        };
        let mut keys = keys(&self.nodes);
        keys.retain(|&key| !key.eq_ignore_ascii_case(name_key) && !is_display(key));
        let found = columns::labels(&keys, LABEL_ATTRIBUTES, |_| false)?.map(|key| keys[key]);
        found.ok_or_else(|| {
            let problem =
                format!("no attribute of the nodes has a name for labels, among: {}", keys.join(", "));
            Message::from(problem).advise("label_column", Wanted::Any, "to name one")
        })
    }

    fn labels(&self, name_key: &str, key: &str) -> Labels {
        let of_node = |node| {
            Element::all(node, key)
                .filter_map(move |label| Some((node.get(name_key)?.into(), label.into(), false)))
        };
        without_missing(self.nodes.iter().flat_map(of_node).collect()).0
    }

    fn add_edges(
        &self,
        names: &HashMap<&str, &str>,
        options: &Options,
        parsed: &mut Parsed,
    ) -> Result<(), Fault> {
        let keys = keys(&self.edges);
        let weight_key = match &options.weight_column {
            Some(wanted) => Some(chosen(&keys, wanted)?),
            None if options.unweighted => None,
            None => columns::weights(&keys).map_err(Fault::whole)?.map(|key| keys[key]),
        };
        let time_key = options.time_column.as_ref().map(|wanted| chosen(&keys, wanted)).transpose()?;
        let own_direction = |edge: &Element| {
            edge.get("directed").map(|flag| ["true", "1"].contains(&flag.to_lowercase().as_str()))
        };
        parsed.directed = self.edges.iter().any(|edge| own_direction(edge).unwrap_or(self.directed));
        let weights = Weights::new(options, []);
        for edge in &self.edges {
            let here = |problem: Message| Fault::at(edge.offset, problem);
            let end = |key| {
                let id = edge.required(key)?;
                names
                    .get(id)
                    .ok_or_else(|| here(format!("the edge names node {id}, which is not declared").into()))
            };
            let details = Details {
                weight: weight_key
                    .and_then(|key| edge.get(key))
                    .map_or(Ok(None), |text| weights.parse(text))
                    .map_err(here)?,
                time: time_key
                    .map(|key| values::time(edge.required(key)?).map_err(|problem| here(problem.into())))
                    .transpose()?,
                two_way: parsed.directed && !own_direction(edge).unwrap_or(self.directed),
            };
            parsed.edges.add(end("source")?, end("target")?, details);
        }
        let could_weigh = |key: &&&str| {
            !OF_STRUCTURE.contains(key)
                && Some(**key) != time_key
                && self.edges.iter().find_map(|edge| edge.get(key)).is_some_and(is_number)
        };
        let ignored = keys.iter().filter(could_weigh).map(|key| format!("`{key}`")).join(", ");
        if weight_key.is_none() && !options.unweighted && !ignored.is_empty() {
            let note = Message::from(format!("ignored the edges' {ignored}"));
            parsed.notes.push(note.advise("weight_column", Wanted::Any, "if one holds the weights"));
        }
        Ok(())
    }
}
