//! What each method took.

use itertools::Itertools;
use tne_experiment::{CONDITIONS, Group, Summary};

use crate::Table;
use crate::layout::{divided, remaining};

/// A number of seconds or megabytes, to about three digits.
fn amount(value: f64) -> String {
    let digits = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.digits$}")
}

/// A row for each embedding, unless no time is known.
pub(crate) fn times(summary: &Summary) -> Option<Table> {
    let timed = summary.groups.iter().filter(|group| group.usage.is_some()).collect_vec();
    let of_embeddings =
        timed.iter().flat_map(|group| group.cell.of_embedding().keys().cloned().collect_vec());
    let of_embeddings = of_embeddings.unique().collect_vec();
    let mut named = remaining(&timed, &CONDITIONS.map(String::from));
    named.extend(Summary::varying(&timed).into_iter().filter(|column| column == "test_ratio"));
    named.retain(|column| of_embeddings.contains(column));
    let mut rows = Vec::new();
    for part in divided(&timed, &["dataset".into()]) {
        for method in divided(&part.groups, &named) {
            let by_task = method.groups.iter().unique_by(|group| group.cell.text("task"));
            rows.extend(by_task.filter_map(|group| row(&part.title, &method.title, group)));
        }
    }
    let note = "The embedding alone, without reading the graph or scoring. The time is the mean over the seeds, \
                from when its stages ran; the memory is their peak. Where settings are selected, both cover all candidates.";
    let header = ["dataset", "method", "task", "seconds", "threads", "MB"];
    (!rows.is_empty()).then(|| Table::new(header, 3, rows).captioned("Run time and memory", note))
}

fn row(dataset: &str, method: &str, group: &Group) -> Option<[String; 6]> {
    let usage = group.usage?;
    let megabytes = (usage.peak_bytes > 0).then(|| amount(usage.peak_bytes as f64 / 1e6));
    Some([
        dataset.into(),
        method.into(),
        group.cell.text("task"),
        amount(usage.seconds),
        usage.threads.to_string(),
        megabytes.unwrap_or_default(),
    ])
}
