//! Reads a spec's tables into structs, with advice on misspelt keys.

use serde::de::DeserializeOwned;
use serde_aux::serde_introspection::serde_introspect;
use tne_context::{Error, Result};
use toml::Value;

/// Refuses a key of the table `value` that is no field of `T`. The error is about that key.
pub(crate) fn check_keys<T: DeserializeOwned>(value: &Value) -> Result<()> {
    let fields = serde_introspect::<T>();
    let unknown = value.as_table().and_then(|table| table.keys().find(|key| !fields.contains(&key.as_str())));
    unknown.map_or(Ok(()), |key| Err(Error::unknown(key, "key", key, fields.iter().copied())))
}

/// Reads the `value` of the key `name`.
pub(crate) fn read<T: DeserializeOwned>(name: &str, value: Value) -> Result<T> {
    value.try_into().map_err(|error| Error::setting(name, format!("`{name}`: {}", error.message().trim())))
}

/// The key that `error` is about, or else the empty one.
pub(crate) fn key_of(error: &Error) -> &str {
    if let Error::Setting { name, .. } = error { name } else { "" }
}
