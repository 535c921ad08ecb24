//! A table in LaTeX. It needs the package `booktabs` and no other.

use std::ops::Range;

use itertools::Itertools;

use super::{Entry, Table};

/// About how many digits of a small font fit across an article's text.
const LINE_DIGITS: f64 = 74.0;
/// The width of the space between columns, and of a character of an entry's detail, in digits.
const GAP: f64 = 2.0;
const DETAIL_WIDTH: f64 = 0.75;

fn escape(text: &str) -> String {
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
    /// The table as a float, which `\ref{tab:LABEL}` refers to.
    pub(crate) fn latex(&self, label: &str) -> String {
        let parts = self.column_runs().into_iter().map(|run| self.tabular(run));
        format!(
            "% Needs \\usepackage{{booktabs}}\n\\begin{{table}}\n\\centering\n\\caption{{{}. {}}}\n\\label{{tab:{label}}}\n\
             \\smallskip\\small\\setlength{{\\tabcolsep}}{{4pt}}\n{}\\end{{table}}\n",
            escape(&self.title),
            escape(&self.note),
            parts.format("\n\\medskip\n")
        )
    }

    /// The columns after the labels, in runs that each fit across a page.
    fn column_runs(&self) -> Vec<Range<usize>> {
        let digits = |text: &str| text.chars().count() as f64;
        let width = |column: usize| {
            let entries = self.rows.iter().filter(|row| !self.is_block_title(row)).map(|row| &row[column]);
            let widths = entries.map(|entry| digits(&entry.text) + DETAIL_WIDTH * digits(&entry.tail()));
            GAP + widths.fold(digits(&self.header[column].own), f64::max)
        };
        let room = LINE_DIGITS - (0..self.labels).map(width).sum::<f64>();
        let widest = (self.labels..self.header.len()).map(width).fold(1.0, f64::max);
        let count = self.header.len() - self.labels;
        let runs = count.div_ceil(((room / widest) as usize).max(1)).max(1);
        let length = count.div_ceil(runs).max(1);
        let starts = (self.labels..self.header.len()).step_by(length);
        starts.map(|start| start..self.header.len().min(start + length)).collect()
    }

    fn tabular(&self, run: Range<usize>) -> String {
        let columns = (0..self.labels).chain(run.clone()).collect_vec();
        let any_star = self.rows.iter().flatten().any(|entry| entry.has_star);
        let line = |row: &Vec<Entry>| match self.is_block_title(row) {
            true => {
                let title = escape(&row[0].text);
                format!("\\midrule\n\\multicolumn{{{}}}{{l}}{{\\emph{{{title}}}}} \\\\\n", columns.len())
            }
            false => {
                let entries =
                    columns.iter().map(|&column| entry(&row[column], any_star && column >= self.labels));
                format!("{} \\\\\n", entries.format(" & "))
            }
        };
        format!(
            "\\begin{{tabular}}{{{}{}}}\n\\toprule\n{}{} \\\\\n\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
            "l".repeat(self.labels),
            "c".repeat(run.len()),
            self.shared_headings(run),
            columns.iter().map(|&column| escape(&self.header[column].own)).format(" & "),
            self.rows.iter().map(line).join("").trim_start_matches("\\midrule\n"),
        )
    }

    /// The line above the header, if neighbouring columns share a heading.
    fn shared_headings(&self, run: Range<usize>) -> String {
        let headings = &self.header[run];
        if headings.iter().all(|heading| heading.shared.is_empty()) {
            return String::new();
        }
        let mut cells = vec![String::new(); self.labels];
        let mut rules = String::new();
        let mut before = self.labels;
        for span in headings.chunk_by(|a, b| a.shared == b.shared) {
            cells.push(format!("\\multicolumn{{{}}}{{c}}{{{}}}", span.len(), escape(&span[0].shared)));
            rules += &format!("\\cmidrule(lr){{{}-{}}}", before + 1, before + span.len());
            before += span.len();
        }
        format!("{} \\\\\n{rules}\n", cells.join(" & "))
    }
}

/// If `leaves_room`, an entry without a star is as wide as one with it.
fn entry(entry: &Entry, leaves_room: bool) -> String {
    let mut text = escape(&entry.text);
    if entry.is_best {
        text = format!("\\textbf{{{text}}}");
    }
    if !entry.detail.is_empty() {
        text += &format!("\\,{{\\scriptsize {}}}", escape(&entry.detail).replace("$ ", "$"));
    }
    text + match (entry.has_star, leaves_room) {
        (true, _) => "$^{*}$",
        (false, true) => "\\phantom{$^{*}$}",
        (false, false) => "",
    }
}
