//! MATLAB level 5 files with an adjacency matrix and, optionally, a matrix of nodes by labels.
//! Nodes and labels are named by their position, from 0.
//!
//! The crates that read sparse matrices panic on damaged files and inflate without a bound.

use std::io::{self, BufReader, Read, Take};

use flate2::read::ZlibDecoder;
use itertools::Itertools;
use tne_context::Message;

use super::matrix::{Matrix, check_shape};
use super::{Options, Parsed, limits};

const HEADER_BYTES: usize = 128;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const STRUCT_CLASS: u8 = 2;
const SPARSE_CLASS: u8 = 5;
const LAST_NUMERIC_CLASS: u8 = 15;
const COMPLEX_FLAG: u8 = 8;
const LOGICAL_FLAG: u8 = 2;

/// A variable's name, and its matrix or why that is no graph.
type Variable = (String, Result<Matrix, &'static str>);

pub(super) fn parse(bytes: &[u8], options: &Options) -> Result<Parsed, Message> {
    if bytes.get(HEADER_BYTES - 4..HEADER_BYTES) != Some(b"\x00\x01IM") {
        return Err("this is not a little-endian level 5 MAT file; save it with MATLAB's -v7 option".into());
    }
    let mut reader = Reader { room: limits::decompressed(bytes.len()) as usize / 8, variables: Vec::new() };
    let mut rest = &bytes[HEADER_BYTES..];
    while !rest.is_empty() {
        reader.variable(&mut rest, None).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => error.to_string(),
            _ => "the file is cut short or damaged".into(),
        })?;
    }
    let (name, network) = network(&reader.variables)?;
    let network = network.as_ref().map_err(|problem| format!("the matrix `{name}` {problem}"))?;
    let mut parsed = network.graph(0, options)?;
    let wanted = options.label_attribute.as_deref();
    match reader.variables.iter().find(|(name, _)| name == wanted.unwrap_or("group")) {
        Some((_, Ok(group))) if group.rows == network.rows => parsed.labels = Ok(group.labels()),
        _ => {
            if let Some(name) = wanted {
                return Err(format!("there is no matrix `{name}` with a row for each node").into());
            }
        }
    }
    Ok(parsed)
}

/// The variable with a name for the network, or else the only square matrix, or the only matrix.
fn network(variables: &[Variable]) -> Result<&Variable, Message> {
    let named = |wanted: &str| variables.iter().find(|(name, _)| name == wanted);
    let only = |fits: fn(&Matrix) -> bool| {
        variables.iter().filter(|(_, own)| own.as_ref().map_or(true, fits)).exactly_one().ok()
    };
    let found = named("network")
        .or(named("Problem.A"))
        .or(only(|matrix| matrix.rows == matrix.columns && matrix.rows > 1))
        .or(only(|matrix| matrix.rows > 1 && matrix.columns > 1));
    let names = variables.iter().map(|(name, _)| name).join(", ");
    found.ok_or_else(|| {
        format!("expected a matrix named `network`, or just one matrix, but the file has: {names}").into()
    })
}

/// Reads as a stream, so that a dense matrix of mostly zeros takes little memory.
struct Reader {
    /// How many more numbers may be kept.
    room: usize,
    variables: Vec<Variable>,
}

fn damaged() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

/// Shows the type and data of the next element to `read`, and passes over what it leaves.
fn element<T>(
    input: &mut dyn Read,
    read: impl FnOnce(u32, &mut Take<&mut dyn Read>) -> io::Result<T>,
) -> io::Result<T> {
    let mut word = || {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes).map(|()| u32::from_le_bytes(bytes))
    };
    // Up to four bytes of data are packed into the tag's second half.
    let (kind, size, boundary) = match word()? {
        tag if tag >> 16 != 0 => (tag & 0xffff, u64::from(tag >> 16), 4),
        kind => (kind, word()?.into(), if kind == COMPRESSED { 1 } else { 8 }),
    };
    let mut data = input.take(size);
    let value = read(kind, &mut data)?;
    io::copy(&mut data, &mut io::sink())?;
    if data.limit() > 0 {
        return Err(damaged());
    }
    data.set_limit(size.next_multiple_of(boundary) - size);
    io::copy(&mut data, &mut io::sink())?;
    Ok(value)
}

/// Shows each number of the next element to `take`.
fn each_number(input: &mut dyn Read, mut take: impl FnMut(f64) -> io::Result<()>) -> io::Result<()> {
    fn all<const N: usize>(
        data: &mut dyn Read,
        number: fn([u8; N]) -> f64,
        take: &mut impl FnMut(f64) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut block = Vec::new();
        while data.take(1 << 16).read_to_end(&mut block)? > 0 {
            block.as_chunks().0.iter().try_for_each(|&bytes| take(number(bytes)))?;
            block.clear();
        }
        Ok(())
    }
    element(input, |kind, data| match kind {
        1 => all(data, |b| i8::from_le_bytes(b).into(), &mut take),
        2 | 16 => all(data, |b| u8::from_le_bytes(b).into(), &mut take),
        3 => all(data, |b| i16::from_le_bytes(b).into(), &mut take),
        4 => all(data, |b| u16::from_le_bytes(b).into(), &mut take),
        5 => all(data, |b| i32::from_le_bytes(b).into(), &mut take),
        6 => all(data, |b| u32::from_le_bytes(b).into(), &mut take),
        7 => all(data, |b| f32::from_le_bytes(b).into(), &mut take),
        9 => all(data, f64::from_le_bytes, &mut take),
        12 => all(data, |b| i64::from_le_bytes(b) as f64, &mut take),
        13 => all(data, |b| u64::from_le_bytes(b) as f64, &mut take),
        _ => Err(damaged()),
    })
}

impl Reader {
    fn keep(&mut self) -> io::Result<()> {
        let too_large = || {
            io::Error::new(
                io::ErrorKind::FileTooLarge,
                "the content expands past the limit for a file of its size",
            )
        };
        self.room = self.room.checked_sub(1).ok_or_else(too_large)?;
        Ok(())
    }

    fn numbers(&mut self, input: &mut dyn Read) -> io::Result<Vec<f64>> {
        let mut numbers = Vec::new();
        each_number(input, |number| self.keep().map(|()| numbers.push(number)))?;
        Ok(numbers)
    }

    fn bytes(&mut self, input: &mut dyn Read) -> io::Result<Vec<u8>> {
        Ok(self.numbers(input)?.into_iter().map(|code| code as u8).collect())
    }

    /// Reads a variable, or the `field` of a structure.
    fn variable(&mut self, input: &mut dyn Read, field: Option<String>) -> io::Result<()> {
        element(input, |kind, data| match kind {
            COMPRESSED if field.is_none() => {
                element(&mut BufReader::new(ZlibDecoder::new(data)), |_, data| self.array(data, None))
            }
            MATRIX if data.limit() > 0 => self.array(data, field),
            _ => Ok(()),
        })
    }

    fn array(&mut self, data: &mut dyn Read, field: Option<String>) -> io::Result<()> {
        let [class, flags, ..] = (*self.numbers(data)?.first().ok_or_else(damaged)? as u32).to_le_bytes();
        // Cells, text and objects can't be graphs.
        if !(class == STRUCT_CLASS && field.is_none() || (SPARSE_CLASS..=LAST_NUMERIC_CLASS).contains(&class))
        {
            return Ok(());
        }
        let shape = self.numbers(data)?.iter().map(|&size| size as usize).collect_vec();
        let own_name = String::from_utf8_lossy_owned(self.bytes(data)?);
        let name = field.unwrap_or(own_name);
        let matrix = match shape[..] {
            [1, 1] if class == STRUCT_CLASS => return self.structure(data, &name),
            _ if class == STRUCT_CLASS => return Ok(()),
            _ if flags & COMPLEX_FLAG != 0 => Err("is complex, and weights are real"),
            [rows, columns] if check_shape(rows, columns).is_err() => {
                Err("has more nodes than the limit, or than fit in memory")
            }
            [rows, columns] if class == SPARSE_CLASS => {
                Ok(self.sparse(data, [rows, columns], flags & LOGICAL_FLAG != 0)?)
            }
            [rows, columns] => Ok(self.dense(data, rows, columns)?),
            _ => Err("has three dimensions or more, and a graph's has two"),
        };
        self.variables.push((name, matrix));
        Ok(())
    }

    fn structure(&mut self, data: &mut dyn Read, name: &str) -> io::Result<()> {
        let name_length = self.numbers(data)?.first().map_or(1, |&length| length as usize).max(1);
        for field in self.bytes(data)?.chunks(name_length) {
            let field = String::from_utf8_lossy(field.split(|&byte| byte == 0).next().unwrap_or_default());
            self.variable(data, Some(format!("{name}.{field}")))?;
        }
        Ok(())
    }

    fn sparse(&mut self, data: &mut dyn Read, shape: [usize; 2], is_logical: bool) -> io::Result<Matrix> {
        let rows = self.numbers(data)?;
        let starts = self.numbers(data)?;
        // MATLAB calls a logical matrix's bytes doubles.
        let values = if is_logical { vec![1.0; rows.len()] } else { self.numbers(data)? };
        Matrix::compressed(shape, &starts, &rows, &values, true).ok_or_else(damaged)
    }

    fn dense(&mut self, data: &mut dyn Read, rows: usize, columns: usize) -> io::Result<Matrix> {
        let mut matrix = Matrix { rows, columns, entries: Vec::new() };
        let mut cells = 0;
        each_number(data, |value| {
            if value != 0.0 {
                self.keep()?;
                matrix.push(cells % rows.max(1), cells / rows.max(1), value).ok_or_else(damaged)?;
            }
            cells += 1;
            Ok(())
        })?;
        if cells == rows * columns { Ok(matrix) } else { Err(damaged()) }
    }
}
