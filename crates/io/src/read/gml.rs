//! GML (Himsolt 1997): nested lists of keys and values.

use super::marked_up::{Document, Element};
use super::{Fault, limits};

/// A bracket, a word, or a string with its quotes, each with its offset.
struct Tokens<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Tokens<'a> {
    fn next(&mut self) -> Result<Option<(usize, &'a str)>, Fault> {
        loop {
            let rest = self.text[self.offset..].trim_start();
            let start = self.text.len() - rest.len();
            let length = match rest.as_bytes().first() {
                None => return Ok(None),
                Some(b'[' | b']') => 1,
                Some(b'#') => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                Some(b'"') => {
                    2 + rest[1..].find('"').ok_or_else(|| Fault::at(start, "the string never ends"))?
                }
                Some(_) => rest.find(|c: char| c.is_whitespace() || "[]\"".contains(c)).unwrap_or(rest.len()),
            };
            self.offset = start + length;
            if !rest.starts_with('#') {
                return Ok(Some((start, &rest[..length])));
            }
        }
    }
}

pub(super) fn parse(text: &str) -> Result<Document, Fault> {
    let mut document = Document { name_attributes: &["label", "name"], ..Document::default() };
    let (mut tokens, mut path, mut element) = (Tokens { text, offset: 0 }, Vec::new(), Element::default());
    while let Some((offset, key)) = tokens.next()? {
        if key == "]" {
            match path[..] {
                [] => return Err(Fault::at(offset, "this `]` closes nothing")),
                ["graph", "node"] => document.nodes.push(std::mem::take(&mut element)),
                ["graph", "edge"] => document.edges.push(std::mem::take(&mut element)),
                _ => {}
            }
            path.pop();
            continue;
        }
        let value = tokens.next()?.map(|(_, value)| value).filter(|&value| value != "]" && key != "[");
        match (value.ok_or_else(|| Fault::at(offset, format!("`{key}` has no value")))?, &path[..]) {
            ("[", _) if path.len() == limits::NESTING => {
                return Err(Fault::at(
                    offset,
                    format!("lists nest deeper than the limit of {}", limits::NESTING),
                ));
            }
            ("[", outer) => {
                if outer == ["graph"] {
                    element.offset = offset;
                }
                path.push(key);
            }
            // igraph keeps the names in `name`, and what to show in `label`.
            (value, []) if key == "Creator" && value.contains("igraph") => {
                document.name_attributes = &["name", "label"]
            }
            (value, ["graph"]) if key == "directed" => document.directed = value == "1",
            // NetworkX starts a list of one item with this marker.
            ("\"_networkx_list_start\"", _) => {}
            (value, ["graph", "node" | "edge"]) => {
                let value = html_escape::decode_html_entities(value.trim_matches('"'));
                element.attributes.push((key.into(), value.into()));
            }
            _ => {}
        }
    }
    match path.last() {
        Some(open) => Err(Fault::at(text.trim_end().len(), format!("the file ends inside `{open} [`"))),
        None => Ok(document),
    }
}
