//! The tables of a run.

mod caption;
mod claims;
mod details;
mod pivot;
mod times;

use tne_evaluation::stats::Estimate;

pub(crate) use claims::claims;
pub(crate) use details::{csv, details};
pub(crate) use pivot::pivots;
pub(crate) use times::times;

use crate::table::Entry;

/// A mean with its interval.
fn interval(Estimate { mean, margin, .. }: Estimate, digits: usize, signed: bool) -> Entry {
    Entry {
        text: if signed { format!("{mean:+.digits$}") } else { format!("{mean:.digits$}") },
        detail: margin.map(|margin| format!("± {margin:.digits$}")).unwrap_or_default(),
        ..Entry::default()
    }
}
