//! Embeddings as Parquet.

use std::io::Write;
use std::sync::Arc;

use ndarray::{Axis, s};
use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, FloatType};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use rayon::prelude::*;
use tne_embedding::Embedding;

use crate::write::embedding::column_name;
use crate::{sides, version};

/// The numbers in a row group.
const GROUP_CELLS: usize = 1 << 22;
/// The side of the tiles that are turned from rows into columns, so that both stay in the cache.
const TILE: usize = 32;

pub(crate) fn write_embedding(embedding: &Embedding, out: impl Write + Send) -> Result<()> {
    let (rows, dim) = embedding.vectors().dim();
    let version = KeyValue::new(version::PARQUET_KEY.into(), version::FORMAT.to_string());
    let sides = embedding.names().sides().map(|own| KeyValue::new(sides::KEY.into(), sides::encode(own)));
    // Trained numbers neither repeat nor compress.
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_write_batch_size(1 << 14)
        .set_key_value_metadata(Some([version].into_iter().chain(sides).collect()));
    let mut writer = SerializedFileWriter::new(out, schema(dim)?, Arc::new(properties.build()))?;
    let group_rows = GROUP_CELLS / dim + 1;
    let mut columns = vec![Vec::<f32>::new(); dim];
    for first in (0..rows).step_by(group_rows) {
        tne_context::checkpoint().map_err(|cancelled| ParquetError::External(Box::new(cancelled)))?;
        let span = first..rows.min(first + group_rows);
        columns.par_chunks_mut(TILE).enumerate().for_each(|(band, columns)| {
            columns.iter_mut().for_each(Vec::clear);
            let band =
                embedding.vectors().slice_move(s![span.clone(), band * TILE..band * TILE + columns.len()]);
            for tile in band.axis_chunks_iter(Axis(0), TILE) {
                for (index, column) in columns.iter_mut().enumerate() {
                    column.extend((0..tile.nrows()).map(|row| tile[(row, index)]));
                }
            }
        });
        let names: Vec<ByteArray> = embedding.names()[span].iter().map(|name| name.as_str().into()).collect();
        let (mut group, mut numbers) = (writer.next_row_group()?, None::<usize>);
        while let Some(mut column) = group.next_column()? {
            match numbers {
                None => column.typed::<ByteArrayType>().write_batch(&names, None, None)?,
                Some(index) => column.typed::<FloatType>().write_batch(&columns[index][..], None, None)?,
            };
            numbers = Some(numbers.map_or(0, |index| index + 1));
            column.close()?;
        }
        group.close()?;
    }
    writer.close().map(drop)
}

fn schema(dim: usize) -> Result<Arc<Type>> {
    let field = |name: &str, physical, logical| {
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::REQUIRED).build().map(Arc::new)
    };
    let names = field("node", Physical::BYTE_ARRAY, Some(LogicalType::String));
    let numbers = (0..dim).map(|column| field(&column_name(column), Physical::FLOAT, None));
    let fields = [names].into_iter().chain(numbers).collect::<Result<_>>()?;
    Type::group_type_builder("embedding").with_fields(fields).build().map(Arc::new)
}
