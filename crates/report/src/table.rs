//! A table of text, for the terminal, Markdown, LaTeX and HTML. Its text is escaped for each.

use html_escape::encode_text;
use itertools::Itertools;

/// A table whose first `labels` columns name the rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    /// The caption.
    pub title: String,
    /// A line on how to read it.
    pub note: String,
    /// The columns' names.
    pub header: Vec<String>,
    /// How many columns are set to the left.
    pub labels: usize,
    /// The rows. A row of one cell heads a block.
    pub rows: Vec<Vec<String>>,
}

pub(crate) fn escape_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '[' | ']' | '|' | '$' | '~' | '_' => format!("\\{c}"),
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        '\n' | '\r' => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

fn escape_latex(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        '[' | '*' => format!("{{{c}}}"),
        '±' => "$\\pm$".into(),
        '\n' | '\r' => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

impl Table {
    fn is_heading(&self, row: &[String]) -> bool {
        row.len() < self.header.len()
    }

    /// Aligned columns for a terminal.
    pub fn text(&self) -> String {
        let lines = || [&self.header].into_iter().chain(&self.rows);
        let width = |column: usize| {
            lines()
                .filter(|row| !self.is_heading(row))
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths = (0..self.header.len()).map(width).collect_vec();
        let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
            let text = text.replace(char::is_control, " ");
            if column < self.labels { format!("{text:<width$}") } else { format!("{text:>width$}") }
        };
        lines()
            .map(|row| row.iter().zip(&widths).enumerate().map(cell).join("  ").trim_end().to_owned() + "\n")
            .collect()
    }

    /// Writes it as CSV.
    pub fn csv(&self, out: impl std::io::Write) -> std::io::Result<()> {
        tne_io::write::tables::csv(
            &self.header,
            self.rows.iter().map(|row| (row.clone(), Vec::<u8>::new())),
            out,
        )
    }

    pub(crate) fn markdown(&self) -> String {
        let line = |row: &Vec<String>| match self.is_heading(row) {
            true => format!("| **{}** {}|\n", escape_markdown(&row[0]), "| ".repeat(self.header.len() - 1)),
            false => format!("| {} |\n", row.iter().map(|cell| escape_markdown(cell)).join(" | ")),
        };
        let rule: String =
            (0..self.header.len()).map(|column| if column < self.labels { "|---" } else { "|--:" }).collect();
        let (title, note, body) =
            (escape_markdown(&self.title), escape_markdown(&self.note), self.rows.iter().map(line).join(""));
        format!("**{title}.** {note}\n\n{}{rule}|\n{body}\n", line(&self.header))
    }

    pub(crate) fn latex(&self) -> String {
        let line = |row: &Vec<String>| match self.is_heading(row) {
            true => format!(
                "\\hline\n\\multicolumn{{{}}}{{l}}{{\\textbf{{{}}}}} \\\\\n",
                self.header.len(),
                escape_latex(&row[0])
            ),
            false => row.iter().map(|cell| escape_latex(cell)).join(" & ") + " \\\\\n",
        };
        let columns = "l".repeat(self.labels) + &"r".repeat(self.header.len() - self.labels);
        format!(
            "\\begin{{table}}\n\\centering\n\\caption{{{}. {}}}\n\\begin{{tabular}}{{{columns}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n\\end{{table}}\n",
            escape_latex(&self.title),
            escape_latex(&self.note),
            line(&self.header),
            self.rows.iter().map(line).join("").trim_start_matches("\\hline\n"),
        )
    }

    pub(crate) fn html(&self) -> String {
        let line = |tag: &str, row: &Vec<String>| {
            if self.is_heading(row) {
                return format!(
                    "<tr><th colspan={} class=block>{}</th></tr>\n",
                    self.header.len(),
                    encode_text(&row[0])
                );
            }
            let class = |column: usize| if column < self.labels { "" } else { " class=n" };
            format!(
                "<tr>{}</tr>\n",
                row.iter()
                    .enumerate()
                    .map(|(i, cell)| format!("<{tag}{}>{}</{tag}>", class(i), encode_text(cell)))
                    .join("")
            )
        };
        format!(
            "<h2>{}</h2>\n<p class=note>{}</p>\n<div class=wide><table>\n{}{}</table></div>\n",
            encode_text(&self.title),
            encode_text(&self.note),
            line("th", &self.header),
            self.rows.iter().map(|row| line("td", row)).join(""),
        )
    }
}
