//! CSV files and edge lists.

use std::borrow::Cow;
use std::io::{BufWriter, Result, Write};

use itertools::Itertools;
use tne_graph::{Graph, Names};

use super::spellings::Spellings;
use crate::formula::guard;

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
    let mut out = BufWriter::new(out);
    writeln!(out, "{}", header.into_iter().format_with(",", |name, show| show(&field(name.as_ref()))))?;
    for (texts, numbers) in rows {
        let texts = texts.iter().map(|text| field(text.as_ref()));
        writeln!(out, "{}", texts.chain(numbers.iter().map(|number| number.to_string().into())).format(","))?;
    }
    out.flush()
}

/// Writes a CSV file whose rows are two texts, a number, and any display names.
pub fn pairs<'a>(
    header: &[&str],
    rows: impl Iterator<Item = ([&'a str; 2], f32, impl Iterator<Item = &'a str>)>,
    out: impl Write,
) -> Result<()> {
    let row = |(pair, number, names): ([&'a str; 2], f32, _)| {
        let fields = pair.map(Cow::from).into_iter().chain([number.to_string().into()]);
        (fields.chain(Iterator::map(names, Cow::from)).collect(), Vec::<f32>::new())
    };
    csv(header, rows.map(row), out)
}

fn quoted(text: &str) -> Cow<'_, str> {
    format!("\"{}\"", text.replace('"', "\"\"")).into()
}

/// A text as a field of CSV: in quotes if any reader might split it or take it for a comment.
pub(super) fn field(text: &str) -> Cow<'_, str> {
    match guard(text) {
        text if text.contains([',', '"', '\n', '\r', ';', '\t']) || text.starts_with(['#', '%']) => {
            quoted(&text).into_owned().into()
        }
        text => text,
    }
}

/// A name as a field between spaces: in quotes if it would be split or taken for a comment.
fn word(name: &str) -> Cow<'_, str> {
    let plain =
        !name.contains(|c: char| c.is_whitespace() || ",;|\"".contains(c)) && !name.starts_with(['#', '%']);
    if plain { name.into() } else { quoted(name) }
}

/// How a list of edges is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// As CSV with a header.
    Csv,
    /// Between spaces.
    Spaced,
    /// Between spaces, with the names spelt as in the CSV files beside it.
    SpacedLikeCsv,
}

impl Style {
    pub(super) fn spellings(self, names: &Names) -> Spellings {
        match self {
            Self::Csv => Spellings::new(names, b',', |name| field(name).into()),
            Self::Spaced => Spellings::new(names, b' ', |name| word(name).into()),
            Self::SpacedLikeCsv => Spellings::new(names, b' ', |name| word(&guard(name)).into()),
        }
    }
}

/// Writes the edges of `graph`. With two sides, the first comes first.
pub fn edges(graph: &Graph, style: Style, mut out: impl Write) -> Result<()> {
    let names = graph.names();
    let rows = graph.edges().map(|(u, v, weight)| {
        let ends = if names.is_second(u) && !graph.is_directed() { [v, u] } else { [u, v] };
        (ends, graph.is_weighted().then_some(weight))
    });
    if style == Style::Csv {
        writeln!(out, "source,target{}", if graph.is_weighted() { ",weight" } else { "" })?;
    }
    style.spellings(names).write_pairs(rows, out)
}
