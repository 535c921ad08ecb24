//! NumPy archives with the arrays `nodes`, `vectors` and `format`.

use std::io::{self, Result, Seek, Write};

use npyz::{DType, WriteOptions, WriterBuilder};
use tne_embedding::Embedding;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{sides, version};

pub(super) fn write(embedding: &Embedding, out: impl Write + Seek) -> Result<()> {
    let mut zip = ZipWriter::new(out);
    let (rows, dim) = embedding.vectors().dim();
    let longest = embedding.names().iter().map(|name| name.chars().count()).max().unwrap_or(1).max(1);
    add(&mut zip, "nodes", &format!("<U{longest}"), &[rows], embedding.names().iter().map(String::as_str))?;
    add(&mut zip, "vectors", "<f4", &[rows, dim], embedding.vectors().into_iter())?;
    add(&mut zip, "format", "<u4", &[], [&version::FORMAT].into_iter())?;
    if let Some(sides) = embedding.names().sides().map(sides::encode) {
        add(&mut zip, "sides", &format!("|S{}", sides.len()), &[], [sides.as_str()].into_iter())?;
    }
    zip.finish()?;
    Ok(())
}

fn add<'a, T: npyz::Serialize + ?Sized + 'a>(
    zip: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    kind: &str,
    shape: &[usize],
    mut items: impl Iterator<Item = &'a T>,
) -> Result<()> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    zip.start_file(format!("{name}.npy"), options)?;
    let shape: Vec<u64> = shape.iter().map(|&size| size as u64).collect();
    let array =
        WriteOptions::<T>::new().dtype(DType::Plain(kind.parse().map_err(io::Error::other)?)).shape(&shape);
    let mut array = array.writer(std::io::BufWriter::new(zip)).begin_nd()?;
    items.try_for_each(|item| array.push(item))?;
    array.finish()
}
