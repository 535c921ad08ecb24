//! NumPy archives: SciPy's sparse matrices, graphs with `adj_*` arrays, and embeddings.

use std::io::{self, Cursor, Read};

use itertools::izip;
use ndarray::{Array2, ShapeBuilder};
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use tne_context::Message;
use zip::ZipArchive;

use super::matrix::Matrix;
use super::vectors::{NOT_A_GRAPH, Rows};
use super::{Options, Parsed, limits};
use crate::version;

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    limit: u64,
}

type Array = NpyFile<Cursor<Vec<u8>>>;

fn fail<T>(problem: impl Into<String>) -> io::Result<T> {
    Err(io::Error::other(problem.into()))
}

/// Any kind of number, as `N`.
fn numbers<N>(array: Array, narrow: fn(f64) -> N) -> io::Result<Vec<N>> {
    fn all<T: Deserialize, N>(array: Array, convert: impl Fn(T) -> N) -> io::Result<Vec<N>> {
        array.data::<T>().map_err(io::Error::other)?.map(|item| item.map(&convert)).collect()
    }
    let DType::Plain(kind) = array.dtype() else { return fail("an array holds records, not numbers") };
    match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => all(array, narrow),
        (TypeChar::Float, 4) => all(array, |x: f32| narrow(x.into())),
        (TypeChar::Float, 2) => all(array, |x: half::f16| narrow(x.into())),
        (TypeChar::Int, 8) => all(array, |x: i64| narrow(x as f64)),
        (TypeChar::Int, 4) => all(array, |x: i32| narrow(x.into())),
        (TypeChar::Int, 2) => all(array, |x: i16| narrow(x.into())),
        (TypeChar::Int, 1) => all(array, |x: i8| narrow(x.into())),
        (TypeChar::Uint, 8) => all(array, |x: u64| narrow(x as f64)),
        (TypeChar::Uint, 4) => all(array, |x: u32| narrow(x.into())),
        (TypeChar::Uint, 2) => all(array, |x: u16| narrow(x.into())),
        (TypeChar::Uint, 1) => all(array, |x: u8| narrow(x.into())),
        (TypeChar::Bool, _) => all(array, |x: bool| narrow(x.into())),
        (TypeChar::Complex, _) => fail("an array is complex, and weights and vectors are real"),
        _ => fail(format!("an array of type {kind} holds no numbers")),
    }
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> io::Result<Self> {
        Ok(Self { zip: ZipArchive::new(Cursor::new(bytes))?, limit: limits::decompressed(bytes.len()) })
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(&format!("{name}.npy")).is_some()
    }

    fn array(&mut self, name: &str) -> io::Result<Array> {
        let Ok(file) = self.zip.by_name(&format!("{name}.npy")) else {
            return fail(format!("the archive has no array `{name}`"));
        };
        let mut content = Vec::new();
        file.take(self.limit).read_to_end(&mut content)?;
        let size = content.len() as u64;
        // The parser multiplies the declared sizes unchecked.
        let array = std::panic::catch_unwind(|| NpyFile::new(Cursor::new(content)))
            .or_else(|_| fail("an array is damaged"))??;
        let item = array.dtype().num_bytes().map_or(1, |bytes| bytes.max(1) as u64);
        if array
            .shape()
            .iter()
            .try_fold(item, |bytes, &size| bytes.checked_mul(size.max(1)))
            .is_none_or(|bytes| bytes > size)
        {
            return fail(format!(
                "the array `{name}` is cut short, or expands past the limit for a file of its size"
            ));
        }
        Ok(array)
    }

    fn wide(&mut self, name: &str) -> io::Result<Vec<f64>> {
        numbers(self.array(name)?, |number| number)
    }

    fn texts(&mut self, name: &str) -> io::Result<Vec<String>> {
        match self.array(name)?.try_data::<i64>() {
            Ok(wholes) => wholes.map(|whole| Ok(whole?.to_string())).collect(),
            Err(other) => match other.try_data::<String>() {
                Ok(texts) => texts.collect(),
                Err(other) => Ok(numbers(other, |number| number.to_string())?),
            },
        }
    }

    /// The sparse matrix whose arrays' names start with `prefix`.
    pub fn sparse(&mut self, prefix: &str) -> io::Result<Matrix> {
        let format = if self.has(&format!("{prefix}format")) {
            self.texts(&format!("{prefix}format"))?.concat()
        } else {
            "csr".into()
        };
        let mut part = |name: &str| self.wide(&format!("{prefix}{name}"));
        let &[rows, columns] = &part("shape")?[..] else {
            return fail("the matrix doesn't have two dimensions");
        };
        let (shape, values) = ([rows as usize, columns as usize], part("data")?);
        let matrix = match format.as_str() {
            "csr" | "csc" => {
                Matrix::compressed(shape, &part("indptr")?, &part("indices")?, &values, format == "csc")
            }
            "coo" => {
                let mut matrix = Matrix { rows: shape[0], columns: shape[1], entries: Vec::new() };
                let mut entries = izip!(part("row")?, part("col")?, values);
                entries
                    .try_for_each(|(row, column, value)| matrix.push(row as usize, column as usize, value))
                    .map(|()| matrix)
            }
            other => {
                return fail(format!(
                    "the matrix is stored as {other}; convert it with tocsr() before saving"
                ));
            }
        };
        matrix.map_or_else(|| fail("the matrix's arrays don't fit together"), Ok)
    }

    /// The arrays `nodes` and `vectors`.
    pub fn vectors(&mut self) -> io::Result<Rows> {
        let vectors = self.array("vectors")?;
        if self.has("format") {
            self.wide("format")?
                .into_iter()
                .try_for_each(|stored| version::check(stored as u32))
                .or_else(fail)?;
        }
        let &[rows, dim] = vectors.shape() else { return fail("`vectors` is not a matrix") };
        let shape = (rows as usize, dim as usize).set_f(vectors.order() == Order::Fortran);
        let vectors = Array2::from_shape_vec(shape, numbers(vectors, |number| number as f32)?)
            .map_err(io::Error::other)?;
        let sides = if self.has("sides") { Some(self.texts("sides")?.concat()) } else { None };
        Ok(Rows { names: self.texts("nodes")?, vectors, sides, notes: Vec::new() })
    }
}

pub(super) fn parse(bytes: &[u8], options: &Options) -> Result<Parsed, Message> {
    let text = |error: io::Error| Message::from(error.to_string());
    let mut archive = Archive::open(bytes).map_err(text)?;
    let prefix = match () {
        _ if archive.has("adj_data") => "adj_",
        _ if archive.has("data") => "",
        _ if archive.has("vectors") => return Err(NOT_A_GRAPH.into()),
        _ => return Err("this archive holds no sparse matrix as scipy.sparse.save_npz writes one".into()),
    };
    let mut parsed = archive.sparse(prefix).map_err(text)?.graph(0, options)?;
    let wanted = options.label_attribute.as_deref();
    if wanted.is_some() || archive.has("labels") {
        let labels = archive.texts(wanted.unwrap_or("labels")).map_err(text);
        parsed.labels = labels.map(|labels| {
            labels.into_iter().enumerate().map(|(node, label)| (node.to_string(), label)).collect()
        });
    }
    Ok(parsed)
}
