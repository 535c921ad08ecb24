//! The result of a check, for a terminal and for a pull request.

use itertools::Itertools;
use tne_experiment::check::{Move, Verdict};

use crate::Table;
use crate::table::markdown::escape;

/// What differs, then what moved, and last the conclusion if it is a good one.
pub fn text(verdict: &Verdict) -> String {
    let differences = verdict.differences.iter().map(|line| format!("differs: {line}"));
    let moves = verdict.moves.iter().map(|(own, _)| own.to_string());
    let lines = differences.chain(moves).chain(verdict.faults.clone()).chain(verdict.conclusion().ok());
    lines.map(|line| line + "\n").collect()
}

/// The conclusion, what differs, and a table of what moved.
pub fn markdown(verdict: &Verdict) -> String {
    let conclusion = verdict.conclusion().unwrap_or_else(|failure| failure.to_string());
    let mut text = format!("### tne check: {}\n\n", escape(&conclusion));
    for (title, lines) in [("What differs", &verdict.differences), ("Faults", &verdict.faults)] {
        if !lines.is_empty() {
            let items = lines.iter().map(|line| format!("- {}\n", escape(line)));
            text += &format!("**{title}**\n\n{}\n", items.format(""));
        }
    }
    if !verdict.moves.is_empty() {
        let header = ["", "cell", "expected", "found", "change"];
        let table = Table::new(header, 2, verdict.moves.iter().map(|(own, _)| row(own)));
        text += &table.captioned("What moved", "A change has its 95% interval over the seeds.").markdown();
    }
    text
}

fn row(own: &Move) -> [String; 5] {
    let found = own.change.map(|change| format!("{:.4}", own.expected + change.mean));
    let change = own.change.map(|change| match change.margin {
        Some(margin) => format!("{:+.4} ± {margin:.4}", change.mean),
        None => format!("{:+.4}", change.mean),
    });
    let expected = format!("{:.4}", own.expected);
    [own.kind().into(), own.cell.clone(), expected, found.unwrap_or_default(), change.unwrap_or_default()]
}
