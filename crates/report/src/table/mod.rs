//! A table of text, for the terminal, CSV, Markdown, LaTeX and the page. Its text is escaped for each.

mod latex;
pub(crate) mod markdown;

use itertools::Itertools;
use serde::Serialize;

/// A table whose first `labels` columns name the rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Table {
    /// The caption.
    pub title: String,
    /// A few lines on how to read it.
    pub note: String,
    /// The columns' names.
    pub header: Vec<Heading>,
    /// How many columns are set to the left.
    pub labels: usize,
    /// The rows. A row of one entry heads a block.
    pub rows: Vec<Vec<Entry>>,
}

/// The name of a column.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Heading {
    /// The part that it shares with its neighbours, if any.
    pub shared: String,
    /// The rest.
    pub own: String,
}

/// The content of one place in a table.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Entry {
    /// The text.
    pub text: String,
    /// What follows it in smaller type, such as an interval.
    pub detail: String,
    /// Whether it is the best of its column.
    pub is_best: bool,
    /// Whether it differs significantly from its baseline.
    pub has_star: bool,
}

impl<T: Into<String>> From<T> for Heading {
    fn from(own: T) -> Self {
        Self { own: own.into(), ..Self::default() }
    }
}

impl<T: Into<String>> From<T> for Entry {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Heading {
    fn plain(&self) -> String {
        format!("{} {}", self.shared, self.own).trim().into()
    }
}

impl Entry {
    /// All that follows the text.
    fn tail(&self) -> String {
        let parts = [self.detail.as_str(), if self.has_star { "*" } else { "" }];
        parts.iter().filter(|part| !part.is_empty()).map(|part| format!(" {part}")).join("")
    }

    fn plain(&self) -> String {
        self.text.clone() + &self.tail()
    }
}

impl Table {
    /// A table of plain text without a caption.
    pub fn new(
        header: impl IntoIterator<Item = impl Into<Heading>>,
        labels: usize,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Entry>>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            labels,
            rows: rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect(),
            ..Self::default()
        }
    }

    pub(crate) fn captioned(self, title: impl Into<String>, note: impl Into<String>) -> Self {
        Self { title: title.into(), note: note.into(), ..self }
    }

    fn is_block_title<T>(&self, row: &[T]) -> bool {
        row.len() < self.header.len()
    }

    /// The header and the rows, as plain text.
    fn lines(&self) -> Vec<Vec<String>> {
        let rows = self.rows.iter().map(|row| row.iter().map(Entry::plain).collect());
        [self.header.iter().map(Heading::plain).collect()].into_iter().chain(rows).collect()
    }

    /// Aligned columns for a terminal.
    pub fn text(&self) -> String {
        let lines = self.lines();
        let width = |column: usize| {
            let full = lines.iter().filter(|row| !self.is_block_title(row));
            full.map(|row| row[column].chars().count()).max().unwrap_or(0)
        };
        let widths = (0..self.header.len()).map(width).collect_vec();
        let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
            let text = text.replace(char::is_control, " ");
            if column < self.labels { format!("{text:<width$}") } else { format!("{text:>width$}") }
        };
        let line = |row: &Vec<String>| row.iter().zip(&widths).enumerate().map(cell).join("  ");
        lines.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
    }

    /// Writes it as CSV.
    pub fn csv(&self, out: impl std::io::Write) -> std::io::Result<()> {
        let mut lines = self.lines().into_iter();
        let header = lines.next().unwrap_or_default();
        tne_io::write::tables::csv(header, lines.map(|row| (row, Vec::<u8>::new())), out)
    }
}
