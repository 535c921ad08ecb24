//! What the first rows tell of a table's delimiter, title and header.

use itertools::Itertools;

use crate::read::EdgeColumns;
use crate::read::table::{Row, is_number};

/// The fields before NetworkX's `{'weight': 3}`.
pub(super) fn plain_width(fields: &[impl AsRef<str>]) -> usize {
    if fields.get(2).is_some_and(|field| field.as_ref().starts_with('{')) { 2 } else { fields.len() }
}

pub(super) fn usual_width(rows: &[Row]) -> (usize, usize) {
    let widths = rows.iter().map(|row| plain_width(&row.fields)).filter(|&width| width > 1).counts();
    widths.into_iter().map(|(width, rows)| (rows, width)).max().unwrap_or_default()
}

/// How well a delimiter fits: the rows that it splits at all, but for the first, which may be a title.
pub(super) fn regularity(rows: &[Row]) -> usize {
    // `a b 1,5` and `a b {'x': 1, 'y': 2}` hold commas, but white space splits them.
    let cut_in_a_value = |row: &Row| {
        let words = row.fields[0].split_whitespace().collect_vec();
        words.len() > 2 && (words[2].starts_with('{') || (words.len() == 3 && is_number(words[2])))
    };
    let split = |rows: &[Row]| rows.iter().filter(|row| row.fields.len() > 1 && !cut_in_a_value(row)).count();
    let last_half = &rows[rows.len() / 2..];
    // Half marks are enough, so that a few broken rows are reported rather than read another way.
    let fits = 2 * split(last_half) > last_half.len() && 3 * split(rows) > rows.len();
    usize::from(fits) + usize::from(split(&rows[rows.len().min(1)..]) > 0)
}

/// How many rows stand above the table. They must differ from it beyond doubt.
pub(super) fn title_rows(rows: &[Row]) -> usize {
    let (_, width) = usual_width(rows);
    if let Some(header) = rows.iter().take(10).position(|row| {
        EdgeColumns::are_named_in(&row.fields) && (row.fields.len() == width || row.offset == rows[0].offset)
    }) && rows[..header].iter().all(|row| row.fields.len() != width)
    {
        return header;
    }
    let odd = |row: &&Row| plain_width(&row.fields) != width && !is_number(&row.fields[0]);
    let titles = rows.iter().take_while(odd).count();
    let numbered = rows.len() > titles + 1 && rows[titles + 1..].iter().all(|row| is_number(&row.fields[0]));
    if numbered { titles } else { 0 }
}

/// Whether `first` is a header, or `None` if only its names' absence from the body would suggest so.
pub(super) fn looks_like_header(first: &Row, body: &[Row]) -> Option<bool> {
    let names = &first.fields[..plain_width(&first.fields)];
    // pandas leaves the name of its index empty.
    if EdgeColumns::are_named_in(names) || names[0].is_empty() {
        return Some(true);
    }
    let numeric =
        |i: usize| !body.is_empty() && body.iter().all(|row| row.fields.get(i).is_some_and(|f| is_number(f)));
    if names.iter().any(|name| is_number(name))
        || body.is_empty()
        || names.len() < first.fields.len()
        || names.len() < 2
    {
        return Some(false);
    }
    if (numeric(0) && numeric(1)) || (numeric(0) && names.len() > 2) || (2..names.len()).any(numeric) {
        return Some(true);
    }
    // `n1 n2` above `n3 n4`, or `a b` above `c d`, is one more row of the same kind.
    let stem = |name: &str| {
        if name.len() == 1 { String::new() } else { name.replace(|c: char| c.is_ascii_digit(), "0") }
    };
    let alike =
        |name: &String| body.iter().flat_map(|row| &row.fields).any(|other| stem(other) == stem(name));
    (names[..2].iter().all(alike) && !numeric(0) && !numeric(1)).then_some(false)
}
