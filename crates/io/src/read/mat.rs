//! MATLAB level 5 files with an adjacency matrix and, optionally, a matrix of nodes by labels.
//! Nodes and labels are named by their position, from 0.
//!
//! The crates that read sparse matrices panic on damaged files and inflate without a bound.

use flate2::read::ZlibDecoder;

use super::columns::weight;
use super::matrix_market::square_size;
use super::source::read_at_most;
use super::{Options, Parsed, limits};

const HEADER_BYTES: usize = 128;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const SPARSE_CLASS: u8 = 5;
const DAMAGED: &str = "the file is cut short or damaged";

struct Matrix {
    name: String,
    rows: usize,
    columns: usize,
    /// The row, column and value of each entry that isn't zero.
    entries: Vec<(usize, usize, f64)>,
}

pub(super) fn parse(bytes: &[u8], options: &Options) -> Result<Parsed, String> {
    if bytes.get(HEADER_BYTES - 4..HEADER_BYTES) != Some(b"\x00\x01IM") {
        return Err("this is not a little-endian level 5 MAT file; save it with MATLAB's -v7 option".into());
    }
    let (mut rest, mut matrices) = (&bytes[HEADER_BYTES..], Vec::new());
    while !rest.is_empty() {
        let (mut kind, mut data) = element(&mut rest).ok_or(DAMAGED)?;
        let inflated;
        if kind == COMPRESSED {
            inflated = read_at_most(ZlibDecoder::new(data), 0, limits::decompressed(data.len()))
                .map_err(|e| e.to_string())?;
            (kind, data) = element(&mut &inflated[..]).ok_or(DAMAGED)?;
        }
        // Cells, structures and text, the classes below sparse, can't be graphs.
        if kind == MATRIX && data.get(8).is_some_and(|class| (SPARSE_CLASS..=15).contains(class)) {
            matrices.push(matrix(data).ok_or(DAMAGED)?);
        }
    }
    let named = |name: &str| matrices.iter().find(|matrix| matrix.name == name);
    let squares: Vec<_> =
        matrices.iter().filter(|matrix| matrix.rows == matrix.columns && matrix.rows > 1).collect();
    let network = named("network").or(squares.first().copied().filter(|_| squares.len() == 1));
    let network = network.ok_or("expected a matrix named `network`, or just one square matrix")?;
    let mut parsed = Parsed::default();
    let nodes = square_size(network.rows, network.columns)?;
    let names: Vec<String> = (0..nodes).map(|node| node.to_string()).collect();
    names.iter().for_each(|name| parsed.edges.add_node(name));
    for &(row, column, value) in &network.entries {
        let weight = (!options.unweighted).then(|| weight(value)).transpose()?;
        parsed.edges.add_edge(&names[row], &names[column], weight);
    }
    match (named(options.label_attribute.as_deref().unwrap_or("group")), &options.label_attribute) {
        (Some(group), _) if group.rows == nodes => {
            let label = |&(row, column, value): &(usize, usize, f64)| {
                (names[row].clone(), if group.columns == 1 { value.to_string() } else { column.to_string() })
            };
            parsed.labels = group.entries.iter().map(label).collect();
        }
        (_, Some(name)) => return Err(format!("there is no matrix `{name}` with a row for each node")),
        _ => {}
    }
    Ok(parsed)
}

/// Takes one element's type and data off the front of `bytes`.
fn element<'a>(bytes: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let tag = word(0)?;
    // Up to four bytes of data are packed into the tag's second half.
    let (kind, start, size) = if tag >> 16 != 0 { (tag & 0xffff, 4, tag >> 16) } else { (tag, 8, word(4)?) };
    let end = start + size as usize;
    let data = bytes.get(start..end)?;
    *bytes = bytes.get(if kind == COMPRESSED { end } else { end.next_multiple_of(8) }..).unwrap_or_default();
    Some((kind, data))
}

fn numbers(bytes: &mut &[u8]) -> Option<Vec<f64>> {
    fn all<const N: usize>(data: &[u8], number: impl Fn([u8; N]) -> f64) -> Option<Vec<f64>> {
        Some(data.as_chunks().0.iter().map(|&bytes| number(bytes)).collect())
    }
    match element(bytes)? {
        (1, data) => all(data, |b| i8::from_le_bytes(b).into()),
        (2, data) => all(data, |b| u8::from_le_bytes(b).into()),
        (3, data) => all(data, |b| i16::from_le_bytes(b).into()),
        (4, data) => all(data, |b| u16::from_le_bytes(b).into()),
        (5, data) => all(data, |b| i32::from_le_bytes(b).into()),
        (6, data) => all(data, |b| u32::from_le_bytes(b).into()),
        (7, data) => all(data, |b| f32::from_le_bytes(b).into()),
        (9, data) => all(data, f64::from_le_bytes),
        (12, data) => all(data, |b| i64::from_le_bytes(b) as f64),
        (13, data) => all(data, |b| u64::from_le_bytes(b) as f64),
        _ => None,
    }
}

fn matrix(mut data: &[u8]) -> Option<Matrix> {
    let sparse = element(&mut data)?.1.first() == Some(&SPARSE_CLASS);
    let shape = numbers(&mut data)?;
    let (rows, columns) = (*shape.first()? as usize, *shape.get(1)? as usize);
    let name = String::from_utf8_lossy(element(&mut data)?.1).into_owned();
    let mut entries = Vec::new();
    if sparse {
        let (row_of, starts, values) = (numbers(&mut data)?, numbers(&mut data)?, numbers(&mut data)?);
        if !starts.is_sorted() || starts.len() != columns.checked_add(1)? {
            return None;
        }
        for (column, span) in starts.windows(2).enumerate() {
            for entry in span[0] as usize..span[1] as usize {
                let row = Some(*row_of.get(entry)? as usize).filter(|&row| row < rows)?;
                entries.push((row, column, *values.get(entry)?));
            }
        }
    } else {
        let values = numbers(&mut data)?;
        let cells = values.get(..rows.checked_mul(columns)?)?.iter().enumerate();
        entries.extend(cells.map(|(cell, &value)| (cell % rows, cell / rows, value)));
    }
    entries.retain(|&(_, _, value)| value != 0.0 || (columns == 1 && !sparse));
    Some(Matrix { name, rows, columns, entries })
}
