//! Parquet tables.

mod cells;
mod read;
mod write;

pub(crate) use cells::Cells;
pub(crate) use read::Parquet;
pub(crate) use write::write_embedding;
