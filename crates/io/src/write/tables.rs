//! CSV files and edge lists.

use std::io::{Result, Write};

use itertools::Itertools;
use tne_graph::Graph;

use crate::read::table::guard_formula;

/// Refuses a name for a CSV file that would pass it off as another format.
pub fn check_name(path: &std::path::Path) -> tne_context::Result<()> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["parquet", "npz", "gz", "xlsx", "json"].contains(&extension.as_str()) {
        let problem = format!("{}: this table is written as CSV; end its name in .csv", path.display());
        return Err(tne_context::Error::unsuitable(problem));
    }
    Ok(())
}

/// Writes a CSV file whose rows are some texts and then some numbers. No text can run as a formula.
pub fn csv<T: AsRef<str>, N: ToString>(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = (Vec<T>, Vec<N>)>,
    out: impl Write,
) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(header.into_iter().map(|name| guard_formula(name.as_ref()).into_owned()))?;
    for (texts, numbers) in rows {
        let texts = texts.iter().map(|text| guard_formula(text.as_ref()).into_owned());
        writer.write_record(texts.chain(numbers.iter().map(N::to_string)))?;
    }
    writer.flush()
}

/// A name as a field between spaces: in quotes if it would be split or taken for a comment.
pub(super) fn word(name: &str) -> std::borrow::Cow<'_, str> {
    let plain = !name.contains(|c: char| c.is_whitespace() || c == '"') && !name.starts_with(['#', '%']);
    if plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")).into() }
}

/// Writes the edges of `graph`: as CSV with a header if `delimiter` is a comma, else between spaces.
pub fn edges(graph: &Graph, delimiter: u8, mut out: impl Write) -> Result<()> {
    let (names, columns) = (graph.names(), 2 + usize::from(graph.is_weighted()));
    let rows = graph.edges().map(|(u, v, weight)| {
        (&names[u as usize], &names[v as usize], graph.is_weighted().then_some(weight))
    });
    if delimiter == b',' {
        let rows = rows.map(|(u, v, weight)| (vec![u, v], weight.into_iter().collect_vec()));
        return csv(&["source", "target", "weight"][..columns], rows, out);
    }
    for (u, v, weight) in rows {
        match weight {
            Some(weight) => writeln!(out, "{} {} {weight}", word(u), word(v))?,
            None => writeln!(out, "{} {}", word(u), word(v))?,
        }
    }
    Ok(())
}
