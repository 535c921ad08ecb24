//! How the cells of a run fall into tables, rows, panels and series.

use indexmap::IndexMap;
use itertools::Itertools;
use tne_experiment::{CONDITIONS, Filter, Group, Summary};
use tne_pipeline::Metric;

use crate::names;

/// Some groups under one title.
pub(crate) struct Part<'a> {
    pub title: String,
    pub groups: Vec<&'a Group>,
}

/// `groups` by their values in `columns`, in order of appearance.
pub(crate) fn divided<'a>(groups: &[&'a Group], columns: &[String]) -> Vec<Part<'a>> {
    let mut parts: IndexMap<String, Vec<&Group>> = IndexMap::new();
    groups.iter().for_each(|group| parts.entry(group.cell.label(columns)).or_default().push(group));
    let title = |groups: &[&Group]| names::of_cell(&groups[0].cell, columns);
    // A user's own "DeepWalk" must not pass for ours.
    let are_distinct = parts.values().map(|groups| title(groups)).all_unique();
    let part = |(label, groups): (String, Vec<&'a Group>)| Part {
        title: if are_distinct { title(&groups) } else { label },
        groups,
    };
    parts.into_iter().map(part).collect()
}

/// What varies among `groups` but for the `taken` columns, or else the method.
pub(crate) fn remaining(groups: &[&Group], taken: &[String]) -> Vec<String> {
    let rest = Summary::varying(groups).into_iter().filter(|column| !taken.contains(column)).collect_vec();
    let all_named = !rest.is_empty() && groups.iter().all(|group| !group.cell.label(&rest).is_empty());
    let needs_method = !all_named || rest.iter().any(|column| column == "topics");
    let names = ["method", "topics"]
        .map(String::from)
        .into_iter()
        .filter(|name| needs_method && !taken.contains(name));
    names.chain(rest).unique().collect()
}

/// The name of a group's metric, for people.
pub(crate) fn metric_name(group: &Group) -> String {
    names::of_cell(&group.cell, &["metric".into()])
}

/// The filter for the values that `group` has in `columns`.
fn like<'a>(group: &Group, columns: impl IntoIterator<Item = &'a str>) -> Filter {
    Filter(
        columns.into_iter().filter_map(|name| Some((name.into(), group.cell.get(name)?.clone()))).collect(),
    )
}

/// For each metric, a filter and a title.
pub(crate) fn each_metric(summary: &Summary) -> Vec<(Filter, String)> {
    let firsts = summary.groups.iter().unique_by(|group| group.cell.text("metric"));
    firsts.map(|group| (like(group, ["metric"]), capitalised(&metric_name(group)))).collect()
}

/// For each task, the filter for one score of each method, and a title: the first, or for ranked links the recall.
pub(crate) fn headlines(summary: &Summary) -> Vec<(Filter, String)> {
    let embedded = summary.groups.iter().filter(|group| !group.is_heuristic()).collect_vec();
    let headline = |Part { groups, .. }: Part| {
        let recall = groups.iter().find(|group| group.cell.metric() == Some(Metric::RecallAt20));
        let first = recall.unwrap_or(&groups[0]);
        let varying = Summary::varying(&groups);
        let conditions = varying
            .into_iter()
            .filter(|name| CONDITIONS.contains(&name.as_str()) && name != "dataset" && name != "metric");
        let conditions = conditions.collect_vec();
        let filter = like(first, conditions.iter().map(String::as_str).chain(["metric"]));
        let words = [metric_name(first), names::of_cell(&first.cell, &conditions)];
        (filter, capitalised(&words.iter().filter(|word| !word.is_empty()).join(", ")))
    };
    divided(&embedded, &["task".into()]).into_iter().map(headline).collect()
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
