//! How each row of a table becomes an edge.

use itertools::Itertools;
use serde::Serialize;
use tne_context::{Message, Wanted};
use tne_graph::{Details, EdgeList, Weight, is_plain_number};

use super::ends;
use crate::read::Options;
use crate::read::table::values::{self, are_times, are_unix_times, is_number, number, without_point};
use crate::read::table::{Row, Table, columns};
use crate::read::weights::{self, Weights};

/// Which columns of a table of edges hold what.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct EdgeColumns {
    /// The sources and the targets.
    pub ends: [usize; 2],
    /// The weights.
    pub weight: Option<usize>,
    /// The times.
    pub time: Option<usize>,
    /// Gephi's `Type`, which is `Directed` or `Undirected`.
    pub direction: Option<usize>,
    /// Whether the table says that the ends are numbered apart.
    pub two_sided: bool,
}

pub(super) struct Layout {
    pub columns: EdgeColumns,
    /// The most fields that a row may have.
    width: usize,
    weights: Weights,
    /// The end whose whole numbers have a `.0` that the other's lack, as after a gap in pandas.
    floats: Option<usize>,
}

/// What some rows gave.
#[derive(Default)]
pub(super) struct Part {
    pub edges: EdgeList,
    pub has_directed_edge: bool,
    pub without_ends: usize,
}

fn or_adjacency_list(problem: impl Into<Message>) -> Message {
    problem.into().advise(
        "format",
        Wanted::Text("adjlist".into()),
        "if each line is a node and its neighbours",
    )
}

/// KONECT's first line says `% sym`, `% asym` or `% bip`. Its columns are ends, weight and time.
fn konect_kind<'a>(table: &'a Table) -> Option<&'a str> {
    table
        .preamble()
        .strip_prefix('%')?
        .split_whitespace()
        .next()
        .filter(|kind| ["sym", "asym", "bip"].contains(kind))
}

impl Layout {
    pub fn new(table: &Table, options: &Options) -> Result<Self, Message> {
        let choose =
            |wanted: &Option<String>| wanted.as_deref().map(|wanted| table.chosen(wanted)).transpose();
        let time = choose(&options.time_column)?;
        let chosen_ends = match &options.columns {
            Some([source, target]) => Some([table.chosen(source)?, table.chosen(target)?]),
            None => None,
        };
        let mut weight = choose(&options.weight_column)?;
        let has_header = !table.names.is_empty();
        let is_weight_open = weight.is_none() && !options.unweighted;
        if is_weight_open && has_header {
            weight = columns::weights(&table.names)?
                .filter(|column| !chosen_ends.is_some_and(|ends| ends.contains(column)));
        }
        let ends = match chosen_ends {
            Some(ends) => ends,
            None if has_header => ends::under_header(table, &weight.into_iter().chain(time).collect_vec())?,
            None => leading_ends(table, options)?,
        };
        if ends[0] == ends[1] || weight.iter().chain(&time).any(|column| ends.contains(column)) {
            return Err("one column can't serve twice".into());
        }
        // A header of two names may stand over weighted edges.
        let has_unnamed_third = table.names.len() == 2 && table.sample.iter().all(|row| row.width() == 3);
        let width = if has_unnamed_third { 3 } else { table.width().max(2) };
        if is_weight_open && chosen_ends.is_none() && (has_unnamed_third || !has_header) {
            weight = unnamed_weight(table, width, time)?;
        }
        let is_direction =
            |cell: &str| ["directed", "undirected", "mutual"].contains(&cell.to_lowercase().as_str());
        let has_floats = |[own, other]: [usize; 2]| {
            table.all(own, |name| without_point(name).is_some()) && table.all(other, is_plain_number)
        };
        let columns = EdgeColumns {
            ends,
            weight,
            time,
            direction: columns::known(&table.names, &["type"])
                .into_iter()
                .find(|&column| table.all(column, is_direction)),
            two_sided: konect_kind(table) == Some("bip") || ends::are_two_sides(&table.names, ends),
        };
        Ok(Self {
            columns,
            width: if chosen_ends.is_some() && !has_header { usize::MAX } else { width },
            weights: Weights::new(options, weight.into_iter().flat_map(|column| table.cells(column))),
            floats: [ends, [ends[1], ends[0]]].into_iter().find(|&pair| has_floats(pair)).map(|[own, _]| own),
        })
    }

    pub fn used(&self) -> Vec<usize> {
        self.columns
            .ends
            .into_iter()
            .chain(self.columns.weight)
            .chain(self.columns.time)
            .chain(self.columns.direction)
            .collect()
    }

    /// What is left out, and how to use a number among it.
    pub fn note(&self, table: &Table) -> Option<Message> {
        let note = table.ignored(&self.used())?;
        let could_weigh = |column: &usize| {
            !self.used().contains(column)
                && !table.is_index(*column)
                && !table.is_time(*column)
                && table.all(*column, is_number)
        };
        Some(
            match (0..table.width())
                .find(could_weigh)
                .filter(|_| self.columns.weight.is_none() && !self.weights.are_ignored())
            {
                Some(_) => note.advise("weight_column", Wanted::Any, "if one holds the weights"),
                None => note,
            },
        )
    }

    #[inline]
    pub fn add(&self, fields: &[&str], part: &mut Part) -> Result<(), Message> {
        let cell = |column: usize| fields.get(column).copied().filter(|cell| !cell.is_empty());
        let end = |column: usize| {
            cell(column).map(|name| {
                if self.floats == Some(column) { without_point(name).unwrap_or(name) } else { name }
            })
        };
        let (source, target) = match self.columns.ends.map(end) {
            [Some(source), Some(target)] => (source, target),
            [None, None] => {
                part.without_ends += 1;
                return Ok(());
            }
            _ => {
                return Err(format!(
                    "an edge needs two nodes, but the row has {:?}",
                    fields.join(" ").trim()
                )
                .into());
            }
        };
        let mut details = Details { weight: self.weight(fields)?, ..Details::default() };
        if let Some(column) = self.columns.time {
            details.time = Some(values::time(cell(column).unwrap_or_default())?);
        }
        if let Some(column) = self.columns.direction {
            details.two_way = !cell(column).is_some_and(|kind| kind.eq_ignore_ascii_case("directed"));
            part.has_directed_edge |= !details.two_way;
        }
        part.edges.add(source, target, details);
        Ok(())
    }

    #[inline]
    fn weight(&self, fields: &[&str]) -> Result<Option<Weight>, Message> {
        if self.columns.weight.is_none() && fields.get(2).is_some_and(|field| field.starts_with('{')) {
            return weights::in_dictionary(&fields[2..].join(" "))
                .map_or(Ok(None), |weight| self.weights.parse(weight));
        }
        if fields.len() > self.width {
            let problem = format!(
                "the line has {} fields where {} are expected; quote a name that holds the delimiter",
                fields.len(),
                self.width
            );
            return Err(or_adjacency_list(problem));
        }
        match self.columns.weight.map(|column| fields.get(column).filter(|cell| !cell.is_empty())) {
            Some(Some(cell)) => self.weights.parse(cell),
            Some(None) => Err(Message::from("the weight is missing").advise(
                "unweighted",
                Wanted::On,
                "to ignore all weights",
            )),
            None => Ok(None),
        }
    }
}

fn numbers(table: &Table, column: usize) -> Vec<f64> {
    table.cells(column).filter_map(number).collect()
}

/// Without a header, the ends come first, unless the rows are no list of edges.
fn leading_ends(table: &Table, options: &Options) -> Result<[usize; 2], Message> {
    let first_two = || Wanted::Pair("1".into(), "2".into());
    let (narrowest, widest) = table.sample.iter().map(Row::width).minmax().into_option().unwrap_or_default();
    // Some edges may lack their weight. Any more unevenness is an adjacency list's, or a broken name's.
    let may_lack_weights = widest == 3 && options.unweighted && table.cells(2).any(values::is_fraction);
    if narrowest < widest
        && widest > 2
        && konect_kind(table).is_none()
        && !may_lack_weights
        && table.is_spaced() | (widest > 3)
    {
        let problem = or_adjacency_list(format!(
            "the lines have from {narrowest} to {widest} fields; quote a name that holds the delimiter"
        ));
        return Err(problem.advise(
            "columns",
            first_two(),
            "if all but the first two fields can be left out",
        ));
    }
    let holds_times = |column: usize| table.is_time(column) || are_unix_times(&numbers(table, column));
    if widest > 2 && holds_times(0) && !holds_times(1) {
        return Err(Message::from("the first column looks like times").advise(
            "columns",
            Wanted::Any,
            "to number the two with the nodes",
        ));
    }
    Ok([0, 1])
}

/// The weights among the columns that follow the ends and have no name.
fn unnamed_weight(table: &Table, width: usize, time: Option<usize>) -> Result<Option<usize>, Message> {
    let others = (2..width).filter(|&column| Some(column) != time).collect_vec();
    let numeric = others.iter().copied().filter(|&column| table.cells(column).any(is_number)).collect_vec();
    let unweighted =
        |problem: Message| problem.advise("unweighted", Wanted::On, "to use only the first two columns");
    match (&others[..], &numeric[..]) {
        ([], _) => Ok(None),
        ([2, ..], _) if konect_kind(table).is_some() => Ok(Some(2)),
        (_, [2]) if are_times(&numbers(table, 2)) => {
            Err(unweighted("the third column looks like times".into())
                .advise("time_column", Wanted::Text("3".into()), "to split by them")
                .advise("weight_column", Wanted::Text("3".into()), "if it holds weights"))
        }
        (_, [2]) => Ok(Some(2)),
        (_, []) => Err(or_adjacency_list(Message::from(format!("the rows have {width} fields")).advise(
            "columns",
            Wanted::Any,
            "to number the two with the nodes",
        ))),
        _ => Err(or_adjacency_list(unweighted(
            Message::from("it is unclear which column is the weight").advise(
                "weight_column",
                Wanted::Any,
                "to number it",
            ),
        ))
        .advise("format", Wanted::Text("matrix".into()), "if the rows are a matrix")),
    }
}
