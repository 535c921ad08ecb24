//! The plots of a run's scores.

use itertools::Itertools;
use tne_experiment::spec::PlotSpec;
use tne_experiment::{Filter, Group, Spec, Summary};
use tne_pipeline::settings::number;

use crate::plot::{Chart, Panel, Point};
use crate::tables::{by_label, each_metric, metric_name, remaining};

/// More than these can't be told apart; the tables still show everything.
const MAX_LINES: usize = 12;
const MAX_DOTS: usize = 60;
const MAX_PANELS: usize = 24;

/// The spec's plots, or one for each metric.
pub(crate) fn all(spec: &Spec, summary: &Summary) -> Vec<Chart> {
    let default = |(filter, title): (Filter, String)| {
        let groups = summary.select(&filter);
        let varying = Summary::varying(&groups);
        let panels = varying
            .iter()
            .filter(|column| matches!(column.as_str(), "dataset" | "operator"))
            .cloned()
            .collect_vec();
        let values = |column: &String| {
            groups
                .iter()
                .filter_map(|group| number(group.cell.get(column)?).map(f64::to_bits))
                .unique()
                .count()
        };
        let x = varying
            .iter()
            .rev()
            .max_by_key(|column| values(column))
            .filter(|column| values(column) > 2)
            .cloned();
        let lines = |x: &String| {
            by_label(&groups, &remaining(&groups, &[&panels[..], std::slice::from_ref(x)].concat())).len()
        };
        PlotSpec { title, filter, x: x.filter(|x| lines(x) <= MAX_LINES), panels }
    };
    let specs = if spec.plots.is_empty() {
        each_metric(summary).into_iter().map(default).collect()
    } else {
        spec.plots.clone()
    };
    specs.iter().filter_map(|spec| chart(spec, summary)).collect()
}

fn chart(spec: &PlotSpec, summary: &Summary) -> Option<Chart> {
    let (heuristics, groups): (Vec<&Group>, Vec<&Group>) =
        summary.select(&spec.filter).into_iter().partition(|group| group.is_heuristic());
    let named = remaining(&groups, &spec.panels.iter().chain(&spec.x).cloned().collect_vec());
    let label = |group: &Group| {
        if group.is_heuristic() { group.cell.text("method") } else { group.cell.label(&named) }
    };
    let series =
        groups.iter().chain(&heuristics).map(|group| label(group)).unique().take(MAX_DOTS).collect_vec();
    let panel = |(title, own): (String, Vec<&Group>)| {
        // The heuristics stand in every panel of their data set.
        let beside = heuristics
            .iter()
            .filter(|other| own.iter().any(|group| group.cell.get("dataset") == other.cell.get("dataset")));
        let point = |group: &&Group| {
            let x = spec.x.as_ref().and_then(|x| number(group.cell.get(x)?));
            Some(Point {
                series: series.iter().position(|name| *name == label(group))?,
                x,
                y: group.estimate(),
                expected: summary.expected_of(group),
            })
        };
        Panel { title, points: own.iter().chain(beside).filter_map(point).collect() }
    };
    // Each value of the first column gets a row of panels.
    let rows =
        by_label(&groups, &spec.panels[..spec.panels.len().min(1)]).into_iter().flat_map(|(_, row)| row);
    let panels = by_label(&rows.collect_vec(), &spec.panels)
        .into_iter()
        .take(MAX_PANELS)
        .map(panel)
        .filter(|panel| !panel.points.is_empty())
        .collect_vec();
    let last = spec
        .panels
        .last()
        .map_or(1, |column| groups.iter().map(|group| group.cell.text(column)).unique().count());
    let columns = if spec.panels.len() > 1 && (2..=5).contains(&last) { last } else { panels.len().min(3) };
    let metric = groups.iter().map(|group| metric_name(group)).unique().join(", ");
    let x_label = spec
        .x
        .clone()
        .filter(|_| panels.iter().all(|panel| panel.points.iter().any(|point| point.x.is_some())));
    let x_label = x_label
        .map(|x| if x == "train_ratio" { "share of labelled nodes used for training".into() } else { x });
    (!panels.is_empty()).then(|| Chart {
        title: spec.title.clone(),
        x_label,
        metric,
        series,
        panels,
        columns,
    })
}
