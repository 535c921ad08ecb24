//! Flat settings, as specs and command lines give them, and the one place where they become types.

mod form;
mod value;

use toml::Value;

pub use form::{Field, Form, Settable};
pub use value::{Choice, Setting};

/// Values by name.
pub type Settings = toml::Table;

/// A value without the quotes of a string.
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// A value as a number, whether whole or not.
pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// The value that a person typed. What isn't TOML is a string, and `a,b` is a list.
pub fn typed(text: &str) -> Value {
    let scalar = |text: &str| text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
    text.trim().parse().unwrap_or_else(|_| match text.contains(',') {
        true => Value::Array(text.trim().trim_matches(['[', ']']).split(',').map(scalar).collect()),
        false => scalar(text),
    })
}

/// The name and value of `KEY=VALUE`.
pub fn assignment(text: &str) -> Result<(String, Value), String> {
    let (key, value) = text.split_once('=').ok_or(format!("expected KEY=VALUE, not `{text}`"))?;
    Ok((key.trim().replace('-', "_"), typed(value)))
}
