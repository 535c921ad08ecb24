//! GraphML. Nested graphs are flattened, and entities that a document declares are not expanded.

use std::error::Error;

use foldhash::HashMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::marked_up::{Document, Element};
use super::{Fault, limits};

#[derive(Default)]
struct Parser {
    document: Document,
    /// The elements that are open, with their tags.
    open: Vec<(String, Element)>,
    /// The attribute's name for each `key` element's id.
    names: HashMap<String, String>,
    /// The kind of element, the attribute and its default value.
    defaults: Vec<(String, String, String)>,
    text: String,
}

pub(super) fn parse(text: &str) -> Result<Document, Fault> {
    let (mut reader, mut parser) = (Reader::from_str(text), Parser::default());
    reader.config_mut().expand_empty_elements = true;
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event().map_err(|error| Fault::at(offset, error.to_string()))? {
            Event::Eof if parser.open.is_empty() => return Ok(with_names(parser.document)),
            Event::Eof => return Err(Fault::at(offset, "the file ends inside an element")),
            event => parser.take(event, offset).map_err(|error| Fault::at(offset, error.to_string()))?,
        }
    }
}

/// igraph and Neo4j number their nodes `n0`, `n1`, ..., and Cytoscape gives each a `SUID`. The
/// user's own names are then in `name`.
fn with_names(document: Document) -> Document {
    let is_made_up = |node: &Element| {
        let number = node.get("id").and_then(|id| id.strip_prefix('n'));
        number.is_some_and(tne_graph::is_plain_number)
            || node.get("SUID").or(node.get("shared name")).is_some()
    };
    let name_attributes: &[&str] = if document.nodes.iter().all(is_made_up) { &["name"] } else { &[] };
    Document { name_attributes, ..document }
}

fn value<'a>(element: &'a Element, key: &str) -> Option<&'a str> {
    element.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
}

impl Parser {
    fn take(&mut self, event: Event, offset: usize) -> Result<(), Box<dyn Error>> {
        match event {
            Event::Start(tag) => self.start(&tag, offset)?,
            Event::End(_) => self.end(),
            Event::Text(text) => self.text += &text.xml10_content(),
            Event::CData(text) => self.text += &text.xml10_content(),
            Event::GeneralRef(name) => {
                self.text += &quick_xml::escape::unescape(&format!("&{};", name.xml10_content()))?
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart, offset: usize) -> Result<(), Box<dyn Error>> {
        if self.open.len() == limits::NESTING {
            return Err(format!("elements nest deeper than the limit of {}", limits::NESTING).into());
        }
        if self.open.is_empty() && tag.local_name().as_ref() == "gexf" {
            return Err("this is GEXF, which tne doesn't read; export GraphML".into());
        }
        let mut element = Element { offset, attributes: Vec::new() };
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            element.attributes.push((attribute.key.as_ref().into(), value.into()));
        }
        self.text.clear();
        self.open.push((tag.local_name().as_ref().into(), element));
        Ok(())
    }

    fn end(&mut self) {
        let Some((tag, mut element)) = self.open.pop() else { return };
        let text = self.text.trim().to_owned();
        let name =
            |key: &Element| value(key, "attr.name").or(value(key, "id")).unwrap_or_default().to_owned();
        match (tag.as_str(), self.open.last_mut()) {
            ("key", _) => {
                _ = self.names.insert(value(&element, "id").unwrap_or_default().into(), name(&element))
            }
            ("default", Some((_, key))) => {
                self.defaults.push((value(key, "for").unwrap_or("all").into(), name(key), text))
            }
            ("data", Some((_, owner))) => {
                let key = value(&element, "key").unwrap_or_default();
                owner.attributes.push((self.names.get(key).map_or(key, String::as_str).into(), text));
            }
            ("graph", _) => self.document.directed |= value(&element, "edgedefault") == Some("directed"),
            ("node" | "edge", _) => {
                for (kind, name, default) in &self.defaults {
                    if (*kind == tag || kind == "all") && value(&element, name).is_none() {
                        element.attributes.push((name.clone(), default.clone()));
                    }
                }
                if tag == "node" {
                    self.document.nodes.push(element)
                } else {
                    self.document.edges.push(element)
                }
            }
            _ => {}
        }
    }
}
