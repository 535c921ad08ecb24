//! What a reader must know to read a table: the protocol, the seeds and the tests.

use itertools::Itertools;
use tne_experiment::{Cell, Difference, Group, Spec, Summary};
use tne_pipeline::settings::number;
use tne_pipeline::task::TaskKind;

use crate::layout::{Part, divided};
use crate::names;

fn seed_count(summary: &Summary) -> usize {
    summary.groups.iter().map(|group| group.by_seed.len()).max().unwrap_or(0)
}

pub(super) fn seeds(summary: &Summary) -> String {
    match seed_count(summary) {
        seeds @ 2.. => format!("Means of {seeds} seeds, with 95% intervals."),
        _ => "One seed, so there are no intervals and no test is possible.".into(),
    }
}

/// What a star means, if any of the `differences` could have one.
pub(super) fn stars(summary: &Summary, differences: &[Option<Difference>]) -> Option<String> {
    let tests = differences.iter().flatten().filter(|own| own.corrected_p.is_some()).count();
    let baseline = Cell::from(summary.baseline().0.clone());
    let baseline = match names::of_cell(&baseline, &baseline.keys().cloned().collect_vec()) {
        name if name == "no topics" => "the same method without topics".into(),
        name => name,
    };
    let correction =
        if tests > 1 { format!(", after Holm's correction for {tests} comparisons") } else { String::new() };
    (tests > 0).then(|| {
        format!("A star marks a difference from {baseline}: p < 0.05 in a t-test paired by seed{correction}.")
    })
}

/// Why a difference that every seed shows alike has no star.
pub(super) fn untested(differences: &[Option<Difference>]) -> Option<String> {
    let is_constant = |own: &Difference| {
        own.estimate.margin.is_some() && own.estimate.p.is_none() && own.estimate.mean != 0.0
    };
    let sentence = "A difference that is the same for every seed can't be tested, and has no star.";
    differences.iter().flatten().any(is_constant).then(|| sentence.into())
}

/// A sentence on each task that `groups` have.
pub(super) fn protocol(spec: &Spec, groups: &[&Group]) -> Vec<String> {
    let sentence = |Part { groups, .. }: Part| match groups[0].cell.task() {
        Some(TaskKind::Classify) => classification(&groups),
        Some(TaskKind::Links) => links(spec, &groups),
        _ => format!("Clustering by {}.", either(&groups, |group| value(group, "operator"))),
    };
    divided(groups, &["task".into()]).into_iter().map(sentence).collect()
}

fn value(group: &Group, column: &str) -> String {
    names::of_cell(&group.cell, &[column.into()])
}

/// The distinct answers to a question about each group.
fn either(groups: &[&Group], answer: impl Fn(&Group) -> String) -> String {
    match &groups.iter().map(|group| answer(group)).unique().collect_vec()[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        only => only.concat(),
    }
}

fn classification(groups: &[&Group]) -> String {
    let training = |group: &Group| {
        let amount = |column: &str| group.cell.get(column).and_then(number).filter(|&amount| amount > 0.0);
        match (amount("train_ratio"), amount("train_per_class")) {
            (Some(share), _) => format!("{} of the labelled nodes", names::percent(share)),
            (_, Some(count)) => format!("{count} nodes of each class"),
            _ => "a given part of the nodes".into(),
        }
    };
    format!(
        "Logistic regression trained on {}; splits for each seed: {}; {} protocol.",
        either(groups, training),
        either(groups, |group| group.repeats.to_string()),
        either(groups, |group| group.cell.text("protocol")),
    )
}

fn links(spec: &Spec, groups: &[&Group]) -> String {
    let held_out = |group: &Group| {
        let has =
            |key: &str| spec.dataset(&group.cell.text("dataset")).is_some_and(|data| data.get(key).is_some());
        let share =
            group.cell.get("test_ratio").or(spec.links.as_ref().and_then(|links| links.get("test_ratio")));
        match share.and_then(number).map(names::percent) {
            Some(share) if has("time_column") => format!("the latest {share}"),
            Some(share) if !has("test_edges") => format!("a random {share}"),
            _ => "a given part".into(),
        }
    };
    let embedded = groups.iter().copied().filter(|group| !group.is_heuristic()).collect_vec();
    let scorers = either(&embedded, |group| value(group, "operator"));
    format!(
        "Link prediction with {} of the edges held out; pairs scored by {scorers}.",
        either(groups, held_out)
    )
}
