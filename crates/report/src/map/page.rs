//! The data of the page that `templates/map.js` draws.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use plotters::style::RGBColor;
use serde_json::{Value, json};
use tne_numeric::Ragged;
use tne_pipeline::{Context, Effort, Embedding, Graph, Names};

use super::{Key, MapView, Paint};

/// The nearest vectors that a node lists.
const LISTED: usize = 10;

/// Numbers of four bytes each, as a typed array of the browser reads them.
fn packed(words: impl IntoIterator<Item = u32>) -> String {
    BASE64_STANDARD.encode(words.into_iter().flat_map(u32::to_le_bytes).collect_vec())
}

fn packed_lists(lists: &Ragged<u32>) -> Value {
    let ends = (0..lists.len()).map(|list| lists.span(list).end as u32);
    json!({ "ends": packed(ends), "items": packed(lists.items().iter().copied()) })
}

/// The neighbours in `graph` of the nodes with these `names`, in either direction.
fn edges(graph: &Graph, names: &Names) -> Ragged<u32> {
    let graph = graph.undirected();
    let rows = graph.names().iter().map(|name| names.find(name)).collect_vec();
    let neighbours = |name: &String| graph.names().find(name).map_or(&[][..], |node| graph.neighbours(node));
    names.iter().map(|name| neighbours(name).iter().filter_map(|&other| rows[other as usize])).collect()
}

pub(super) fn render(
    view: &MapView,
    embedding: &Embedding,
    graph: Option<&Graph>,
    context: &Context,
) -> Result<String> {
    let nearest = context.run(|| embedding.all_nearest(LISTED, Effort::Bounded))?;
    let nodes = || 0..view.points.len() as u32;
    let Paint { palette, shades, key } = view.colouring.paint(&view.points);
    let palette = palette.iter().map(|RGBColor(red, green, blue)| format!("#{red:02x}{green:02x}{blue:02x}"));
    let (classes, scale) = match key {
        Key::None => (Vec::new(), None),
        Key::Classes(classes) => (classes, None),
        Key::Scale { title, marks } => (Vec::new(), Some(json!({ "title": title, "marks": marks }))),
    };
    let classes = classes
        .iter()
        .map(|own| json!({ "name": own.name, "shade": own.shade, "size": own.size, "anchor": own.anchor }));
    let data = json!({
        "ids": embedding.names().to_vec(),
        "names": view.names.are_given().then(|| nodes().map(|node| view.names.of(node)).collect_vec()),
        "details": nodes().map(|node| view.colouring.text(node)).collect_vec(),
        "points": packed(view.points.iter().flatten().map(|x| x.to_bits())),
        "shades": packed(shades),
        "palette": palette.collect_vec(),
        "classes": classes.collect_vec(),
        "scale": scale,
        "nearest": packed_lists(&nearest.iter().map(|list| list.iter().map(|own| own.node)).collect()),
        "cosines": packed(nearest.items().iter().map(|own| own.cosine.to_bits())),
        "edges": graph.map(|graph| packed_lists(&edges(graph, embedding.names()))),
    });
    crate::page::render("map.html", json!({ "title": view.title, "data": data }))
}
