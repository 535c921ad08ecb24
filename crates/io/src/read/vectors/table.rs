//! Embeddings as tables: a column of names, and columns of numbers or one of lists.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use tne_context::Message;

use super::Rows;
use crate::parquet::{Cells, Parquet};
use crate::read::table::columns::{self, LABEL_NAMES};
use crate::read::table::values::{is_number, number};
use crate::read::table::{Row, Table};
use crate::read::{Fault, Place};
use crate::sides;

/// Rows that are filled from the columns together, so that both stay in the cache.
const TILE: usize = 64;

pub(super) fn finite(cell: &str) -> Result<f32, String> {
    let value = cell.parse().ok().or_else(|| Some(number(cell)? as f32));
    value.filter(|value: &f32| value.is_finite()).ok_or_else(|| format!("{cell:?} is not a finite number"))
}

pub(super) fn with_header(text: &str) -> Result<Table<'_>, Fault> {
    let later_width =
        |rows: &[Row]| rows.iter().skip(rows.len() / 2).map(|row| row.fields.len()).min().unwrap_or(0);
    let mut table = Table::of_text(text, later_width)?;
    let width = later_width(&table.sample);
    let is_title =
        |row: &&Row| row.fields.len() < width - 1 && !row.fields.iter().all(|cell| is_number(cell));
    table.skip_title(table.sample.iter().take_while(is_title).count());
    let Some(first) = table.sample.first() else { return Ok(table) };
    // pandas names columns 0, 1, 2, which no real vector is.
    let counts_up = first.fields.len() > 2
        && first.fields[1..].iter().enumerate().all(|(index, name)| *name == index.to_string());
    if counts_up || first.fields[0].is_empty() || first.fields[1..].iter().any(|name| number(name).is_none())
    {
        table.take_header()?;
    }
    Ok(table)
}

/// Whether each row is one name and then fractions, which no list of edges is.
pub(in crate::read) fn look_like_vectors(table: &Table) -> bool {
    let Ok((name, dimensions)) = layout(table) else { return false };
    let is_zero = |column: usize| table.all(column, |cell| number(cell) == Some(0.0));
    let is_ours = table.names.first().is_some_and(|first| first == "node")
        && table.names.get(1).is_some_and(|second| second == "d0");
    let are_fractions =
        dimensions.iter().all(|&column| table.is_list(column) || table.is_measure(column) || is_zero(column))
            && !dimensions.iter().all(|&column| is_zero(column));
    let has_other_names = (0..table.width())
        .any(|column| column != name && !dimensions.contains(&column) && table.could_name_nodes(column));
    is_ours || (are_fractions && !has_other_names && table.cells(name).all_unique())
}

/// The column of names, and the columns of numbers.
fn layout(table: &Table) -> Result<(usize, Vec<usize>), Message> {
    let all = 0..table.width();
    if table.names.is_empty() {
        return match table.is_measure(0) || table.width() < 2 {
            true => Err("each row needs a node's name, and then its numbers".into()),
            false => Ok((0, all.skip(1).collect())),
        };
    }
    let is_numeric = |column: usize| {
        table.all(column, |cell| cell.split(Cells::ITEM_SEPARATOR).all(|item| number(item).is_some()))
    };
    let lists = all.clone().filter(|&column| table.is_list(column) && is_numeric(column)).collect_vec();
    // As in `d0`, `d1`, ... or `0`, `1`, ...
    let stem = |column: &usize| table.names[*column].trim_end_matches(|c: char| c.is_ascii_digit());
    let numbered = all
        .clone()
        .filter(|column| stem(column) != table.names[*column] && table.cells(*column).any(is_number))
        .collect_vec();
    let family = match (&lists[..], numbered.iter().map(stem).all_equal()) {
        (&[list], _) => vec![list],
        ([], true) if numbered.len() > 1 => numbered,
        ([], _) => Vec::new(),
        _ => return Err("several columns hold lists of numbers; keep only the vectors".into()),
    };
    let could_be_names = |column: &usize| {
        !family.contains(column) && table.could_name_nodes(*column) && table.cells(*column).all_unique()
    };
    let is_label = |column: usize| {
        columns::known(&table.names[column..=column], LABEL_NAMES).len() == 1 && !table.is_measure(column)
    };
    let exact = columns::known(&table.names, &["node"]);
    let choices = [
        exact,
        columns::node_columns(&table.names),
        all.clone().filter(|column| could_be_names(column) && !is_numeric(*column)).collect(),
        all.clone()
            .filter(|column| {
                could_be_names(column) && !is_label(*column) && (*column == 0 || !family.is_empty())
            })
            .collect(),
        all.clone().filter(|&column| table.is_index(column)).collect(),
    ];
    let &[name] = &choices.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()[..] else {
        return Err("it is unclear which column holds the nodes; call it `node`".into());
    };
    let is_dimension = |&column: &usize| {
        let is_about_node = table.is_index(column)
            || is_label(column)
            || table.is_time(column)
            || columns::node_columns(&table.names).contains(&column);
        column != name && !is_about_node && table.cells(column).any(is_number)
    };
    let dimensions = if family.is_empty() { all.filter(is_dimension).collect() } else { family };
    if dimensions.is_empty() { Err("no column holds numbers".into()) } else { Ok((name, dimensions)) }
}

pub(super) fn parse(table: Table) -> Result<Rows, Fault> {
    if table.sample.is_empty() {
        return Err(Fault::whole("the file has no vectors"));
    }
    let (name, dimensions) = layout(&table).map_err(|problem| table.unclear(problem))?;
    let notes =
        table.notes.iter().cloned().chain(table.ignored(&[&dimensions[..], &[name]].concat())).collect();
    let from_text = if table.parquet().is_some() { &[][..] } else { &dimensions };
    let parts = table.read(&[name], |(names, numbers): &mut (Vec<String>, Vec<f32>), _, fields| {
        if fields.len() > table.width() || from_text.last().is_some_and(|&last| last >= fields.len()) {
            return Err(format!("expected {} fields, not {}", table.width(), fields.len()).into());
        }
        names.push(
            fields.get(name).copied().filter(|name| !name.is_empty()).ok_or("the row has no node")?.into(),
        );
        for &column in from_text {
            numbers.push(finite(fields[column])?);
        }
        Ok(())
    })?;
    let (names, numbers): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let names = names.into_iter().flatten().collect_vec();
    let vectors = match table.parquet() {
        Some(parquet) => stored_numbers(parquet, &dimensions)?,
        None => Array2::from_shape_vec((names.len(), dimensions.len()), numbers.concat())
            .expect("every row was counted"),
    };
    Ok(Rows {
        notes,
        names,
        vectors,
        sides: table.parquet().and_then(|parquet| parquet.metadata(sides::KEY)).map(Into::into),
    })
}

/// The numbers of Parquet columns, without a detour through text.
fn stored_numbers(table: &Parquet, dimensions: &[usize]) -> Result<Array2<f32>, Fault> {
    let decode = |&column: &usize| table.cells(column, usize::MAX).map_err(Fault::whole);
    let columns: Vec<Cells> = dimensions.par_iter().map(decode).collect::<Result<_, _>>()?;
    let length = if table.columns[dimensions[0]].is_list { columns[0].numbers(0).len() } else { 1 };
    let uneven = |cells: &Cells| (0..table.rows).find(|&row| cells.numbers(row).len() != length);
    if let Some(row) = columns.par_iter().find_map_first(uneven) {
        return Err(Fault::at(
            Place::Row(row),
            "a number is missing, or the list is not as long as the first",
        ));
    }
    let mut vectors = Array2::zeros((table.rows, columns.len() * length));
    vectors.axis_chunks_iter_mut(Axis(0), TILE).into_par_iter().enumerate().for_each(|(tile, mut rows)| {
        for (index, cells) in columns.iter().enumerate() {
            for row in 0..rows.nrows() {
                let numbers = cells.numbers(tile * TILE + row).enumerate();
                numbers.for_each(|(item, number)| rows[(row, index * length + item)] = number);
            }
        }
    });
    Ok(vectors)
}
