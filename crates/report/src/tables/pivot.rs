//! Scores laid out for a paper: a row for each method, the best in bold, stars and mean ranks.

use itertools::Itertools;
use tne_evaluation::stats::{is_significant, ranks};
use tne_experiment::spec::TableSpec;
use tne_experiment::{CONDITIONS, Filter, Group, Spec, Summary};

use super::{caption, interval};
use crate::layout::{Part, divided, each_metric, headlines, remaining};
use crate::table::{Entry, Heading};
use crate::{Table, names};

const DIGITS: usize = 3;
const MEAN_RANK: &str = "mean rank";
/// A heuristic has no method or operator, so it stands in each column that agrees with it on these.
const OF_HEURISTICS: [&str; 3] = ["dataset", "metric", "test_ratio"];

/// One method's scores, by column.
struct Line<'a> {
    title: String,
    cells: Vec<Option<&'a Group>>,
}

struct Block<'a> {
    title: String,
    lines: Vec<Line<'a>>,
}

/// The spec's tables, or one for each metric and, with several tasks, one across them.
pub(crate) fn pivots(spec: &Spec, summary: &Summary) -> Vec<Table> {
    let specs = if spec.tables.is_empty() { default_tables(summary) } else { spec.tables.clone() };
    specs.iter().filter_map(|table| pivot(spec, table, summary)).collect()
}

fn default_tables(summary: &Summary) -> Vec<TableSpec> {
    let of_metric = |(filter, title): (Filter, String)| {
        let varying = Summary::varying(&summary.select(&filter));
        let swept = ["operator", "train_ratio", "train_per_class"].map(String::from);
        let (blocks, columns) = match swept.into_iter().find(|column| varying.contains(column)) {
            Some(column) => (vec!["dataset".into()], vec![column]),
            None => (Vec::new(), vec!["dataset".into()]),
        };
        TableSpec { title, filters: vec![filter], blocks, columns, gain: false }
    };
    let filters = headlines(summary).into_iter().map(|(filter, _)| filter).collect_vec();
    let overview = (filters.len() > 1).then(|| TableSpec {
        title: "All tasks".into(),
        filters,
        columns: vec!["dataset".into(), "metric".into()],
        ..TableSpec::default()
    });
    each_metric(summary).into_iter().map(of_metric).chain(overview).collect()
}

fn pivot(spec: &Spec, table: &TableSpec, summary: &Summary) -> Option<Table> {
    let is_shown = |group: &&Group| {
        table.filters.is_empty() || table.filters.iter().any(|filter| filter.matches(&group.cell))
    };
    let all = summary.groups.iter().filter(is_shown).collect_vec();
    let embedded = all.iter().copied().filter(|group| !group.is_heuristic()).collect_vec();
    // Columns that share a heading must be neighbours.
    let headed = divided(&embedded, &table.columns[..table.columns.len().min(1)]);
    let columns = divided(&headed.into_iter().flat_map(|part| part.groups).collect_vec(), &table.columns);
    if columns.is_empty() {
        return None;
    }
    let named = row_columns(table, &embedded, &columns);
    let block = |Part { title, groups }| Block { title, lines: lines(&groups, &named, table, &columns) };
    let blocks = divided(&all, &table.blocks).into_iter().map(block).collect_vec();

    let differences = summary.differences(&all);
    let starred =
        all.iter().zip(&differences).filter(|(_, own)| is_significant(own.and_then(|own| own.corrected_p)));
    let starred = starred.map(|(&group, _)| group).collect_vec();
    let several_datasets = |part: &[String]| {
        part.iter().any(|column| column == "dataset") && Summary::varying(&all).contains(&"dataset".into())
    };
    let mut header = headings(table, &columns);
    let mut rows = Vec::new();
    for block in &blocks {
        rows.extend((!block.title.is_empty()).then(|| vec![block.title.as_str().into()]));
        let contests = (0..columns.len()).map(|column| (block, column));
        let ranked = several_datasets(&table.columns).then(|| mean_ranks(&block.titles(), contests));
        for (index, line) in block.lines.iter().enumerate() {
            let mut row = vec![line.title.as_str().into()];
            row.extend(line.cells.iter().enumerate().map(|(column, group)| {
                group.map(|group| score(group, block, column, summary, &starred)).unwrap_or_default()
            }));
            row.extend(ranked.as_ref().map(|ranks| ranks[index].clone()));
            let length = row.len();
            rows.push(row);
            rows.extend(
                table.gain.then(|| line.beneath("gain, %", length, |group| gain(group, summary))).flatten(),
            );
            rows.extend(line.beneath("(chosen)", length, choice));
        }
    }
    header.extend(several_datasets(&table.columns).then(|| MEAN_RANK.into()));
    if several_datasets(&table.blocks) {
        rows.extend(rank_block(&blocks, columns.len()));
    }

    let mut note = caption::protocol(spec, &all);
    note.push(caption::seeds(summary));
    note.extend(rows.iter().flatten().any(|entry| entry.is_best).then(|| "The best is in bold.".into()));
    note.extend(caption::stars(summary, &differences));
    note.extend(caption::untested(&differences));
    if several_datasets(&table.columns) || several_datasets(&table.blocks) {
        note.push("Ranks are among the methods that have every score.".into());
    }
    if all.iter().any(|group| summary.expected_of(group).is_some()) {
        note.push("Expected values are in brackets.".into());
    }
    if all.iter().any(|group| !group.choices.is_empty()) {
        note.push("Beneath a score are the settings that validation chose most often, and how often.".into());
    }
    Some(Table { title: table.title.clone(), note: note.join(" "), header, labels: 1, rows })
}

/// What names the rows. A condition that the table's columns settle, as a metric does its task, is left out.
fn row_columns(table: &TableSpec, embedded: &[&Group], columns: &[Part]) -> Vec<String> {
    let open = columns.iter().flat_map(|column| Summary::varying(&column.groups)).collect_vec();
    let settled = CONDITIONS.map(String::from).into_iter().filter(|condition| !open.contains(condition));
    remaining(embedded, &table.blocks.iter().chain(&table.columns).cloned().chain(settled).collect_vec())
}

fn lines<'a>(groups: &[&'a Group], named: &[String], table: &TableSpec, columns: &[Part]) -> Vec<Line<'a>> {
    let (heuristics, embedded): (Vec<&Group>, Vec<&Group>) =
        groups.iter().partition(|group| group.is_heuristic());
    let is_shared = |column: &&String| OF_HEURISTICS.contains(&column.as_str());
    let shared = table.columns.iter().filter(is_shared).cloned().collect_vec();
    let heuristics_named =
        ["method".into()].into_iter().chain(named.iter().filter(is_shared).cloned()).collect_vec();
    let lines = |groups: &[&'a Group], named: &[String], placed_by: &[String]| {
        let line = |Part { title, groups }: Part<'a>| {
            let cell = |column: &Part| {
                let wanted = column.groups[0].cell.label(placed_by);
                groups.iter().copied().find(|group| group.cell.label(placed_by) == wanted)
            };
            Line { title, cells: columns.iter().map(cell).collect() }
        };
        divided(groups, named).into_iter().map(line).collect_vec()
    };
    lines(&embedded, named, &table.columns)
        .into_iter()
        .chain(lines(&heuristics, &heuristics_named, &shared))
        .collect()
}

fn headings(table: &TableSpec, columns: &[Part]) -> Vec<Heading> {
    let heading = |column: &Part| match table.columns.split_at_checked(1) {
        Some((first, rest)) if !rest.is_empty() && first != ["method"] => {
            let [shared, own] = [first, rest].map(|part| names::of_cell(&column.groups[0].cell, part));
            Heading { shared, own }
        }
        _ => column.title.as_str().into(),
    };
    [Heading::default()].into_iter().chain(columns.iter().map(heading)).collect()
}

fn score(group: &Group, block: &Block, column: usize, summary: &Summary, starred: &[&Group]) -> Entry {
    let entry = interval(group.estimate(), DIGITS, false);
    let rivals = block.lines.iter().filter_map(|line| line.cells[column]).collect_vec();
    let best = rivals.iter().map(|rival| rival.estimate().mean).fold(f64::MIN, f64::max);
    Entry {
        // Scores that print alike share the honour.
        is_best: rivals.len() > 1 && entry.text == format!("{best:.DIGITS$}"),
        has_star: starred.iter().any(|&other| std::ptr::eq(other, group)),
        ..beside(entry, summary.expected_of(group).map(|value| format!("{value:.DIGITS$}")))
    }
}

fn beside(entry: Entry, expected: Option<String>) -> Entry {
    let Some(expected) = expected else { return entry };
    Entry { detail: format!("{} ({expected})", entry.detail).trim_start().into(), ..entry }
}

fn gain(group: &Group, summary: &Summary) -> Option<Entry> {
    let baseline = summary.baseline_of(group)?;
    let expected =
        summary.expected_of(group).zip(summary.expected_of(baseline)).filter(|&(_, base)| base != 0.0);
    let expected = expected.map(|(own, base)| format!("{:+.1}", 100.0 * (own / base - 1.0)));
    Some(beside(interval(group.gain(baseline)?, 1, true), expected))
}

fn choice(group: &Group) -> Option<Entry> {
    let (settings, count) = group.choices.first()?;
    let detail = format!("({count} of {})", group.repeats * group.by_seed.len());
    Some(Entry { detail, ..settings.as_str().into() })
}

impl Line<'_> {
    /// A further row of `length` entries, unless it would be empty.
    fn beneath(
        &self,
        title: &str,
        length: usize,
        entry: impl Fn(&Group) -> Option<Entry>,
    ) -> Option<Vec<Entry>> {
        let entries = self.cells.iter().map(|group| entry((*group)?)).collect_vec();
        let is_filled = entries.iter().any(Option::is_some);
        let row = [title.into()].into_iter().chain(entries.into_iter().map(Option::unwrap_or_default));
        is_filled.then(|| row.pad_using(length, |_| Entry::default()).collect())
    }
}

impl Block<'_> {
    fn titles(&self) -> Vec<&str> {
        self.lines.iter().map(|line| line.title.as_str()).collect()
    }
}

/// The mean rank of the lines with these `titles` over some columns of blocks. A line that lacks a score has none.
fn mean_ranks<'a>(titles: &[&str], contests: impl Iterator<Item = (&'a Block<'a>, usize)>) -> Vec<Entry> {
    let scores = |(block, column): (&Block, usize)| {
        let cell = |title: &&str| block.lines.iter().find(|line| line.title == *title)?.cells[column];
        titles.iter().map(|title| Some(cell(title)?.estimate().mean)).collect_vec()
    };
    let contests = contests.map(scores).filter(|scores| scores.iter().any(Option::is_some)).collect_vec();
    let is_complete =
        |&line: &usize| !contests.is_empty() && contests.iter().all(|scores| scores[line].is_some());
    let entered = (0..titles.len()).filter(is_complete).collect_vec();
    let ranked =
        |scores: &Vec<Option<f64>>| ranks(&entered.iter().filter_map(|&line| scores[line]).collect_vec());
    let all = contests.iter().map(ranked).collect_vec();
    let mean = |place: usize| all.iter().map(|ranks| ranks[place]).sum::<f64>() / all.len() as f64;
    let best = (0..entered.len()).map(mean).fold(f64::MAX, f64::min);
    let mut entries = vec![Entry::default(); titles.len()];
    for (place, &line) in entered.iter().enumerate() {
        let is_best = entered.len() > 1 && mean(place) == best;
        entries[line] = Entry { is_best, ..format!("{:.2}", mean(place)).into() };
    }
    entries
}

/// A last block with each method's mean rank over the other blocks.
fn rank_block(blocks: &[Block], columns: usize) -> Vec<Vec<Entry>> {
    let titles = blocks.iter().flat_map(Block::titles).unique().collect_vec();
    let of_column = |column: usize| mean_ranks(&titles, blocks.iter().map(|block| (block, column)));
    let ranked = (0..columns).map(of_column).collect_vec();
    let row = |(line, &title): (usize, &&str)| {
        [title.into()].into_iter().chain(ranked.iter().map(|ranks| ranks[line].clone())).collect()
    };
    [vec![MEAN_RANK.into()]].into_iter().chain(titles.iter().enumerate().map(row)).collect()
}
