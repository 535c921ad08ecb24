//! What GML and GraphML share: nodes and edges with attributes, tied together by ids.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::columns::{parse_weight, weight_column};
use super::{Fault, Options, Parsed};

const LABEL_ATTRIBUTES: &[&str] = &["community", "class", "group", "category", "club", "value", "label"];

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
    pub directed: bool,
    /// The attribute that holds a node's name, where the id only ties edges to it.
    pub name_attribute: Option<&'static str>,
}

impl Element {
    fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.attributes
            .iter()
            .filter(move |(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, value)| value.as_str())
    }

    fn required(&self, key: &str) -> Result<&str, Fault> {
        self.all(key).next().ok_or_else(|| Fault::at(self.offset, format!("`{key}` is missing")))
    }
}

fn keys(elements: &[Element]) -> Vec<&str> {
    elements.iter().flat_map(|element| &element.attributes).map(|(key, _)| key.as_str()).unique().collect()
}

impl Document {
    pub fn resolve(self, options: &Options) -> Result<Parsed, Fault> {
        let mut parsed = Parsed { directed: self.directed, ..Parsed::default() };
        let label_key = self.label_key(options)?;
        let (mut names, mut taken, mut labels) = (HashMap::default(), HashSet::default(), Vec::new());
        for node in &self.nodes {
            let id = node.required("id")?;
            let name =
                self.name_attribute.and_then(|key| node.all(key).find(|name| !name.is_empty())).unwrap_or(id);
            if names.insert(id, name).is_some() || !taken.insert(name) {
                return Err(Fault::at(
                    node.offset,
                    format!("another node has the id {id} or the name {name:?}"),
                ));
            }
            parsed.edges.add_node(name);
            labels.extend(
                label_key.iter().flat_map(|key| node.all(key)).filter(|l| !l.is_empty()).map(|l| (name, l)),
            );
        }
        parsed.labels = labels.into_iter().collect();
        let edge_keys = keys(&self.edges);
        let weight_key = weight_column(&edge_keys, options).map_err(Fault::whole)?.map(|key| edge_keys[key]);
        for edge in &self.edges {
            let end = |key| {
                let id = edge.required(key)?;
                names.get(id).ok_or_else(|| {
                    Fault::at(edge.offset, format!("the edge names node {id}, which is not declared"))
                })
            };
            let weight = weight_key.and_then(|key| edge.all(key).next()).map(parse_weight).transpose();
            parsed.edges.add_edge(
                end("source")?,
                end("target")?,
                weight.map_err(|e| Fault::at(edge.offset, e))?,
            );
        }
        Ok(parsed)
    }

    fn label_key<'a>(&self, options: &'a Options) -> Result<Option<&'a str>, Fault> {
        let keys = keys(&self.nodes);
        let present = |wanted: &str| keys.iter().any(|key| key.eq_ignore_ascii_case(wanted));
        match options.label_attribute.as_deref() {
            Some(wanted) if present(wanted) => Ok(Some(wanted)),
            Some(wanted) => {
                Err(Fault::whole(format!("no node has the attribute `{wanted}`, only: {}", keys.join(", "))))
            }
            None => Ok(LABEL_ATTRIBUTES
                .iter()
                .copied()
                .find(|&key| Some(key) != self.name_attribute && present(key))),
        }
    }
}
