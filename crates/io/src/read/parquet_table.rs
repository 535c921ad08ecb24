//! Graphs, labels and embeddings from Parquet.

use itertools::Itertools;
use ndarray::Array2;

use super::Source;
use crate::parquet::Parquet;
use crate::write::tables;

/// The table as CSV, for the readers of text.
pub(super) fn as_csv(source: &Source) -> Result<Source, String> {
    let table = Parquet::open(source)?;
    let plain = table.columns.iter().positions(|column| !column.is_list && !column.is_time).collect_vec();
    let columns: Vec<_> = plain.iter().map(|&column| table.cells(column, usize::MAX)).try_collect()?;
    let row = |row: usize| {
        let mut texts = vec![String::new(); columns.len()];
        columns.iter().zip(&mut texts).for_each(|(column, text)| column.write(row, text));
        (texts, Vec::<u8>::new())
    };
    let mut bytes = Vec::new();
    tables::csv(
        plain.iter().map(|&column| &table.columns[column].name),
        (0..table.rows).map(row),
        &mut bytes,
    )
    .map_err(|error| error.to_string())?;
    Ok(Source::new(format!("{} as a table", source.name()), bytes))
}

/// The column `node`, or else the first, and the others as numbers.
pub(super) fn embedding(source: &Source) -> Result<(Vec<String>, Array2<f32>), String> {
    let table = Parquet::open(source)?;
    let named = table.columns.iter().position(|column| column.name == "node").unwrap_or(0);
    let (cells, mut names) = (table.cells(named, usize::MAX)?, vec![String::new(); table.rows]);
    names.iter_mut().enumerate().for_each(|(row, name)| cells.write(row, name));
    let others =
        (0..table.columns.len()).filter(|&column| column != named && !table.columns[column].name.is_empty());
    let columns: Vec<_> = others.map(|column| table.cells(column, usize::MAX)).try_collect()?;
    let number = |(row, column): (usize, usize)| columns[column].numbers(row).next().unwrap_or(f32::NAN);
    Ok((names, Array2::from_shape_fn((table.rows, columns.len()), number)))
}
