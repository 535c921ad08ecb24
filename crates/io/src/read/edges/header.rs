//! What the first rows of an edge list tell of its delimiter, title and header.

use itertools::Itertools;

use super::ends::are_named_in;
use crate::read::table::values::{is_date, is_number};
use crate::read::table::{Row, Table};
use crate::read::{Fault, Options};

/// The commonest width of the rows that are split at all.
fn usual_width(rows: &[Row]) -> usize {
    let widths = rows.iter().map(Row::width).filter(|&width| width > 1).counts();
    widths.into_iter().max_by_key(|&(width, rows)| (rows, width)).map_or(0, |(width, _)| width)
}

/// Whether white space splits `row` better: `a b 1,5`, `a b {'x': 1, 'y': 2}` and `1<tab>2 5`.
fn is_cut_in_a_value(row: &Row) -> bool {
    let words = |column: usize| row.fields[column].split_whitespace().collect_vec();
    let has_detail = match words(0)[..] {
        [_, _, third] => is_number(third) || third.starts_with('{'),
        [_, _, third, ..] => third.starts_with('{'),
        _ => false,
    };
    has_detail || (0..2).map(words).any(|words| words.len() > 1 && words.into_iter().all(is_number))
}

/// How well a delimiter fits `rows`. It is 0 for one that splits none.
pub(in crate::read) fn regularity(rows: &[Row]) -> usize {
    // A header that names both ends, above rows as wide as itself, leaves no doubt.
    if rows.first().is_some_and(|first| {
        are_named_in(&first.fields) && rows.iter().all(|row| row.width() == first.width())
    }) {
        return usize::MAX;
    }
    let split =
        |rows: &[Row]| rows.iter().filter(|row| row.fields.len() > 1 && !is_cut_in_a_value(row)).count();
    // Half marks are enough, so that a few broken rows are reported rather than read another way.
    let last_half = &rows[rows.len() / 2..];
    let splits_most_late_rows = 2 * split(last_half) > last_half.len();
    let splits_a_third_of_all = 3 * split(rows) > rows.len();
    // The first row may be a title.
    let splits_any_later_row = split(rows.get(1..).unwrap_or_default()) > 0;
    let fit = usize::from(splits_most_late_rows && splits_a_third_of_all) + usize::from(splits_any_later_row);
    // Between delimiters that fit as well, the better one splits every row and cuts through no quotes.
    let is_cut_in_quotes = |field: &String| field.matches('"').count() % 2 == 1 && field.contains(" \"");
    let is_clean = fit > 0
        && split(rows) == rows.len()
        && !rows.iter().flat_map(|row| &row.fields).any(is_cut_in_quotes);
    2 * fit
        + usize::from(
            is_clean
                && (rows.iter().all(|row| row.width() == rows[0].width()) || rows[0].fields[0].is_empty()),
        )
}

/// How many rows stand above the table. They must differ from it beyond doubt.
fn title_rows(rows: &[Row]) -> usize {
    let width = usual_width(rows);
    let is_header =
        |(index, row): (usize, &Row)| are_named_in(&row.fields) && (row.fields.len() >= width || index == 0);
    if let Some(header) = rows.iter().take(10).enumerate().position(is_header)
        && rows[..header].iter().all(|row| row.fields.len() != width)
    {
        return header;
    }
    let is_odd = |row: &&Row| row.width() != width && !is_number(&row.fields[0]);
    let titles = rows.iter().take_while(is_odd).count();
    let are_numbered =
        rows.len() > titles + 1 && rows[titles + 1..].iter().all(|row| is_number(&row.fields[0]));
    let comments = rows.iter().take_while(|row| is_odd(row) && row.fields[0].starts_with(['#', '%'])).count();
    if are_numbered { titles } else { comments }
}

/// Whether `first` is a header, or `None` if only its names' absence from the body would suggest so.
fn is_header(first: &Row, body: &[Row]) -> Option<bool> {
    let names = &first.fields[..first.width()];
    // pandas leaves the name of its index empty.
    if are_named_in(names) || names[0].is_empty() {
        return Some(true);
    }
    if body.is_empty()
        || names.len() < 2
        || names.len() < first.fields.len()
        || names.iter().any(|name| is_number(name))
    {
        return Some(false);
    }
    let is_numeric =
        |column: usize| body.iter().all(|row| row.fields.get(column).is_some_and(|cell| is_number(cell)));
    let heads_dates = |column: usize| {
        !is_date(&names[column])
            && body.iter().all(|row| row.fields.get(column).is_some_and(|cell| is_date(cell)))
    };
    let has_numbered_nodes = is_numeric(0) && (is_numeric(1) || names.len() > 2);
    if has_numbered_nodes || (2..names.len()).any(is_numeric) || (0..names.len()).any(heads_dates) {
        return Some(true);
    }
    // `n1 n2` above `n3 n4`, or `a b` above `c d`, is one more row of the same kind.
    let stem = |name: &str| {
        if name.len() == 1 { String::new() } else { name.replace(|c: char| c.is_ascii_digit(), "0") }
    };
    let has_its_like =
        |name: &String| body.iter().flat_map(|row| &row.fields).any(|other| stem(other) == stem(name));
    (names[..2].iter().all(has_its_like) && !is_numeric(0) && !is_numeric(1)).then_some(false)
}

/// Takes the title and the header off `table`. Returns the first row if it is left as an edge,
/// but could be a header.
pub(super) fn settle(table: &mut Table, options: &Options) -> Result<Option<Row>, Fault> {
    table.skip_title(title_rows(&table.sample));
    let Some((first, body)) = table.sample.split_first() else { return Ok(None) };
    let is_chosen = |wanted: &String| {
        !is_number(wanted) && first.fields.iter().any(|name| name.trim_start_matches('#') == wanted)
    };
    let names_a_choice = options
        .columns
        .iter()
        .flatten()
        .chain(&options.weight_column)
        .chain(&options.time_column)
        .any(is_chosen);
    let verdict = options.header.or(names_a_choice.then_some(true)).or_else(|| is_header(first, body));
    if verdict == Some(true) {
        return table.take_header().map(|()| None);
    }
    // NumPy and SNAP write the header as a comment.
    let is_fitting =
        |names: &Vec<String>| options.header.is_none() && names.len() == table.width() && are_named_in(names);
    match table.last_comment().filter(is_fitting) {
        Some(names) => table.names = names,
        None => return Ok(verdict.is_none().then(|| first.clone())),
    }
    Ok(None)
}
