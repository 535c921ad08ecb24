//! Node features: a table with a row for each node, a long table of node, feature and amount, an
//! embedding, or the `attr_*` arrays of a NumPy archive.

use itertools::Itertools;
use ndarray::{Array2, ArrayView1};
use tne_context::{Message, Result};
use tne_embedding::{Column, Features};
use tne_graph::Names;
use tne_numeric::{Ragged, Sparse};

use super::node_table::{NodeRow, NodeTable};
use super::npz::Archive;
use super::table::values::{MISSING, is_number, number};
use super::vectors::{is_word2vec, with_notes};
use super::{Fault, Format, Place, Source, holds_vectors};
use crate::parquet::Cells;

/// With this many columns of fractions and nothing else, a table holds vectors.
const VECTOR_COLUMNS: usize = 32;

type Columns = (Names, Vec<(String, Column)>);

/// Reads the features in `source`, with notes on how. `nodes` are the names that they are meant for.
/// Of a table, only the `wanted` columns are used, or all if there are none.
pub fn features(source: &Source, nodes: &Names, wanted: &[String]) -> Result<(Features, Vec<Message>)> {
    let format = Format::of(source);
    let embedding = (wanted.is_empty() && holds_vectors(source)).then(|| with_notes(source).ok()).flatten();
    let is_table = format != Format::Npz && !is_word2vec(source);
    let mut notes = Vec::new();
    let (names, columns) = match (embedding, format) {
        (Some((own, of_reading)), _) if !is_table || own.vectors().ncols() >= VECTOR_COLUMNS => {
            notes = of_reading;
            (own.names().clone(), vec![("vectors".into(), Column::Vectors(own.vectors().to_owned()))])
        }
        _ if !is_table && !wanted.is_empty() => {
            return Err(source.error("it has no named columns to choose from"));
        }
        (_, Format::Npz) => of_archive(source.bytes()).map_err(|error| source.error(error.to_string()))?,
        _ => NodeTable::read(source, nodes, |table| of_table(table, wanted))?,
    };
    let known = (0..nodes.len()).filter(|&node| names.find(&nodes[node]).is_some()).count();
    if known == 0 {
        return Err(source.error(format!("no row names a node of the graph, such as {:?}", nodes[0])));
    }
    notes.push(Message::from(format!("{} rows, with {}", names.len(), kinds(&columns))).routine());
    notes.extend((known < nodes.len()).then(|| format!("{} nodes have no row", nodes.len() - known).into()));
    Ok((Features::new(names, columns).map_err(|error| source.error(error.to_string()))?, notes))
}

/// The columns of a matrix in memory, which like a table's are vectors if they are many and have fractions.
pub fn matrix_columns(matrix: Array2<f32>) -> Vec<(String, Column)> {
    if matrix.ncols() >= VECTOR_COLUMNS
        && matrix.iter().all(|x| x.is_finite())
        && matrix.iter().any(|x| x.fract() != 0.0)
    {
        return vec![("vectors".into(), Column::Vectors(matrix))];
    }
    let numbers =
        |column: ArrayView1<f32>| column.iter().map(|&x| (!x.is_nan()).then_some(x.into())).collect();
    matrix
        .columns()
        .into_iter()
        .enumerate()
        .map(|(index, own)| (index.to_string(), Column::Numbers(numbers(own))))
        .collect()
}

fn kinds(columns: &[(String, Column)]) -> String {
    const SHOWN: usize = 12;
    let described = |(title, column): &(String, Column)| match column {
        Column::Numbers(_) => format!("{title} (numbers)"),
        Column::Texts(_) => format!("{title} (text)"),
        Column::Counts(_) => format!("{title} (a sparse table)"),
        Column::Vectors(vectors) => format!("{title} of {} numbers", vectors.ncols()),
    };
    let more = (columns.len() > SHOWN).then(|| format!("and {} more", columns.len() - SHOWN));
    columns.iter().take(SHOWN).map(described).chain(more).join(", ")
}

fn of_archive(bytes: &[u8]) -> std::io::Result<Columns> {
    let matrix = Archive::open(bytes)?.sparse("attr_")?;
    super::matrix::check_shape(matrix.rows, matrix.columns)
        .map_err(|problem| std::io::Error::other(problem.to_string()))?;
    let entries = matrix.entries.iter().map(|&(row, column, value)| (row, (column, value as f32)));
    let counts = Column::Counts(Sparse(Ragged::grouped(matrix.rows, entries)));
    Ok((Names::numbered(matrix.rows), vec![("attr".into(), counts)]))
}

fn of_table(own: &NodeTable, wanted: &[String]) -> Result<Columns, Fault> {
    let table = &own.table;
    let used: Vec<usize> = match wanted {
        [] => own.other_columns(),
        _ => wanted
            .iter()
            .map(|name| table.chosen(name))
            .try_collect()
            .map_err(|problem| table.unclear(problem))?,
    };
    let records = own.rows(&used)?;
    let names = Names::new(records.iter().map(|record| record.node.clone()).unique().collect_vec());
    let row = |record: &NodeRow| names.find(&record.node).expect("the names are the records'");
    let records = records.iter().map(|record| (row(record), record)).sorted_by_key(|&(row, _)| row);
    let records = records.collect_vec();
    let titles = used.iter().map(|&column| table.title(column));
    // In a long table, most nodes have several rows.
    let columns = match used.len() {
        1 | 2 if records.len() >= 2 * names.len() => {
            vec![(titles.format(" and ").to_string(), long(&records, names.len())?)]
        }
        _ => titles.zip(wide(&records, names.len(), used.len())?).collect(),
    };
    Ok((names, columns))
}

/// The cell in one of the used columns, unless it is missing.
fn cell(row: &NodeRow, column: usize) -> Option<&str> {
    row.cells.get(column).map(String::as_str).filter(|cell| !cell.is_empty() && !MISSING.contains(cell))
}

fn long(records: &[(u32, &NodeRow)], nodes: usize) -> Result<Column, Fault> {
    let features = Names::new(
        records.iter().filter_map(|(_, own)| cell(own, 0)).unique().map(String::from).collect_vec(),
    );
    let mut entries = Vec::new();
    for &(row, record) in records {
        let Some(feature) = cell(record, 0).and_then(|name| features.find(name)) else { continue };
        let amount = cell(record, 1).map_or(Some(1.0), number).filter(|amount| amount.abs() < 1e30);
        let problem = "nodes have several rows, so each needs a node, a feature and a number, in that order";
        entries.push((row, (feature, amount.ok_or_else(|| Fault::at(record.place, problem))? as f32)));
    }
    Ok(Column::Counts(Sparse(Ragged::grouped(nodes, entries.iter().copied()))))
}

fn wide(records: &[(u32, &NodeRow)], nodes: usize, width: usize) -> Result<Vec<Column>, Fault> {
    if let Some((_, (_, again))) =
        records.iter().tuple_windows().find(|(a, b)| a.0 == b.0 && a.1.cells != b.1.cells)
    {
        return Err(Fault::at(again.place, format!("the node {:?} has two rows that differ", again.node)));
    }
    let mut cells = Array2::from_elem((width, nodes), None);
    for &(row, record) in records {
        for (column, own) in cells.column_mut(row as usize).iter_mut().enumerate() {
            *own = cell(record, column).map(|text| (text, record.place));
        }
    }
    cells.rows().into_iter().map(|column| typed(&column.to_vec())).collect()
}

/// A word among many numbers is more likely a slip than a category.
fn typed(cells: &[Option<(&str, Place)>]) -> Result<Column, Fault> {
    if let Some(vectors) = vectors(cells) {
        return vectors.map(Column::Vectors);
    }
    let (numbers, words): (Vec<&(&str, Place)>, Vec<_>) =
        cells.iter().flatten().partition(|(cell, _)| amount(cell).is_some());
    match words.first() {
        None => Ok(Column::Numbers(cells.iter().map(|cell| amount(cell.as_ref()?.0)).collect())),
        Some((word, place)) if numbers.len() > 4 * words.len() => {
            Err(Fault::at(*place, format!("{word:?} is in a column of numbers; leave a missing value empty")))
        }
        Some(_) => {
            Ok(Column::Texts(cells.iter().map(|cell| cell.map(|(text, _)| text.to_owned())).collect()))
        }
    }
}

/// A number, or a truth value as 0 or 1.
fn amount(cell: &str) -> Option<f64> {
    let truth = ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word));
    truth.map(|truth| truth as f64).or(number(cell).filter(|_| is_number(cell)))
}

/// The rows of a column whose cells are all lists of numbers, from Parquet or Python, with some fractions.
fn vectors(cells: &[Option<(&str, Place)>]) -> Option<Result<Array2<f32>, Fault>> {
    let list = |cell: &str| -> Option<Vec<f32>> {
        match cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']')) {
            Some(items) => items.replace(',', " ").split_whitespace().map(|item| item.parse().ok()).collect(),
            None if cell.contains(Cells::ITEM_SEPARATOR) => {
                cell.split(Cells::ITEM_SEPARATOR).map(|item| item.parse().ok()).collect()
            }
            None => None,
        }
    };
    let known =
        cells.iter().enumerate().filter_map(|(row, cell)| cell.map(|(text, place)| (row, place, text)));
    let lists: Vec<_> =
        known.map(|(row, place, text)| Some((row, place, list(text)?))).collect::<Option<_>>()?;
    let dim = lists.iter().find(|(.., list)| list.iter().any(|number| number.fract() != 0.0))?.2.len();
    if let Some((_, place, list)) = lists.iter().find(|(.., list)| list.len() != dim) {
        return Some(Err(Fault::at(
            *place,
            format!("this vector has {} numbers, and another {dim}", list.len()),
        )));
    }
    let mut vectors = Array2::zeros((cells.len(), dim));
    lists.iter().for_each(|(row, _, list)| vectors.row_mut(*row).assign(&ndarray::aview1(list)));
    Some(Ok(vectors))
}
