//! Parquet tables, through polars.

use std::io::{Cursor, Write};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use ndarray::{Array2, Axis, s};
use polars::prelude::*;
use tne_embedding::Embedding;
use tne_graph::read::{self, EdgeColumns, Loaded, Options, Parsed, Source};

use super::embedding::column_name;
use super::{FORMAT_VERSION, check_version, tables};

const VERSION_KEY: &str = "tne_format";
/// The numbers in a row group of an embedding.
const GROUP_CELLS: usize = 1 << 23;
/// Rows that are turned into columns together, so that both sides stay in the cache.
const TRANSPOSED_ROWS: usize = 64;

/// A writer that stamps the file with the format's version.
pub fn writer<W: Write>(out: W) -> ParquetWriter<W> {
    let version = KeyValueMetadata::from_static(vec![(VERSION_KEY.into(), FORMAT_VERSION.to_string())]);
    ParquetWriter::new(out).with_key_value_metadata(Some(version))
}

/// The table in `bytes`, unless a later release wrote it.
pub fn read(bytes: &[u8]) -> Result<DataFrame> {
    let table = || -> Result<DataFrame> {
        let mut reader = ParquetReader::new(Cursor::new(bytes));
        let metadata = reader.get_metadata()?;
        let version = metadata.key_value_metadata.iter().flatten().find(|entry| entry.key == VERSION_KEY);
        check_version(version.and_then(|entry| entry.value.as_deref()).map_or(Ok(0), str::parse)?)?;
        let size: u64 = metadata.row_groups.iter().map(|group| group.total_byte_size() as u64).sum();
        ensure!(
            size <= read::limits::decompressed(bytes.len()),
            "the table is past the limit on decompressed size"
        );
        // Times, lists and the like are neither names nor numbers, and polars is built without them.
        let schema = reader.schema()?;
        if let Some(field) = schema
            .iter_values()
            .find(|field| field.name.to_lowercase().starts_with("weight") && !is_plain(&field.dtype))
        {
            anyhow::bail!("the column `{}` is not of floats or integers; cast it", field.name);
        }
        let plain = schema.iter_values().positions(|field| is_plain(&field.dtype)).collect();
        Ok(reader.with_projection(Some(plain)).finish()?)
    };
    // polars panics on some damaged files, and on column types that it was built without.
    std::panic::catch_unwind(table)
        .unwrap_or_else(|_| Err(anyhow!("the table is damaged or has a column of an unusual type")))
}

fn is_plain(kind: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    matches!(kind, Boolean | Float32 | Float64 | Utf8 | LargeUtf8 | Utf8View | Dictionary(..))
        || matches!(kind, Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 | UInt64)
}

fn texts(column: &Column) -> Result<StringChunked> {
    Ok(column.cast(&DataType::String)?.str()?.clone())
}

pub(crate) fn read_edges(source: &Source, options: &Options) -> Result<Loaded> {
    let parse = || -> Result<Parsed> {
        let table = read(source.bytes())?;
        let columns = EdgeColumns::named(
            &table.get_column_names().iter().map(|name| name.as_str()).collect_vec(),
            options,
        );
        let (columns, all) = (columns.map_err(anyhow::Error::msg)?, table.columns());
        let (sources, targets) = (texts(&all[columns.source])?, texts(&all[columns.target])?);
        let weights = columns.weight.map(|column| all[column].cast(&DataType::Float64)).transpose()?;
        let mut weights =
            weights.as_ref().map(|weights| weights.f64().map(|weights| weights.iter())).transpose()?;
        let mut parsed = Parsed::default();
        for (row, (source, target)) in (1..).zip(sources.iter().zip(targets.iter())) {
            let (source, target) =
                source.zip(target).with_context(|| format!("row {row}: a node is missing"))?;
            let weight = weights
                .as_mut()
                .map(|weights| read::weight(weights.next().flatten().unwrap_or(f64::NAN)))
                .transpose();
            parsed.edges.add_edge(source, target, weight.map_err(|problem| anyhow!("row {row}: {problem}"))?);
        }
        Ok(parsed)
    };
    Ok(parse().context(source.name().to_owned())?.build(source, options)?)
}

/// The table as CSV, for the readers of text.
pub(super) fn as_csv(source: &Source) -> Result<Source> {
    let table = read(source.bytes()).context(source.name().to_owned())?;
    let columns = table.columns().iter().map(texts).collect::<Result<Vec<_>>>()?;
    let rows = (0..table.height())
        .map(|row| (columns.iter().map(|column| column.get(row).unwrap_or("")).collect(), Vec::<u8>::new()));
    let mut bytes = Vec::new();
    tables::csv(table.get_column_names().iter().map(|name| name.as_str()), rows, &mut bytes)?;
    Ok(Source::new(format!("{} as a table", source.name()), bytes))
}

pub(super) fn write_embedding(embedding: &Embedding, out: impl Write) -> Result<()> {
    let (rows, dim) = embedding.vectors().dim();
    let step = GROUP_CELLS / dim + 1;
    let group = |first: usize| {
        let span = first..rows.min(first + step);
        let mut columns = vec![Vec::with_capacity(span.len()); dim];
        for block in
            embedding.vectors().slice(s![span.clone(), ..]).axis_chunks_iter(Axis(0), TRANSPOSED_ROWS)
        {
            columns
                .iter_mut()
                .zip(block.columns())
                .for_each(|(column, part)| column.extend(part.iter().copied()));
        }
        let numbers = columns
            .into_iter()
            .enumerate()
            .map(|(j, column)| Float32Chunked::from_vec(column_name(j).into(), column).into_column());
        DataFrame::new(
            span.len(),
            [Column::new("node".into(), &embedding.names()[span])].into_iter().chain(numbers).collect(),
        )
    };
    // Trained numbers don't compress.
    let first = group(0)?;
    let mut writer =
        writer(out).with_compression(ParquetCompression::Uncompressed).batched(first.schema())?;
    writer.write_batch(&first)?;
    (step..rows).step_by(step).try_for_each(|first| writer.write_batch(&group(first)?))?;
    writer.finish()?;
    Ok(())
}

/// The column `node`, or else the first of text or the first of all, and the others as numbers.
pub(super) fn read_embedding(source: &Source) -> Result<(Vec<String>, Array2<f32>)> {
    let table = read(source.bytes())?;
    let mut columns = table.columns().iter().collect_vec();
    ensure!(columns.len() > 1, "an embedding needs a column of names and columns of numbers");
    let named = columns.iter().position(|column| column.name() == "node").or(columns
        .iter()
        .position(|column| column.dtype().is_string() || column.name().starts_with("__index_level_")));
    let names = texts(columns.remove(named.unwrap_or(0)))?
        .iter()
        .map(|name| name.map(Into::into))
        .collect::<Option<_>>();
    columns.retain(|column| !column.name().starts_with("__index_level_"));
    let columns: Vec<Column> = columns.iter().map(|column| column.cast(&DataType::Float32)).try_collect()?;
    let mut numbers: Vec<_> =
        columns.iter().map(|column| column.f32().map(|column| column.iter())).try_collect()?;
    let mut vectors = Array2::zeros((table.height(), columns.len()));
    for mut block in vectors.axis_chunks_iter_mut(Axis(0), TRANSPOSED_ROWS) {
        for (mut part, numbers) in block.columns_mut().into_iter().zip(&mut numbers) {
            part.iter_mut().zip(numbers).for_each(|(x, read)| *x = read.unwrap_or(f32::NAN));
        }
    }
    Ok((names.context("a name is missing")?, vectors))
}
