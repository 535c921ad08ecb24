//! The tables of a run.

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use tne_evaluation::stats::Estimate;
use tne_experiment::claims::Comparison;
use tne_experiment::spec::TableSpec;
use tne_experiment::{Filter, Group, Spec, Summary};

use crate::Table;

/// `groups` by their label under `columns`, in order of appearance.
pub(crate) fn by_label<'a>(groups: &[&'a Group], columns: &[String]) -> IndexMap<String, Vec<&'a Group>> {
    let mut parts: IndexMap<String, Vec<&Group>> = IndexMap::new();
    groups.iter().for_each(|group| parts.entry(group.cell.label(columns)).or_default().push(group));
    parts
}

/// What varies among `groups` but for the `taken` columns, or else the method.
pub(crate) fn remaining(groups: &[&Group], taken: &[String]) -> Vec<String> {
    let rest = Summary::varying(groups).into_iter().filter(|column| !taken.contains(column)).collect_vec();
    let all_named = !rest.is_empty() && groups.iter().all(|group| !group.cell.label(&rest).is_empty());
    let names =
        ["method", "topics"].map(String::from).into_iter().filter(|name| !all_named && !taken.contains(name));
    names.chain(rest).unique().collect()
}

/// The name of a group's metric, for people.
pub(crate) fn metric_name(group: &Group) -> String {
    group.cell.metric().map_or_else(|| group.cell.text("metric"), |metric| metric.title().into())
}

/// For each metric, a filter and a title.
pub(crate) fn each_metric(summary: &Summary) -> Vec<(Filter, String)> {
    let firsts = summary.groups.iter().unique_by(|group| group.cell.text("metric"));
    let part = |group: &Group| {
        let (metric, protocol) = (group.cell.text("metric"), group.cell.text("protocol"));
        let filter = Filter([("metric".into(), metric.as_str().into())].into_iter().collect());
        let one_protocol =
            !protocol.is_empty() && !Summary::varying(&summary.select(&filter)).contains(&"protocol".into());
        (
            filter,
            metric_name(group)
                + &if one_protocol { format!(" ({protocol} protocol)") } else { String::new() },
        )
    };
    firsts.map(part).collect()
}

fn interval(Estimate { mean, margin }: Estimate, digits: usize, signed: bool) -> String {
    let mean = if signed { format!("{mean:+.digits$}") } else { format!("{mean:.digits$}") };
    margin.map_or(mean.clone(), |margin| format!("{mean} ± {margin:.digits$}"))
}

fn seeds_note(summary: &Summary) -> String {
    match summary.groups.iter().map(|group| group.by_seed.len()).max() {
        Some(seeds @ 2..) => format!("Means of {seeds} seeds, with 95% intervals over seeds."),
        _ => "One seed, so there are no intervals.".into(),
    }
}

/// The spec's tables, or one for each metric.
pub(crate) fn pivots(spec: &Spec, summary: &Summary) -> Vec<Table> {
    let default = |(filter, title): (Filter, String)| {
        let varying = Summary::varying(&summary.select(&filter));
        match ["operator", "train_ratio"]
            .into_iter()
            .find(|&column| varying.iter().any(|other| other == column))
        {
            Some(column) => TableSpec {
                title,
                filter,
                blocks: vec!["dataset".into()],
                columns: vec![column.into()],
                gain: false,
            },
            None => {
                TableSpec { title, filter, blocks: Vec::new(), columns: vec!["dataset".into()], gain: false }
            }
        }
    };
    let specs = if spec.tables.is_empty() {
        each_metric(summary).into_iter().map(default).collect()
    } else {
        spec.tables.clone()
    };
    specs.iter().map(|spec| pivot(spec, summary)).filter(|table| !table.rows.is_empty()).collect()
}

fn pivot(spec: &TableSpec, summary: &Summary) -> Table {
    let all = summary.select(&spec.filter);
    let embedded = all.iter().copied().filter(|group| !group.is_heuristic()).collect_vec();
    let row_columns = remaining(&embedded, &[&spec.blocks[..], &spec.columns].concat());
    let columns = by_label(&embedded, &spec.columns).into_keys().collect_vec();
    let beside = |ours: String, expected: Option<String>| {
        expected.map_or(ours.clone(), |expected| format!("{ours} ({expected})"))
    };
    let score = |group: &Group| {
        Some(beside(
            interval(group.estimate(), 3, false),
            summary.expected_of(group).map(|value| format!("{value:.3}")),
        ))
    };
    let gain = |group: &Group| {
        let baseline = summary.baseline_of(group)?;
        let expected =
            summary.expected_of(group).zip(summary.expected_of(baseline)).filter(|&(_, base)| base != 0.0);
        Some(beside(
            interval(group.gain(baseline)?, 1, true),
            expected.map(|(own, base)| format!("{:+.1}", 100.0 * (own / base - 1.0))),
        ))
    };
    let mut rows = Vec::new();
    for (block, groups) in by_label(&all, &spec.blocks) {
        if !block.is_empty() {
            rows.push(vec![block]);
        }
        let (heuristics, groups): (Vec<&Group>, Vec<&Group>) =
            groups.into_iter().partition(|group| group.is_heuristic());
        for (label, groups) in by_label(&groups, &row_columns) {
            let cells = by_label(&groups, &spec.columns);
            let row = |label: &str, text: &dyn Fn(&Group) -> Option<String>| {
                let texts = columns
                    .iter()
                    .map(|column| cells.get(column).and_then(|groups| text(groups[0])).unwrap_or_default());
                [label.to_owned()].into_iter().chain(texts).collect_vec()
            };
            rows.push(row(&label, &score));
            rows.extend(
                Some(row("gain, %", &gain))
                    .filter(|row| spec.gain && row[1..].iter().any(|cell| !cell.is_empty())),
            );
        }
        // A heuristic has no method or operator, so it stands in each column that otherwise fits it.
        let shared = spec
            .columns
            .iter()
            .filter(|column| matches!(column.as_str(), "dataset" | "test_ratio"))
            .cloned()
            .collect_vec();
        let own = ["method".into()]
            .into_iter()
            .chain(row_columns.iter().filter(|c| matches!(c.as_str(), "dataset" | "test_ratio")).cloned());
        for (label, groups) in by_label(&heuristics, &own.collect_vec()) {
            let cells = by_label(&groups, &shared);
            let heads =
                by_label(&embedded, &spec.columns).into_values().map(|groups| groups[0].cell.label(&shared));
            rows.push(
                [label]
                    .into_iter()
                    .chain(
                        heads.map(|head| {
                            cells.get(&head).and_then(|groups| score(groups[0])).unwrap_or_default()
                        }),
                    )
                    .collect(),
            );
        }
    }
    let expected = if all.iter().any(|group| summary.expected_of(group).is_some()) {
        " Expected values are in brackets."
    } else {
        ""
    };
    let header = [String::new()].into_iter().chain(columns).collect();
    Table { title: spec.title.clone(), note: seeds_note(summary) + expected, header, labels: 1, rows }
}

/// Every cell, with its paired difference from its baseline.
pub(crate) fn details(summary: &Summary) -> Table {
    let all = summary.groups.iter().collect_vec();
    let named = remaining(&all, &["dataset", "task", "metric"].map(String::from));
    let row = |group: &Group| {
        let (baseline, cell) = (summary.baseline_of(group), &group.cell);
        let difference = baseline.and_then(|baseline| group.minus(baseline));
        let protocol =
            cell.get("protocol").map(|_| format!(" ({})", cell.text("protocol"))).unwrap_or_default();
        let difference =
            difference.map(|d| interval(d, 4, true) + if d.differs_from_zero() { " *" } else { "  " });
        vec![
            cell.text("dataset"),
            cell.text("metric") + &protocol,
            cell.label(&named),
            interval(group.estimate(), 4, false),
            difference.unwrap_or_default(),
        ]
    };
    let rows =
        by_label(&all, &["dataset".into(), "metric".into()]).into_values().flatten().map(row).collect();
    let note = seeds_note(summary)
        + " Differences from the baseline are paired by seed; a star marks an interval that leaves out zero.";
    Table {
        title: "All scores".into(),
        note,
        header: ["dataset", "metric", "run", "mean", "from baseline"].map(Into::into).into(),
        labels: 3,
        rows,
    }
}

/// The same for programs.
pub(crate) fn csv(summary: &Summary) -> Result<Vec<u8>> {
    let columns =
        summary.groups.iter().flat_map(|group| group.cell.keys()).map(String::as_str).unique().collect_vec();
    let row = |group: &Group| {
        let (own, difference) =
            (group.estimate(), summary.baseline_of(group).and_then(|baseline| group.minus(baseline)));
        let numbers =
            [Some(own.mean), own.margin, difference.map(|d| d.mean), difference.and_then(|d| d.margin)];
        let numbers = numbers.map(|number| number.map(|number| format!("{number:.6}")).unwrap_or_default());
        (
            columns.iter().map(|column| group.cell.text(column)).collect(),
            [group.by_seed.len().to_string()].into_iter().chain(numbers).collect(),
        )
    };
    let (header, mut bytes) =
        (columns.iter().chain(&["seeds", "mean", "margin", "difference", "difference_margin"]), Vec::new());
    tne_io::write::tables::csv(header, summary.groups.iter().map(row), &mut bytes)?;
    Ok(bytes)
}

/// Whether each of the spec's claims holds.
pub(crate) fn claims(spec: &Spec, summary: &Summary) -> Option<Table> {
    let row = |claim: &tne_experiment::spec::Claim| {
        let all = claim.comparisons(summary);
        let (low, high) =
            all.iter().map(|c| c.gain).minmax_by(|a, b| a.mean.total_cmp(&b.mean)).into_option()?;
        let count = |test: fn(&&Comparison) -> bool| all.iter().filter(test).count();
        let verdict = match count(|c| c.holds) {
            0 => "does not hold".into(),
            held if held == all.len() => "holds".into(),
            held => format!("holds in {held} of {}", all.len()),
        };
        let sure = (
            count(|c| c.gain.differs_from_zero() && c.gain.mean > 0.0),
            count(|c| c.gain.differs_from_zero() && c.gain.mean < 0.0),
        );
        let gains = [low, high].iter().map(|&gain| interval(gain, 1, true)).dedup().join(" to ");
        Some(vec![
            claim.text.clone(),
            verdict,
            gains,
            format!("{} / {} / {}", sure.0, all.len() - sure.0 - sure.1, sure.1),
        ])
    };
    let rows = spec.claims.iter().filter_map(row).collect_vec();
    let note = " A verdict goes by the means. The last column counts the comparisons whose interval lies above, across and below zero.";
    let header = ["claim", "here", "gain, %", "above / across / below"].map(Into::into).into();
    (!rows.is_empty()).then(|| Table {
        title: "Claims".into(),
        note: seeds_note(summary) + note,
        header,
        labels: 2,
        rows,
    })
}
