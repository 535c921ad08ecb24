//! Walks as text: one a line, with names between spaces.

use std::path::Path;

use foldhash::HashMap;
use tne_context::Result;
use tne_graph::Names;
use tne_samplers::Walks;

use super::table::Dialect;
use super::{Fault, Source};

/// Reads walks over the nodes `names`.
pub fn walks(path: &Path, names: &Names) -> Result<Walks> {
    let nodes: HashMap<&str, u32> = names.iter().map(String::as_str).zip(0..).collect();
    Source::open(path)?.parse_text(|text| {
        let mut walks = Walks::default();
        Dialect::WHITE_SPACE.read(text, 0..text.len(), |offset, fields| {
            let unknown = |name: &str| Fault::at(offset, format!("{name:?} is not a node of the graph"));
            let walk = fields.iter().map(|name| nodes.get(name).copied().ok_or_else(|| unknown(name)));
            walks.push(walk.collect::<Result<Vec<_>, _>>()?);
            Ok(true)
        })?;
        if walks.is_empty() { Err(Fault::whole("the file has no walks")) } else { Ok(walks) }
    })
}
