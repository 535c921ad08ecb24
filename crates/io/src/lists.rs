//! Lists in specs, where one item may stand without brackets.

use serde::{Deserialize, Deserializer};

/// Reads a list, or one item as a list of one.
pub fn one_or_many<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected one value or a list of such values")]
    enum Given<T> {
        Many(Vec<T>),
        One(T),
    }
    Ok(match Given::deserialize(from)? {
        Given::Many(items) => items,
        Given::One(item) => vec![item],
    })
}
