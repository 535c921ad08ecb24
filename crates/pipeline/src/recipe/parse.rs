//! A recipe from flat settings.

use tne_context::{Error, Result, note};

use super::{NO_TOPICS, Recipe, TopicRecipe, catalogue};
use crate::methods::{self, Method};
use crate::settings::{Form, Settings, text};
use crate::topic_models::{self, TopicModel};

impl Recipe {
    /// The recipe that `settings` describe. With no `method` or `topics`, it is the default recipe.
    /// Settings that belong to other methods are checked, and otherwise ignored.
    pub fn from_settings(settings: &Settings) -> Result<Self> {
        Self::from_settings_among(settings, &[])
    }

    /// The same, where `method` may also name one of the caller's `own`.
    pub fn from_settings_among(settings: &Settings, own: &[Box<dyn Method>]) -> Result<Self> {
        let method = method(settings, own)?;
        let topics = topic_model(settings)?.map(TopicRecipe::new);
        let mut recipe = Self { finish: Default::default(), method, topics, features: None };
        Form::fill(&mut recipe, settings)?;
        let used = recipe.to_settings();
        catalogue::check_idle(
            &settings.clone().into_iter().filter(|(name, _)| !used.contains_key(name)).collect(),
        )?;
        Ok(recipe)
    }

    /// The recipe of what a user has `given`, on top of `defaults`. A setting that has no effect gets a note.
    pub fn from_given(defaults: Settings, given: Settings) -> Result<Self> {
        let recipe = Self::from_settings(&defaults.into_iter().chain(given.clone()).collect())?;
        let used = recipe.to_settings();
        for idle in given.keys().filter(|name| !used.contains_key(*name)) {
            note(format!("`{idle}` has no effect on this method"));
        }
        Ok(recipe)
    }

    /// The recipe that lines of TOML describe.
    pub fn from_toml(settings: &str) -> Result<Self> {
        let settings =
            settings.parse().map_err(|error: toml::de::Error| Error::unsuitable(error.to_string()))?;
        Self::from_settings(&settings)
    }
}

/// The method that `settings` name, or else the last in the registry that they imply.
fn method(settings: &Settings, own: &[Box<dyn Method>]) -> Result<Box<dyn Method>> {
    let mut all = methods::all();
    all.extend_from_slice(own);
    let row = match settings.get("method").map(text) {
        Some(name) => all.iter().position(|method| method.name() == name).ok_or_else(|| {
            Error::unknown("method", "method", &name, all.iter().map(|method| method.name()))
        })?,
        None => {
            let is_implied = |names: &[&str]| names.iter().any(|&name| settings.contains_key(name));
            all.iter().rposition(|method| is_implied(method.implied_by())).unwrap_or(0)
        }
    };
    Ok(all.swap_remove(row))
}

fn topic_model(settings: &Settings) -> Result<Option<Box<dyn TopicModel>>> {
    let Some(name) = settings.get("topics").map(text).filter(|name| name != NO_TOPICS) else {
        return Ok(None);
    };
    let model = topic_models::all().into_iter().find(|model| model.name() == name);
    model.map(Some).ok_or_else(|| Error::unknown("topics", "topic model", &name, catalogue::topic_names()))
}
