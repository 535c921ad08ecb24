//! Every setting that some recipe reads, found by asking the recipes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;

use super::{METHODS, Recipe, TOPIC_MODELS};
use crate::settings::{BadSetting, Settings};

/// Settings of the methods that can't be read without a file.
const OF_FILES: [&str; 5] = ["embedding", "split", "walk_file", "command", "command_folder"];

/// For each setting, the settings under which it has an effect.
static CONTEXTS: LazyLock<BTreeMap<String, Vec<Settings>>> = LazyLock::new(|| {
    let mut contexts: BTreeMap<String, Vec<Settings>> = BTreeMap::new();
    for (method, topics) in METHODS[1..].iter().cartesian_product(TOPIC_MODELS) {
        let context = toml::toml! { method = (*method) topics = topics topic_context = "fresh" propagate = 1 row_length = 1 };
        for name in Recipe::read(&context).iter().flat_map(|recipe| recipe.settings.keys()) {
            contexts.entry(name.clone()).or_default().push(context.clone());
        }
    }
    contexts
});

/// The name of every setting of a recipe.
pub fn setting_names<'a>() -> impl Iterator<Item = &'a str> {
    CONTEXTS.keys().map(String::as_str).chain(OF_FILES)
}

/// Checks one of the `idle` settings, which the recipe at hand doesn't use: some other must accept it.
pub(super) fn check_idle(name: &str, idle: &Settings) -> Result<(), BadSetting> {
    if OF_FILES.contains(&name) {
        return Ok(());
    }
    let contexts =
        CONTEXTS.get(name).ok_or_else(|| BadSetting::unknown(name, "setting", name, setting_names()))?;
    let mut verdicts = contexts
        .iter()
        .map(|context| Recipe::read(&context.clone().into_iter().chain(idle.clone()).collect()).map(drop));
    let first = verdicts.next().unwrap_or(Ok(()));
    first.or_else(|error| verdicts.find(Result::is_ok).unwrap_or(Err(error)))
}
