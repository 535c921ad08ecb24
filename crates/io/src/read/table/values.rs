//! What a cell's text stands for.

use chrono::{DateTime, NaiveDate, NaiveDateTime};
use itertools::Itertools;

/// How R, pandas, Excel and databases write a missing value.
pub const MISSING: [&str; 8] = ["NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "\\N"];

/// A number with a point or a comma as its decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").parse()).ok()
}

pub fn is_number(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit()) && number(cell).is_some()
}

pub fn is_fraction(cell: &str) -> bool {
    is_number(cell) && number(cell).is_some_and(|number| number.fract() != 0.0)
}

/// The seconds since 1970 of a date or time in ISO 8601.
fn date(cell: &str) -> Option<f64> {
    let zoned = DateTime::parse_from_rfc3339(cell).map(|time| time.naive_utc());
    let local =
        ["%F %T%.f", "%FT%T%.f", "%F %R"].map(|format| move || NaiveDateTime::parse_from_str(cell, format));
    let day = || NaiveDate::parse_from_str(cell, "%F").map(NaiveDateTime::from);
    let time = zoned.ok().or_else(|| local.iter().find_map(|parse| parse().ok())).or_else(|| day().ok())?;
    Some(time.and_utc().timestamp_micros() as f64 / 1e6)
}

pub fn is_date(cell: &str) -> bool {
    date(cell).is_some()
}

/// A time, as a number that grows with it.
pub fn time(cell: &str) -> Result<f64, String> {
    let time = cell.parse().ok().filter(|time: &f64| time.is_finite()).or_else(|| date(cell));
    time.ok_or_else(|| format!("the time {cell:?} is neither a number nor a date like 2020-12-31"))
}

/// Whether a column of numbers looks like Unix times, in seconds or a finer unit, from 1989 to 2096.
pub fn are_unix_times(numbers: &[f64]) -> bool {
    let in_unit = |unit: f64| numbers.iter().all(|number| (6e8..4e9).contains(&(number / unit)));
    !numbers.is_empty() && [1.0, 1e3, 1e6, 1e9].into_iter().any(in_unit)
}

/// Whether a column of numbers looks like times of any kind.
pub fn are_times(numbers: &[f64]) -> bool {
    const MANY_STEPS: usize = 20;
    let all_whole = numbers.iter().all(|number| number.fract() == 0.0);
    // Years, alone or before the digits of months, days, minutes or seconds.
    let start_with_year =
        |digits: i32| numbers.iter().all(|number| (1800.0..2100.0).contains(&(number / 10f64.powi(digits))));
    let steps = numbers.iter().dedup().count();
    let are_rising = numbers.is_sorted()
        && (numbers.first() == Some(&0.0) && steps > 2 || all_whole && steps >= MANY_STEPS);
    are_unix_times(numbers)
        || are_rising
        || (steps > 0 && all_whole && [0, 2, 4, 8, 10].into_iter().any(start_with_year))
}

/// `7.0` as `7`.
pub fn without_point(name: &str) -> Option<&str> {
    name.strip_suffix(".0").filter(|whole| tne_graph::is_plain_number(whole))
}
