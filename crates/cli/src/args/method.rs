//! The flags of a recipe.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use tne_io::output;
use tne_pipeline::recipe::NO_TOPICS;
use tne_pipeline::recipe::catalogue::{self, Owner};
use tne_pipeline::settings::{Field, assignment};
use tne_pipeline::{DataSpec, Dataset, Recipe, Settings, methods, topic_models};
use toml::Value;

use super::{Flags, SettingFlags, load};

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
pub struct MethodArgs {
    /// The method [default: the default recipe, or deepwalk with --topics]
    #[arg(long, value_parser = method_choices())]
    method: Option<String>,
    /// Append topic vectors
    #[arg(long, value_parser = PossibleValuesParser::new([NO_TOPICS.into()].into_iter().chain(MethodArgs::topic_models())))]
    topics: Option<String>,
    #[command(flatten)]
    common: SettingFlags<Self>,
    /// Append the nodes' features: a table of numbers and text, a long table, or vectors
    #[arg(long, value_name = "FILE")]
    features: Option<String>,
    /// The columns of that table to use [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "features")]
    feature_columns: Vec<String>,
    /// Any other setting of docs/settings.md
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, Value)>,
}

fn method_choices() -> PossibleValuesParser {
    methods::all().iter().map(|method| PossibleValue::new(method.name()).help(method.about())).into()
}

impl Flags for MethodArgs {
    const NAMES: &[(&str, Option<char>)] = &[
        ("dim", None),
        ("walks", None),
        ("length", None),
        ("window", None),
        ("epochs", None),
        ("negative", None),
        ("p", Some('p')),
        ("q", Some('q')),
        ("k", Some('k')),
        ("sweeps", None),
        ("fusion", None),
        ("topic_context", None),
        ("walk_file", None),
    ];

    fn fields() -> Vec<(&'static str, Field)> {
        let owned = |(owner, fields): &'static (Owner, Vec<Field>)| {
            let name = if let Owner::Method(name) | Owner::TopicModel(name) = *owner { name } else { "" };
            fields.iter().filter(|field| field.applies).map(move |field| (name, field.clone()))
        };
        catalogue::fields().iter().flat_map(owned).collect()
    }
}

impl MethodArgs {
    pub fn topic_models() -> impl Iterator<Item = PossibleValue> {
        topic_models::all().into_iter().map(|model| PossibleValue::new(model.name()).help(model.about()))
    }

    /// Whether a flag gives the setting `name`.
    pub fn sets(&self, name: &str) -> bool {
        self.common.0.contains_key(name) || self.set.iter().any(|(own, _)| own == name)
    }

    /// The recipe of these flags, on top of `defaults`.
    fn recipe(&self, defaults: Settings) -> Result<Recipe> {
        let named = [("method", &self.method), ("topics", &self.topics)].into_iter();
        let named = named.filter_map(|(name, value)| Some((name.to_owned(), Value::from(value.clone()?))));
        let given: Settings = named.chain(self.common.0.clone()).chain(self.set.clone()).collect();
        Ok(Recipe::from_given(defaults, given)?)
    }

    /// The recipe and the graph. `output` must be writable, and none of their files.
    pub fn prepare(
        &self,
        graph: DataSpec,
        defaults: Settings,
        output: Option<&PathBuf>,
    ) -> Result<(Recipe, Arc<Dataset>)> {
        let recipe = self.recipe(defaults)?;
        let data = load(&DataSpec {
            features: self.features.clone(),
            feature_columns: self.feature_columns.clone(),
            ..graph
        })?;
        if let Some(path) = output {
            output::check(path, data.files.iter().chain(recipe.method.origin().files()))?;
        }
        Ok((recipe.with_features(data.features.clone()), data))
    }
}
