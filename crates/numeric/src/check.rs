//! The errors of the algorithms, and the checks on their parameters.

use std::fmt::Debug;
use std::ops::RangeInclusive;

/// Why an algorithm refused to run.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// A parameter is out of range.
    #[error("`{name}` {problem}")]
    Setting {
        /// The parameter, as specs spell it.
        name: &'static str,
        /// The rest of the sentence.
        problem: String,
    },
    /// The parameters are valid, but this input doesn't allow them.
    #[error("{0}")]
    Unsuitable(String),
}

/// The result of an algorithm.
pub type Result<T> = std::result::Result<T, Error>;

/// The largest dimension of any embedding.
pub const MAX_DIM: usize = 4096;

/// Requires `value` to lie in `range`. NaN never does.
pub fn within<T: PartialOrd + Debug>(name: &'static str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let problem = format!("must be from {:?} to {:?}, not {value:?}", range.start(), range.end());
    Err(Error::Setting { name, problem })
}

/// Requires a positive number that single precision can multiply and divide by.
pub fn positive(name: &'static str, value: f64) -> Result<()> {
    within(name, value, 1e-6..=1e6)
}

/// Requires a share strictly between 0 and 1.
pub fn share(name: &'static str, value: f64) -> Result<()> {
    if value > 0.0 && value < 1.0 {
        return Ok(());
    }
    Err(Error::Setting { name, problem: format!("must be above 0 and below 1, not {value}") })
}

/// Requires a dimension from 1 to [`MAX_DIM`].
pub fn dim(name: &'static str, value: usize) -> Result<()> {
    within(name, value, 1..=MAX_DIM)
}
