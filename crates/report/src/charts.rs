//! The plots of a run's scores.

use itertools::Itertools;
use tne_experiment::spec::PlotSpec;
use tne_experiment::{Filter, Group, Spec, Summary};
use tne_pipeline::settings::number;

use crate::layout::{Part, divided, each_metric, headlines, metric_name, remaining};
use crate::names;
use crate::plot::{Axis, Chart, Panel, Point};

/// More than these can't be told apart; the tables still show everything.
const MAX_LINES: usize = 12;
const MAX_MARKS: usize = 20;
const MAX_DOTS: usize = 60;
const MAX_PANELS: usize = 24;

/// The spec's plots, or one for each metric.
pub(crate) fn of_scores(spec: &Spec, summary: &Summary) -> Vec<Chart> {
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
            divided(&groups, &remaining(&groups, &[&panels[..], std::slice::from_ref(x)].concat())).len()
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

/// For each task, its main score against the run time, unless the spec has such a plot.
pub(crate) fn of_times(spec: &Spec, summary: &Summary) -> Vec<Chart> {
    if spec.plots.iter().any(|plot| plot.x.as_deref() == Some(PlotSpec::SECONDS)) {
        return Vec::new();
    }
    let plot = |(filter, title): (Filter, String)| PlotSpec {
        title: format!("{title} against run time"),
        filter,
        x: Some(PlotSpec::SECONDS.into()),
        panels: vec!["dataset".into()],
    };
    let charts = headlines(summary).into_iter().filter_map(|headline| chart(&plot(headline), summary));
    charts.filter(|chart| (2..=MAX_MARKS).contains(&chart.series.len())).collect()
}

fn chart(spec: &PlotSpec, summary: &Summary) -> Option<Chart> {
    let is_of_time = spec.x.as_deref() == Some(PlotSpec::SECONDS);
    let x = |group: &Group| match is_of_time {
        true => Some(group.usage?.seconds),
        false => number(group.cell.get(spec.x.as_ref()?)?),
    };
    let shown = summary.select(&spec.filter).into_iter().filter(|group| !is_of_time || group.usage.is_some());
    let (heuristics, groups): (Vec<&Group>, Vec<&Group>) = shown.partition(|group| group.is_heuristic());
    let named = remaining(&groups, &spec.panels.iter().chain(&spec.x).cloned().collect_vec());
    let series = divided(&groups, &named).into_iter().chain(divided(&heuristics, &["method".into()]));
    let series = series.take(MAX_DOTS).collect_vec();
    let panel = |Part { title, groups: own }: Part| {
        let subject = |group: &Group| (group.cell.text("dataset"), group.cell.text("metric"));
        // The heuristics stand in every panel of their data set and metric.
        let beside =
            heuristics.iter().filter(|other| own.iter().any(|group| subject(group) == subject(other)));
        let point = |&group: &&Group| {
            let is_its = |series: &Part| series.groups.iter().any(|&other| std::ptr::eq(other, group));
            Some(Point {
                series: series.iter().position(is_its)?,
                x: x(group),
                y: group.estimate(),
                expected: summary.expected_of(group),
            })
        };
        let scale = own.iter().map(|group| subject(group)).sorted().dedup().collect();
        Panel { title, scale, points: own.iter().chain(beside).filter_map(point).collect() }
    };
    // Each value of the first column gets a row of panels.
    let rows =
        divided(&groups, &spec.panels[..spec.panels.len().min(1)]).into_iter().flat_map(|row| row.groups);
    let panels = divided(&rows.collect_vec(), &spec.panels).into_iter().take(MAX_PANELS).map(panel);
    let panels = panels.filter(|panel| !panel.points.is_empty()).collect_vec();
    let last = spec
        .panels
        .last()
        .map_or(1, |column| groups.iter().map(|group| group.cell.text(column)).unique().count());
    let columns = if spec.panels.len() > 1 && (2..=5).contains(&last) { last } else { panels.len().min(3) };
    let all_have_x = panels.iter().all(|panel| panel.points.iter().any(|point| point.x.is_some()));
    let axis = match &spec.x {
        Some(_) if is_of_time => Axis::Seconds,
        Some(column) if all_have_x => Axis::Setting(names::of_axis(column)),
        _ => Axis::Score,
    };
    (!panels.is_empty()).then(|| Chart {
        title: spec.title.clone(),
        axis,
        metric: groups.iter().map(|group| metric_name(group)).unique().join(", "),
        series: series.iter().map(|series| series.title.clone()).collect(),
        panels,
        columns,
    })
}
