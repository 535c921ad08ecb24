//! Keeps users' text from running as a formula in a spreadsheet.

use std::borrow::Cow;

/// Spreadsheets run a cell that starts with one of these, unless it is a number.
const STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Whether `text` is a number that a spreadsheet would show as it is written.
fn is_negative_number(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.strip_prefix('-').is_some_and(|rest| rest.splitn(2, '.').all(is_digits))
}

/// `text` as a cell that stays text: a formula gets a leading apostrophe.
pub fn guard(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start_matches('\'').starts_with(STARTS) && !is_negative_number(text);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guard`].
#[inline]
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.trim_start_matches('\'').starts_with(STARTS)).unwrap_or(cell)
}
