//! Checks on the algorithms' parameters.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use tne_context::{Error, Result};

/// The largest dimension of any embedding.
pub const MAX_DIM: usize = 4096;

/// Requires `value` to lie in `range`. NaN never does.
pub fn within<T: PartialOrd + Debug>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::setting(
        name,
        format!("`{name}` must be from {:?} to {:?}, not {value:?}", range.start(), range.end()),
    ))
}

/// Requires a positive number that single precision can multiply and divide by.
pub fn positive(name: &str, value: f64) -> Result<()> {
    within(name, value, 1e-6..=1e6)
}

/// Requires a share strictly between 0 and 1.
pub fn share(name: &str, value: f64) -> Result<()> {
    if value > 0.0 && value < 1.0 {
        return Ok(());
    }
    Err(Error::setting(name, format!("`{name}` must be above 0 and below 1, not {value}")))
}

/// Requires a dimension from 1 to [`MAX_DIM`].
pub fn dim(name: &str, value: usize) -> Result<()> {
    within(name, value, 1..=MAX_DIM)
}
