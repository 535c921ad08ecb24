//! Flat settings, and how they fill the algorithms' typed parameters.

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

/// Values by name, as a spec or the command line gives them.
pub type Settings = toml::Table;

/// A setting that can't be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct BadSetting {
    /// The setting's name.
    pub name: String,
    /// The whole complaint.
    pub message: String,
}

impl BadSetting {
    /// A complaint about `name`.
    pub fn new(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.into(), message: message.into() }
    }

    /// The complaint that `value` of the setting `name` is none of `valid`.
    pub fn unknown<'a>(
        name: &str,
        what: &str,
        value: &str,
        valid: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::new(name, format!("unknown {what} `{value}`; {}", suggest(value, valid)))
    }
}

impl From<tne_numeric::Error> for BadSetting {
    fn from(error: tne_numeric::Error) -> Self {
        let name = if let tne_numeric::Error::Setting { name, .. } = error { name } else { "" };
        Self::new(name, error.to_string())
    }
}

/// Advice for a misspelt `name`: the nearest of `valid`, and all of them if they are few.
pub fn suggest<'a>(name: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let (valid, name) = (valid.into_iter().collect_vec(), name.to_lowercase());
    let likeness = |other: &str| {
        strsim::jaro_winkler(&name, other) + strsim::normalized_damerau_levenshtein(&name, other)
    };
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
    let all =
        if valid.len() <= 16 { format!(" The choices are {}", valid.join(", ")) } else { String::new() };
    format!("did you mean `{nearest}`?{all}")
}

/// A message of serde's, with its list of expected names turned into advice.
pub fn with_advice(message: &str) -> String {
    let quoted = message.split('`').skip(1).step_by(2).collect_vec();
    match (message.trim().split_once(", expected"), quoted.split_first()) {
        (Some((start, _)), Some((name, valid))) if start.starts_with("unknown") => {
            format!(
                "{}; {}",
                start.replace("field", "key").replace("variant", "value"),
                suggest(name, valid.iter().copied())
            )
        }
        _ => message
            .trim()
            .replace("expected usize", "expected a whole number from 0")
            .replace("expected f64", "expected a number"),
    }
}

/// A value without the quotes of a string.
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// A value as a number, whether whole or not.
pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// `KEY=VALUE` from the command line. A value that isn't TOML is a string, and `a,b` is a list.
pub fn assignment(text: &str) -> Result<(String, Value), String> {
    let (key, value) = text.split_once('=').ok_or(format!("expected KEY=VALUE, not `{text}`"))?;
    let scalar = |text: &str| text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
    let value = value.trim().parse().unwrap_or_else(|_| match value.contains(',') {
        true => Value::Array(value.trim().trim_matches(['[', ']']).split(',').map(scalar).collect()),
        false => scalar(value),
    });
    Ok((key.trim().replace('-', "_"), value))
}

/// Fills typed parameters from settings, and records every setting that mattered.
pub(crate) struct Reader {
    given: Settings,
    pub used: Settings,
}

impl Reader {
    pub fn new(given: Settings) -> Self {
        Self { given, used: Settings::new() }
    }

    /// `defaults` with each field replaced by the setting of its name.
    pub fn fill<T: Serialize + DeserializeOwned>(&mut self, defaults: T) -> Result<T, BadSetting> {
        self.fill_but(defaults, &[])
    }

    /// Like [`Self::fill`], but the fields in `idle` have no effect here and keep their defaults.
    pub fn fill_but<T: Serialize + DeserializeOwned>(
        &mut self,
        defaults: T,
        idle: &[&str],
    ) -> Result<T, BadSetting> {
        let fields = |params: &T| Settings::try_from(params).expect("parameters are a flat table");
        let (mut table, mut params) = (fields(&defaults), defaults);
        for (name, value) in self.given.iter().filter(|(name, _)| !idle.contains(&name.as_str())) {
            if let Some(field) = table.get_mut(name) {
                *field = value.clone();
                params = table.clone().try_into().map_err(|error| Self::misfit(name, &error))?;
            }
        }
        self.used.extend(fields(&params).into_iter().filter(|(name, _)| !idle.contains(&name.as_str())));
        Ok(params)
    }

    /// The setting `name`, or `default`.
    pub fn value<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        default: T,
    ) -> Result<T, BadSetting> {
        let given = self
            .given
            .get(name)
            .map(|value| value.clone().try_into().map_err(|error| Self::misfit(name, &error)));
        let value = given.unwrap_or(Ok(default))?;
        self.used.insert(name.into(), Value::try_from(&value).expect("a setting is a TOML value"));
        Ok(value)
    }

    /// Whether the setting `name` was given.
    pub fn has(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    fn misfit(name: &str, error: &toml::de::Error) -> BadSetting {
        BadSetting::new(name, format!("`{name}`: {}", with_advice(error.message())))
    }
}
