//! NumPy archives with the arrays `nodes`, `vectors` and `format`.

use std::io::{self, Cursor, Read, Result, Seek, Write};

use ndarray::{Array2, ShapeBuilder};
use npyz::{DType, NpyFile, Order, WriteOptions, WriterBuilder};
use tne_embedding::Embedding;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::read::limits;
use crate::version;

pub(crate) fn write(embedding: &Embedding, out: impl Write + Seek) -> Result<()> {
    let mut zip = ZipWriter::new(out);
    let (rows, dim) = embedding.vectors().dim();
    let longest = embedding.names().iter().map(|name| name.chars().count()).max().unwrap_or(1).max(1);
    add(&mut zip, "nodes", &format!("<U{longest}"), &[rows], embedding.names().iter().map(String::as_str))?;
    add(&mut zip, "vectors", "<f4", &[rows, dim], embedding.vectors().into_iter())?;
    add(&mut zip, "format", "<u4", &[], [&version::FORMAT].into_iter())?;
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

pub(crate) fn read(bytes: &[u8]) -> Result<(Vec<String>, Array2<f32>)> {
    let mut zip = ZipArchive::new(Cursor::new(bytes))?;
    let mut array = |name: &str| -> Result<NpyFile<Cursor<Vec<u8>>>> {
        let mut content = Vec::new();
        let file = zip
            .by_name(&format!("{name}.npy"))
            .map_err(|_| io::Error::other(format!("the archive has no array `{name}`")))?;
        file.take(limits::decompressed(bytes.len())).read_to_end(&mut content)?;
        let (size, array) = (content.len() as u64, NpyFile::new(Cursor::new(content))?);
        if array.len() > size {
            return Err(io::Error::other(format!("the array `{name}` is cut short or past the limit")));
        }
        Ok(array)
    };
    if let Ok(version) = array("format") {
        version.into_vec::<u32>()?.into_iter().try_for_each(version::check).map_err(io::Error::other)?;
    }
    let names = match array("nodes")?.try_data::<i64>() {
        Ok(numbers) => numbers.map(|number| Ok(number?.to_string())).collect::<Result<_>>()?,
        Err(texts) => texts.into_vec::<String>()?,
    };
    let vectors = array("vectors")?;
    let &[rows, dim] = vectors.shape() else { return Err(io::Error::other("`vectors` is not a matrix")) };
    let shape = (rows as usize, dim as usize).set_f(vectors.order() == Order::Fortran);
    let numbers = match vectors.try_data::<f64>() {
        Ok(wide) => wide.map(|number| Ok(number? as f32)).collect::<Result<_>>()?,
        Err(narrow) => narrow.into_vec::<f32>()?,
    };
    Ok((names, Array2::from_shape_vec(shape, numbers).map_err(io::Error::other)?))
}
