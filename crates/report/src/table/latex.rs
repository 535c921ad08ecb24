//! A table in LaTeX. It needs the package `booktabs` and no other.

use std::ops::Range;

use itertools::Itertools;

use super::{Entry, Table};

/// About how many digits of a small font fit across an article's text.
const LINE_DIGITS: f64 = 74.0;
/// The width of the space between columns, and of a character of an entry's detail, in digits.
const GAP: f64 = 2.0;
const DETAIL_WIDTH: f64 = 0.75;
/// About how many rows fit on a page beneath a caption, and how many of them a header takes.
const PAGE_ROWS: usize = 38;
const HEADER_ROWS: usize = 3;

/// The signs that pdfLaTeX has only in mathematics, and their commands.
const SIGNS: &str = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ±≤≥≠≈∞";
const COMMANDS: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau \
    upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega pm leq geq neq approx infty";

/// Whether pdfLaTeX can set `letter`: the Latin alphabets, and common punctuation.
fn suits_pdflatex(letter: char) -> bool {
    letter <= 'ž' || "–—‘’“”…→€".contains(letter)
}

fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        '[' | '*' => format!("{{{c}}}"),
        '\n' | '\r' => " ".into(),
        _ => match SIGNS.chars().zip(COMMANDS.split(' ')).find(|&(sign, _)| sign == c) {
            Some((_, command)) => format!("$\\{command}$"),
            None => c.into(),
        },
    };
    text.chars().map(escape).collect()
}

impl Table {
    /// The table as a float, which `\ref{tab:LABEL}` refers to. A long one goes on in further floats.
    pub(crate) fn latex(&self, label: &str) -> String {
        let parts = self.row_runs().into_iter().cartesian_product(self.column_runs());
        let parts = parts.map(|(rows, columns)| (HEADER_ROWS + rows.len(), self.tabular(&rows, columns)));
        let pages = parts.coalesce(|a, b| match a.0 + b.0 {
            height @ ..=PAGE_ROWS => Ok((height, format!("{}\n\\medskip\n{}", a.1, b.1))),
            _ => Err((a, b)),
        });
        let (title, note) = (escape(&self.title), escape(&self.note));
        let float = |(page, (_, tabulars))| {
            let caption = match page {
                0 => format!("\\caption{{{title}. {note}}}\n\\label{{tab:{label}}}"),
                _ => format!("\\addtocounter{{table}}{{-1}}\n\\caption[]{{{title}, continued.}}"),
            };
            format!(
                "\\begin{{table}}\n\\centering\n{caption}\n\
                 \\smallskip\\small\\setlength{{\\tabcolsep}}{{4pt}}\n{tabulars}\\end{{table}}\n"
            )
        };
        let table = pages.enumerate().map(float).join("\n");
        let engine = table.chars().find(|&letter| !suits_pdflatex(letter));
        let engine = engine.map(|letter| format!(", and XeLaTeX or LuaLaTeX with a font that has {letter}"));
        format!("% Needs \\usepackage{{booktabs}}{}\n{table}", engine.unwrap_or_default())
    }

    /// The rows, in runs that each fit down a page. A block that must be cut repeats its title.
    fn row_runs(&self) -> Vec<Vec<&[Entry]>> {
        let room = PAGE_ROWS - HEADER_ROWS;
        let pieces = self.rows.chunk_by(|_, next| !self.is_block_title(next)).flat_map(|block| {
            let (title, rows) = block.split_at(usize::from(self.is_block_title(&block[0])));
            rows.chunks(room - title.len())
                .map(move |rows| title.iter().chain(rows).map(Vec::as_slice).collect_vec())
        });
        pieces
            .coalesce(|a, b| if a.len() + b.len() <= room { Ok([a, b].concat()) } else { Err((a, b)) })
            .collect()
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
        let run_width = |run: &Range<usize>| run.clone().map(width).sum::<f64>();
        let all = self.labels..self.header.len();
        let share = run_width(&all) / (run_width(&all) / room).ceil().max(1.0);
        // Columns under one heading stay together, if they fit.
        let shared = |column: usize| &self.header[column].shared;
        let join = |when: bool, a: Range<usize>, b: Range<usize>| {
            if when && run_width(&(a.start..b.end)) <= room { Ok(a.start..b.end) } else { Err((a, b)) }
        };
        all.map(|column| column..column + 1)
            .coalesce(|a, b| join(!shared(a.start).is_empty() && shared(a.start) == shared(b.start), a, b))
            .coalesce(|a, b| join(run_width(&a) < share, a, b))
            .collect()
    }

    fn tabular(&self, rows: &[&[Entry]], run: Range<usize>) -> String {
        let columns = (0..self.labels).chain(run.clone()).collect_vec();
        let any_star = self.rows.iter().flatten().any(|entry| entry.has_star);
        let line = |&row: &&[Entry]| match self.is_block_title(row) {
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
            rows.iter().map(line).join("").trim_start_matches("\\midrule\n"),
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
            if !span[0].shared.is_empty() {
                rules += &format!("\\cmidrule(lr){{{}-{}}}", before + 1, before + span.len());
            }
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
