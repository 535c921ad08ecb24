//! A parameter that the algorithm can choose itself.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use tne_context::Result;

use crate::check;

/// A parameter that the algorithm can choose itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Auto<T> {
    /// Chosen from the data.
    #[default]
    Automatic,
    /// This value.
    Fixed(T),
}

impl<T> From<T> for Auto<T> {
    fn from(value: T) -> Self {
        Self::Fixed(value)
    }
}

impl<T> Auto<T> {
    /// The value, if one was fixed.
    pub fn fixed(self) -> Option<T> {
        match self {
            Self::Automatic => None,
            Self::Fixed(value) => Some(value),
        }
    }

    /// The fixed value, or else `automatic`.
    pub fn or(self, automatic: T) -> T {
        self.fixed().unwrap_or(automatic)
    }
}

impl<T: PartialOrd + Debug> Auto<T> {
    /// Requires a fixed value to lie in `range`.
    pub fn check(self, name: &str, range: RangeInclusive<T>) -> Result<()> {
        self.fixed().map_or(Ok(()), |value| check::within(name, value, range))
    }
}
