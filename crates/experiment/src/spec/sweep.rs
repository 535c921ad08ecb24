//! Expands a block of settings into its combinations.

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tne_context::{Error, Result};
use tne_numeric::{Seed, Stream, below, unit};
use tne_pipeline::Settings;
use tne_pipeline::settings::number;
use toml::Value;

use super::keys;
use crate::Filter;

/// The most combinations of one block, and the most runs of one spec.
pub(crate) const MAX_RUNS: usize = 100_000;

/// The settings whose value is a list, and no sweep.
const LIST_SETTINGS: [&str; 2] = ["inputs", "metrics"];

/// A block's settings, and how they are combined.
pub(crate) struct Sweep {
    axes: Vec<Axis>,
    /// Combinations that are left out.
    pub exclude: Vec<Filter>,
    /// With a number above 0, that many combinations are drawn.
    random: usize,
    random_seed: u64,
}

/// Settings that vary together.
enum Axis {
    /// Names, and for each choice a value for each name.
    Choices(Vec<String>, Vec<Vec<Value>>),
    /// Any value of a range, in a random search.
    Between(String, Range),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: Value,
    to: Value,
    step: Option<f64>,
    count: Option<usize>,
    #[serde(default)]
    log: bool,
}

/// Removes `key` from `block` and reads it.
pub(crate) fn take<T: DeserializeOwned + Default>(block: &mut Settings, key: &str) -> Result<T> {
    block.remove(key).map_or(Ok(T::default()), |value| keys::read(key, value))
}

fn too_many(name: &str, size: f64) -> Error {
    Error::setting(
        name,
        format!(
            "this sweep has {size:.0} combinations, and the limit is {MAX_RUNS}; narrow it, or draw some with `random`"
        ),
    )
}

impl Range {
    fn ends(&self) -> Option<(f64, f64)> {
        number(&self.from)
            .zip(number(&self.to))
            .filter(|&(from, to)| from <= to && (to - from).is_finite() && (!self.log || from > 0.0))
    }

    /// The value at a `share` of the way. Whole ends and steps give a `whole` value, if it may be one.
    fn at(&self, share: f64, whole: bool) -> Value {
        let (from, to) = self.ends().unwrap_or_default();
        let exact = if self.log { from * (to / from).powf(share) } else { from + (to - from) * share };
        if whole
            && self.from.is_integer()
            && self.to.is_integer()
            && self.step.is_none_or(|step| step.fract() == 0.0)
        {
            return Value::Integer(exact.round() as i64);
        }
        // Ten digits turn 0.30000000000000004 back into 0.3.
        Value::Float(format!("{exact:.9e}").parse().unwrap_or(exact))
    }

    /// The values, unless it is a whole interval.
    fn values(&self, name: &str) -> Result<Option<Vec<Value>>> {
        let bad = |problem: &str| Error::setting(name, format!("the range of `{name}` {problem}"));
        let (from, to) =
            self.ends().ok_or_else(|| bad("needs numbers with `from` up to `to`, above 0 for `log`"))?;
        let (count, share) = match (self.step, self.count) {
            (None, None) => return Ok(None),
            (Some(step), None) if step > 0.0 && !self.log => {
                (((to - from) / step + 1e-9).floor() + 1.0, step / (to - from).max(step))
            }
            (None, Some(count @ 2..)) => (count as f64, 1.0 / (count - 1) as f64),
            _ => return Err(bad("takes either a `step` above 0, or a `count` from 2 with or without `log`")),
        };
        if count > MAX_RUNS as f64 {
            return Err(too_many(name, count));
        }
        let values =
            |whole: bool| (0..count as usize).map(|index| self.at(index as f64 * share, whole)).collect_vec();
        // Rounding must not merge any of the values that were asked for.
        Ok(Some(values(values(true).array_windows().all(|[a, b]| a != b))))
    }
}

impl Sweep {
    pub fn new(mut block: Settings) -> Result<Self> {
        let paired: Vec<Vec<String>> = take(&mut block, "paired")?;
        let (exclude, random, random_seed) =
            (take(&mut block, "exclude")?, take(&mut block, "random")?, take(&mut block, "random_seed")?);
        if let Some(name) = paired.iter().flatten().find(|name| !block.contains_key(*name)) {
            return Err(Error::unknown("paired", "paired setting", name, block.keys().map(String::as_str)));
        }
        let mut axes: Vec<Axis> = Vec::new();
        // Ranges go last, as they do in the resolved spec, so that it gives the same order and draws.
        for name in block.keys().sorted_by_key(|name| block[*name].is_table()).cloned().collect_vec() {
            let values = match &block[&name] {
                list if LIST_SETTINGS.contains(&name.as_str()) => vec![list.clone()],
                Value::Array(values) if values.is_empty() => {
                    return Err(Error::setting(&name, format!("`{name}` is an empty list")));
                }
                Value::Array(values) => values.clone(),
                Value::Table(_) => {
                    keys::check_keys::<Range>(&block[&name])
                        .map_err(|error| Error::setting(&name, error.to_string()))?;
                    let range: Range = keys::read(&name, block[&name].clone())?;
                    match range.values(&name)? {
                        Some(values) => values,
                        None if random == 0 => {
                            return Err(Error::setting(
                                &name,
                                format!("the range of `{name}` needs a `step`, a `count` or `random`"),
                            ));
                        }
                        None => {
                            axes.push(Axis::Between(name, range));
                            continue;
                        }
                    }
                }
                value => vec![value.clone()],
            };
            let with =
                |other: &String| paired.iter().any(|group| group.contains(&name) && group.contains(other));
            match axes.iter_mut().find(|axis| matches!(axis, Axis::Choices(names, _) if with(&names[0]))) {
                Some(Axis::Choices(names, choices)) if choices.len() != values.len() => {
                    return Err(Error::setting(
                        &name,
                        format!("`{name}` and `{}` are paired, so they need lists of one length", names[0]),
                    ));
                }
                Some(Axis::Choices(names, choices)) => {
                    choices.iter_mut().zip(values).for_each(|(choice, value)| choice.push(value));
                    names.push(name);
                }
                _ => axes
                    .push(Axis::Choices(vec![name], values.into_iter().map(|value| vec![value]).collect())),
            }
        }
        Ok(Self { axes, exclude, random, random_seed })
    }

    /// The settings that take more than one value.
    pub fn swept(&self) -> impl Iterator<Item = &String> {
        self.axes.iter().flat_map(|axis| match axis {
            Axis::Choices(names, choices) => &names[..if choices.len() > 1 { names.len() } else { 0 }],
            Axis::Between(name, _) => std::slice::from_ref(name),
        })
    }

    /// Every combination, the first setting varying slowest, before exclusions.
    pub fn combinations(&self) -> Result<Vec<Settings>> {
        let length = |axis: &Axis| {
            if let Axis::Choices(_, choices) = axis { choices.len() as f64 } else { f64::INFINITY }
        };
        let grid: f64 = self.axes.iter().map(length).product();
        let size = if self.random == 0 { grid } else { grid.min(self.random as f64) };
        if size > MAX_RUNS as f64 {
            return Err(too_many(self.swept().next().map_or("", String::as_str), size));
        }
        if size < grid {
            let mut stream = Seed::new(self.random_seed).derive("random search").stream(0);
            // The bound ends a search of a range that has few whole numbers.
            let draws = std::iter::repeat_with(|| self.draw(&mut stream)).take(100 * self.random);
            return Ok(draws.unique_by(Settings::to_string).take(self.random).collect());
        }
        let choices = |axis: &Axis| (0..length(axis) as usize).map(|index| axis.choice(index)).collect_vec();
        Ok(self
            .axes
            .iter()
            .map(choices)
            .multi_cartesian_product()
            .map(|parts| parts.into_iter().flatten().collect())
            .collect())
    }

    fn draw(&self, stream: &mut Stream) -> Settings {
        let draw = |axis: &Axis| match axis {
            Axis::Choices(_, choices) if choices.len() == 1 => axis.choice(0),
            Axis::Choices(_, choices) => axis.choice(below(stream, choices.len())),
            Axis::Between(name, range) => vec![(name.clone(), range.at(unit(stream).into(), true))],
        };
        self.axes.iter().flat_map(draw).collect()
    }
}

impl Axis {
    fn choice(&self, index: usize) -> Vec<(String, Value)> {
        let Self::Choices(names, choices) = self else { return Vec::new() };
        names.iter().cloned().zip(choices[index].iter().cloned()).collect()
    }
}
