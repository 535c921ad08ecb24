//! The types that a setting can have.

use std::path::PathBuf;

use strum::VariantArray;
use tne_context::suggest;
use tne_embedding::Fusion;
use tne_embedding::rolx::Reduction;
use tne_embedding::skipgram::Trainer;
use tne_evaluation::Metric;
use tne_evaluation::classify::Protocol;
use tne_evaluation::logistic::Solver;
use tne_numeric::Auto;
use toml::Value;

use super::number;

/// A type that one flat value stands for.
pub trait Setting: Sized {
    /// Reads `value`, or says what was expected.
    fn parse(value: &Value) -> Result<Self, String>;

    /// The flat value that reads as this one.
    fn value(&self) -> Value;

    /// The words that it may be, if it is a choice.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

fn expected<T>(found: Option<T>, what: &str, value: &Value) -> Result<T, String> {
    found.ok_or_else(|| format!("expected {what}, not {value}"))
}

impl Setting for usize {
    fn parse(value: &Value) -> Result<Self, String> {
        expected(value.as_integer().and_then(|whole| whole.try_into().ok()), "a whole number from 0", value)
    }

    fn value(&self) -> Value {
        Value::Integer(*self as i64)
    }
}

impl Setting for f64 {
    fn parse(value: &Value) -> Result<Self, String> {
        expected(number(value), "a number", value)
    }

    fn value(&self) -> Value {
        Value::Float(*self)
    }
}

impl Setting for bool {
    fn parse(value: &Value) -> Result<Self, String> {
        expected(value.as_bool(), "true or false", value)
    }

    fn value(&self) -> Value {
        Value::Boolean(*self)
    }
}

impl Setting for String {
    fn parse(value: &Value) -> Result<Self, String> {
        expected(value.as_str().map(Into::into), "a text in quotes", value)
    }

    fn value(&self) -> Value {
        self.as_str().into()
    }
}

impl Setting for PathBuf {
    fn parse(value: &Value) -> Result<Self, String> {
        String::parse(value).map(Into::into)
    }

    fn value(&self) -> Value {
        self.to_string_lossy().as_ref().into()
    }
}

/// An automatic count is written as 0, which keeps a swept column whole. `"auto"` is read too.
impl Setting for Auto<usize> {
    fn parse(value: &Value) -> Result<Self, String> {
        match value {
            Value::Integer(0) => Ok(Self::Automatic),
            Value::String(word) if word == "auto" => Ok(Self::Automatic),
            _ => usize::parse(value).map(Self::Fixed),
        }
    }

    fn value(&self) -> Value {
        self.or(0).value()
    }
}

impl Setting for Auto<f64> {
    fn parse(value: &Value) -> Result<Self, String> {
        let automatic = (value.as_str() == Some("auto")).then_some(Self::Automatic);
        expected(automatic.or(number(value).map(Self::Fixed)), "a number or \"auto\"", value)
    }

    fn value(&self) -> Value {
        self.fixed().map_or("auto".into(), Value::Float)
    }
}

/// No list is written as `false`, which differs from an empty one.
impl Setting for Option<Vec<PathBuf>> {
    fn parse(value: &Value) -> Result<Self, String> {
        match value {
            Value::Boolean(false) => Ok(None),
            Value::Array(paths) => paths.iter().map(PathBuf::parse).collect::<Result<_, _>>().map(Some),
            path => PathBuf::parse(path).map(|path| Some(vec![path])),
        }
    }

    fn value(&self) -> Value {
        self.as_ref().map_or(false.into(), |paths| Value::Array(paths.iter().map(Setting::value).collect()))
    }
}

impl Setting for Vec<Metric> {
    fn parse(value: &Value) -> Result<Self, String> {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
            .iter()
            .map(Metric::parse)
            .collect()
    }

    fn value(&self) -> Value {
        Value::Array(self.iter().map(Setting::value).collect())
    }
}

/// An enum whose variants are words.
pub trait Choice: VariantArray + Copy + Into<&'static str> {
    /// Its word.
    fn name(self) -> &'static str {
        self.into()
    }
}

impl<T: Choice> Setting for T {
    fn parse(value: &Value) -> Result<Self, String> {
        let word = String::parse(value)?;
        let variant = T::VARIANTS.iter().copied().find(|variant| variant.name() == word);
        variant.ok_or_else(|| format!("unknown value `{word}`; {}", suggest(&word, Self::choices())))
    }

    fn value(&self) -> Value {
        self.name().into()
    }

    fn choices() -> Vec<&'static str> {
        T::VARIANTS.iter().map(|variant| variant.name()).collect()
    }
}

impl Choice for Fusion {}
impl Choice for Metric {}
impl Choice for Protocol {}
impl Choice for Reduction {}
impl Choice for Solver {}
impl Choice for Trainer {}
