//! A Parquet table, in one file or in parts. A column is decoded when it is asked for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use parquet::basic::ConvertedType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};
use serde::Deserialize;

use super::cells::{Cells, Style};
use crate::read::{Source, limits};
use crate::version;

pub(crate) struct Parquet {
    parts: Vec<SerializedFileReader<bytes::Bytes>>,
    /// The stored columns, and after them pandas' index if it is only described.
    pub columns: Vec<Column>,
    pub rows: usize,
    range_index: Option<RangeIndex>,
    /// The most bytes that one column may take once decoded.
    limit: u64,
}

pub(crate) struct Column {
    /// Empty for an index that has no name.
    pub name: String,
    pub is_list: bool,
    pub is_time: bool,
}

#[derive(Deserialize)]
struct Pandas {
    index_columns: Vec<serde_json::Value>,
}

/// An index that counts, which pandas describes instead of storing it.
#[derive(Deserialize)]
struct RangeIndex {
    name: Option<String>,
    start: i64,
    step: i64,
}

/// The decoder panics on some damaged files.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(Err(ParquetError::General(problem))) => Err(problem),
        Ok(outcome) => outcome.map_err(|error| error.to_string()),
        Err(_) => Err("the table is damaged".into()),
    }
}

fn refusal(problem: impl Into<String>) -> ParquetError {
    ParquetError::General(problem.into())
}

fn too_large(limit: u64) -> ParquetError {
    refusal(format!("the table expands past the limit of {} MiB for a file of its size", limit >> 20))
}

impl Parquet {
    pub fn open(source: &Source) -> Result<Self, String> {
        guarded(|| {
            let parts: Vec<_> =
                source.parts().iter().cloned().map(SerializedFileReader::new).try_collect()?;
            let schemas =
                parts.iter().map(|part| part.metadata().file_metadata().schema_descr()).collect_vec();
            if !schemas.iter().map(|schema| schema.columns()).all_equal() {
                return Err(refusal("the parts have different columns"));
            }
            let limit = limits::decompressed(source.parts().iter().map(bytes::Bytes::len).sum());
            let groups = || parts.iter().flat_map(|part| part.metadata().row_groups());
            let rows = groups().fold(0, |rows: u64, group| rows.saturating_add(group.num_rows() as u64));
            let chunks = groups().flat_map(|group| group.columns());
            let size =
                chunks.fold(0, |size: u64, chunk| size.saturating_add(chunk.uncompressed_size() as u64));
            if size > limit || rows > limit / 8 {
                return Err(too_large(limit));
            }
            let columns = (0..schemas[0].num_columns()).map(|leaf| Column::new(schemas[0], leaf)).collect();
            let mut table = Self { parts, columns, rows: rows as usize, range_index: None, limit };
            let stored_version = table.metadata(version::PARQUET_KEY).map_or(Ok(0), str::parse);
            version::check(stored_version.map_err(|_| refusal("its format is not a number"))?)
                .map_err(refusal)?;
            table.add_range_index();
            Ok(table)
        })
    }

    /// The value of a key in the file's metadata.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        let entries = self.parts[0].metadata().file_metadata().key_value_metadata()?;
        entries.iter().find(|entry| entry.key == key)?.value.as_deref()
    }

    fn add_range_index(&mut self) {
        let pandas = self.metadata("pandas").and_then(|json| serde_json::from_str::<Pandas>(json).ok());
        let index = pandas.and_then(|pandas| pandas.index_columns.into_iter().exactly_one().ok());
        // Each part counts its own rows, so only a single file's index names them.
        let index = index.filter(|_| self.parts.len() == 1);
        self.range_index = index.and_then(|index| serde_json::from_value(index).ok());
        if let Some(RangeIndex { name, .. }) = &self.range_index {
            self.columns.push(Column {
                name: name.clone().unwrap_or_default(),
                is_list: false,
                is_time: false,
            });
        }
    }

    /// The cells of a column's first `rows` rows, or of all if there are fewer.
    pub fn cells(&self, column: usize, rows: usize) -> Result<Cells, String> {
        let rows = rows.min(self.rows);
        if let Some(index) = self.range_index.as_ref().filter(|_| column + 1 == self.columns.len()) {
            let number = |row: i64| index.start.wrapping_add(row.wrapping_mul(index.step));
            return Ok(Cells::whole((0..rows as i64).map(number).collect()));
        }
        guarded(|| {
            let descriptor = self.parts[0].metadata().file_metadata().schema_descr().column(column);
            let mut cells = Cells::new(&descriptor);
            let groups =
                self.parts.iter().flat_map(|part| (0..part.num_row_groups()).map(move |group| (part, group)));
            for (part, group) in groups {
                if cells.len() < rows {
                    let group = part.get_row_group(group)?;
                    let listed = group.metadata().column(column).num_values() as u64;
                    if listed.saturating_add(cells.value_count() as u64) > self.limit / 8 {
                        return Err(too_large(self.limit));
                    }
                    cells.read(group.get_column_reader(column)?, &descriptor, rows - cells.len())?;
                }
            }
            // Rows share a dictionary's texts here, but whoever reads them may copy each.
            if cells.text_bytes() > self.limit + 64 * rows as u64 {
                return Err(too_large(self.limit));
            }
            if cells.len() == rows { Ok(cells) } else { Err(refusal("the table is cut short")) }
        })
    }
}

impl Column {
    fn new(schema: &SchemaDescriptor, leaf: usize) -> Self {
        let (descriptor, root) = (schema.column(leaf), schema.get_column_root(leaf));
        let is_plain_list = root.get_basic_info().converted_type() == ConvertedType::LIST
            && descriptor.path().parts().len() <= 3;
        let name = match root.name() {
            index if index.starts_with("__index_level_") => String::new(),
            list if is_plain_list => list.into(),
            _ => descriptor.path().string(),
        };
        Self { name, is_list: descriptor.max_rep_level() > 0, is_time: Self::holds_times(&descriptor) }
    }

    fn holds_times(descriptor: &ColumnDescriptor) -> bool {
        Style::of(descriptor) == Style::Time
    }
}
