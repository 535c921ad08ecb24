//! Edge lists: finds the title, header and columns in the first rows, then reads in parallel.

mod layout;
mod shape;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use self::layout::Layout;
use self::shape::{looks_like_header, regularity, title_rows};
use super::table::Dialect;
use super::{Fault, Options, Parsed, adjacency};

const MIN_BYTES_PER_TASK: usize = 1 << 20;

pub(super) fn parse(text: &str, options: &Options) -> Result<Parsed, Fault> {
    if text.trim_start().starts_with(['{', '[']) && text.contains("\":") {
        return Err(Fault::at(
            0,
            "this is JSON, which tne doesn't read; save the graph as an edge list or GraphML",
        ));
    }
    let (dialect, sample) = Dialect::detect(text, regularity)?;
    let start: String = text.chars().take(500).collect();
    let mentions_direction = ["# Directed", "% asym", ",Directed"].iter().any(|mark| start.contains(mark));
    let mut parsed = Parsed { mentions_direction, ..Parsed::default() };
    let (titles, rows) = sample.split_at(title_rows(&sample));
    let Some((first, body)) = rows.split_first() else { return Ok(parsed) };
    if let Some(title) = titles.first() {
        parsed.notes.push(format!("skipped the title {:?}", title.fields.join(" ")));
    }
    let header = options.header.or_else(|| looks_like_header(first, body));
    let names = if header == Some(true) { Some(first.column_names(body, text)?) } else { None };
    if let Some(names) =
        names.as_ref().filter(|names| options.columns.is_none() && adjacency::is_matrix(names, body))
    {
        if adjacency::could_be_edges(names, body) {
            return Err(Fault::at(
                first.offset,
                "this could be a matrix or a list of edges; for a list, pass --columns 0,1",
            ));
        }
        return adjacency::parse_matrix(text, dialect, names, body[0].offset, options);
    }
    let mut layout = Layout::new(dialect, rows, names.as_deref(), options)?;
    if start.starts_with("% bip") {
        layout.two_sided = true;
        parsed
            .notes
            .push("the file is bipartite, so the second side's nodes are named right-1, right-2, ...".into());
    }
    if let Some(names) = &names {
        let used = [Some(layout.columns.source), Some(layout.columns.target), layout.columns.weight];
        let ignored =
            names.iter().enumerate().filter(|(i, name)| !used.contains(&Some(*i)) && !name.is_empty());
        parsed.notes.extend(ignored.map(|(_, name)| format!("ignored the column {name:?}")));
    }
    let body_start = body.first().map_or(text.len(), |row| row.offset);
    let parts: Vec<_> =
        spans(text, body_start).into_par_iter().map(|span| layout.read(text, span, first, header)).collect();
    for part in parts {
        parsed.edges.append(part?);
    }
    if header.is_none() && !first.fields.iter().take(2).any(|name| parsed.edges.has_text(name)) {
        let row = first.fields.join(" ");
        return Err(Fault::at(
            first.offset,
            format!("{row:?} could be a header or an edge; pass --header or --no-header"),
        ));
    }
    if header != Some(true) {
        parsed.edges.append(layout.read(text, first.offset..body_start, first, header)?);
    }
    Ok(parsed)
}

/// The text from `start` on, cut at line ends into a part for each thread.
fn spans(text: &str, start: usize) -> Vec<Range<usize>> {
    let size = ((text.len() - start) / rayon::current_num_threads()).max(MIN_BYTES_PER_TASK);
    let cuts = std::iter::successors(Some(start), |cut| {
        Some(cut + size + memchr::memchr(b'\n', text.as_bytes().get(cut + size..)?)?)
    });
    cuts.chain([text.len()]).tuple_windows().map(|(from, to)| from..to).collect()
}
