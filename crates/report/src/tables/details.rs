//! Every cell, with its difference from its baseline.

use anyhow::Result;
use itertools::Itertools;
use tne_evaluation::stats::is_significant;
use tne_experiment::{Difference, Group, Summary};

use super::{caption, interval};
use crate::Table;
use crate::layout::{divided, remaining};
use crate::table::Entry;

pub(crate) fn details(summary: &Summary) -> Table {
    let all = summary.groups.iter().collect_vec();
    let named = remaining(&all, &["dataset", "task", "metric"].map(String::from));
    let groups = divided(&all, &["dataset".into(), "metric".into()]).into_iter().flat_map(|part| part.groups);
    let groups = groups.collect_vec();
    let differences = summary.differences(&groups);
    let row = |(group, difference): (&&Group, &Option<Difference>)| {
        let cell = &group.cell;
        let protocol = cell.get("protocol").map(|_| format!(" ({})", cell.text("protocol")));
        let p = difference.and_then(|own| own.corrected_p);
        let p_text = p.map(|p| if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") });
        [
            cell.text("dataset").into(),
            (cell.text("metric") + &protocol.unwrap_or_default()).into(),
            cell.label(&named).into(),
            interval(group.estimate(), 4, false),
            difference.map(|own| interval(own.estimate, 4, true)).unwrap_or_default(),
            Entry { has_star: is_significant(p), ..p_text.unwrap_or_default().into() },
        ]
    };
    let note = [caption::seeds(summary)].into_iter().chain(caption::stars(summary, &differences)).join(" ");
    let header = ["dataset", "metric", "run", "mean", "from baseline", "corrected p"];
    Table::new(header, 3, groups.iter().zip(&differences).map(row)).captioned("All scores", note)
}

/// The same for programs.
pub(crate) fn csv(summary: &Summary) -> Result<Vec<u8>> {
    let groups = summary.groups.iter().collect_vec();
    let columns =
        groups.iter().flat_map(|group| group.cell.keys()).map(String::as_str).unique().collect_vec();
    let row = |(group, difference): (&&Group, Option<Difference>)| {
        let (own, from_baseline) = (group.estimate(), difference.map(|own| own.estimate));
        let scores =
            [Some(own.mean), own.margin, from_baseline.map(|d| d.mean), from_baseline.and_then(|d| d.margin)];
        let scores = scores.map(|score| score.map(|score| format!("{score:.6}")));
        let p_values = [from_baseline.and_then(|d| d.p), difference.and_then(|own| own.corrected_p)];
        let p_values = p_values.map(|p| p.map(|p| format!("{p:.6e}")));
        let numbers = [Some(group.by_seed.len().to_string())].into_iter().chain(scores).chain(p_values);
        (
            columns.iter().map(|column| group.cell.text(column)).collect(),
            numbers.map(Option::unwrap_or_default).collect(),
        )
    };
    let numbers = ["seeds", "mean", "margin", "difference", "difference_margin", "p_value", "p_holm"];
    let mut bytes = Vec::new();
    let rows = groups.iter().zip(summary.differences(&groups)).map(row);
    tne_io::write::tables::csv(columns.iter().chain(&numbers), rows, &mut bytes)?;
    Ok(bytes)
}
