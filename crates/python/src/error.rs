//! Errors and messages in Python's terms.

use itertools::Itertools;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use tne_context::{Error, Wanted};

/// A setting as a keyword argument.
pub fn as_keyword(setting: &str, value: &Wanted) -> String {
    match value {
        Wanted::On => format!("{setting}=True"),
        Wanted::Off => format!("{setting}=False"),
        Wanted::Text(text) if text.parse::<f64>().is_ok() && !setting.ends_with("column") => {
            format!("{setting}={text}")
        }
        Wanted::Text(text) => format!("{setting}={text:?}"),
        Wanted::Pair(first, second) => format!("{setting}=({first:?}, {second:?})"),
        Wanted::Any => format!("{setting}=..."),
    }
}

/// An `OSError` if the system refused, and else a `ValueError`.
pub fn to_python(error: impl Into<anyhow::Error>) -> PyErr {
    let error = match error.into().downcast::<PyErr>() {
        Ok(own) => return own,
        Err(error) => error,
    };
    let spell = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref::<Error>().map_or_else(|| cause.to_string(), |error| error.spelled(as_keyword))
    };
    let message = error.chain().map(spell).join(": ");
    let refusal = error.chain().find_map(|cause| match cause.downcast_ref::<Error>() {
        Some(Error::System { cause, .. }) => Some(cause),
        _ => cause.downcast_ref::<std::io::Error>(),
    });
    match refusal {
        Some(refusal) => std::io::Error::new(refusal.kind(), message).into(),
        None => PyValueError::new_err(message),
    }
}

/// Reads keyword arguments that were sent as JSON. Its positions would mean nothing to the caller.
pub fn keywords<T: DeserializeOwned>(json: &str) -> anyhow::Result<T> {
    let table: toml::Table = serde_json::from_str(json).map_err(|error| {
        anyhow::anyhow!(
            "a setting can't be used: {}",
            error.to_string().split(" at line").next().unwrap_or_default()
        )
    })?;
    table
        .try_into()
        .map_err(|error: toml::de::Error| anyhow::anyhow!(error.to_string().trim().replace('\n', " ")))
}
