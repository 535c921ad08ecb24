//! word2vec's text and binary formats: a count and a size, and then each name with its numbers.

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;
use tne_context::Result;

use super::Rows;
use super::table::finite;
use crate::read::{Fault, Source};

/// The count and size on the first line, if it is word2vec's.
pub(super) fn shape(bytes: &[u8]) -> Option<(usize, usize)> {
    const LONGEST: usize = 60;
    let (start, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(LONGEST)]);
    let (count, dim) =
        start.trim_start().split(['\n', '\r']).next()?.split_whitespace().map(str::parse).collect_tuple()?;
    count.ok().zip(dim.ok()).filter(|&(count, dim)| count > 0 && dim > 0)
}

pub(super) fn parse(source: &Source, shape: (usize, usize)) -> Result<Rows> {
    let (names, numbers) = source
        .parse_text(|text| of_text(text, shape))
        .or_else(|error| of_binary(source.bytes(), shape).ok_or(error))?;
    Ok(Rows {
        notes: Vec::new(),
        names,
        vectors: Array2::from_shape_vec(shape, numbers).expect("every row was counted"),
        sides: None,
    })
}

/// It has no quotes or comments.
fn of_text(text: &str, (count, dim): (usize, usize)) -> Result<(Vec<String>, Vec<f32>), Fault> {
    let lines = || text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).skip(1);
    let row = |line: &str| {
        let here = |problem: String| Fault::at(line.as_ptr().addr() - text.as_ptr().addr(), problem);
        let fields = line.split_ascii_whitespace().collect_vec();
        if fields.len() != dim.saturating_add(1) {
            return Err(here(format!("expected a name and {dim} numbers, not {} fields", fields.len())));
        }
        Ok((
            fields[0].to_owned(),
            fields[1..].iter().map(|field| finite(field)).collect::<Result<Vec<_>, _>>().map_err(here)?,
        ))
    };
    // An edge list that starts like word2vec fails here, before all its lines are split.
    lines().take(10).try_for_each(|line| row(line).map(drop))?;
    let rows: Vec<_> = lines().collect_vec().into_par_iter().map(row).collect();
    let (names, rows): (Vec<String>, Vec<Vec<f32>>) = rows.into_iter().collect::<Result<_, _>>()?;
    if names.len() != count {
        return Err(Fault::at(0, format!("the file declares {count} vectors but holds {}", names.len())));
    }
    Ok((names, rows.concat()))
}

/// The rows, if the bytes are not text and have exactly the binary layout.
fn of_binary(bytes: &[u8], (count, dim): (usize, usize)) -> Option<(Vec<String>, Vec<f32>)> {
    let mut rest = &bytes[memchr::memchr(b'\n', bytes)? + 1..];
    let (mut names, mut numbers) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let (name, after) = rest.split_at(memchr::memchr(b' ', rest)?);
        let (vector, after) = after[1..].split_at_checked(dim.checked_mul(4)?)?;
        names.push(str::from_utf8(name).ok()?.trim_start_matches('\n').into());
        numbers.extend(vector.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        rest = after;
    }
    let is_text = str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
    (rest.trim_ascii().is_empty() && !is_text).then_some((names, numbers))
}
