//! A table in Markdown.

use itertools::Itertools;

use super::{Entry, Table};

/// `text` as it must be written to stay text.
pub(crate) fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '[' | ']' | '|' | '$' | '~' | '_' => format!("\\{c}"),
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        '\n' | '\r' => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

fn entry(entry: &Entry) -> String {
    let bold = if entry.is_best { "**" } else { "" };
    format!("{bold}{}{bold}{}", escape(&entry.text), escape(&entry.tail()))
}

impl Table {
    pub(crate) fn markdown(&self) -> String {
        let line = |row: &Vec<Entry>| match self.is_block_title(row) {
            true => format!("| **{}** {}|\n", escape(&row[0].text), "| ".repeat(self.header.len() - 1)),
            false => format!("| {} |\n", row.iter().map(entry).join(" | ")),
        };
        let header = self.header.iter().map(|heading| escape(&heading.plain())).join(" | ");
        let rule = (0..self.header.len()).map(|column| if column < self.labels { "|---" } else { "|--:" });
        format!(
            "**{}.** {}\n\n| {header} |\n{}|\n{}\n",
            escape(&self.title),
            escape(&self.note),
            rule.format(""),
            self.rows.iter().map(line).format("")
        )
    }
}
