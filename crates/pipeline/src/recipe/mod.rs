//! A recipe is everything that decides an embedding but the graph and the seed: a base method,
//! optional topics, and the finishing steps.

mod base;
mod catalogue;
mod default;
mod topics;

use tne_embedding::Finish;
use tne_graph::Graph;

pub use base::{Base, External, METHODS, WalkSource};
pub use catalogue::setting_names;
pub use topics::{TOPIC_MODELS, TopicContext, TopicRecipe};

use crate::settings::{BadSetting, Reader, Settings};

/// How to embed a graph.
#[derive(Debug, Clone, PartialEq)]
pub struct Recipe {
    /// The node vectors.
    pub base: Base,
    /// The topic vectors that are appended to them.
    pub topics: Option<TopicRecipe>,
    /// What is done to the result.
    pub finish: Finish,
    /// Every setting that has an effect, with the defaults filled in.
    pub settings: Settings,
}

impl Recipe {
    /// The recipe that `settings` describe. With no `method` or `topics`, it is the default recipe.
    /// Settings that belong to other methods are checked, and otherwise ignored.
    pub fn new(settings: &Settings) -> Result<Self, BadSetting> {
        let recipe = Self::read(settings)?;
        let idle: Settings =
            settings.clone().into_iter().filter(|(name, _)| !recipe.settings.contains_key(name)).collect();
        idle.keys().try_for_each(|name| catalogue::check_idle(name, &idle))?;
        Ok(recipe)
    }

    /// The recipe that lines of TOML describe.
    pub fn from_toml(settings: &str) -> anyhow::Result<Self> {
        Ok(Self::new(&settings.parse()?)?)
    }

    fn read(settings: &Settings) -> Result<Self, BadSetting> {
        let method = base::method(settings)?;
        if method == "default" {
            let mut recipe = Self::read(&default::expand(settings))?;
            recipe.settings["method"] = method.into();
            return Ok(recipe);
        }
        let mut reader = Reader::new(settings.clone());
        reader.value("method", method.to_owned())?;
        let base = Base::read(method, &mut reader)?;
        let topics = TopicRecipe::read(&base, &mut reader)?;
        let idle = [
            (reader.value("propagate", 0usize)? == 0).then_some("propagate_share"),
            (reader.value("row_length", 0.0)? == 0.0).then_some("length_gain"),
        ];
        let finish = reader.fill_but(Finish::default(), &idle.into_iter().flatten().collect::<Vec<_>>())?;
        finish.check()?;
        Ok(Self { base, topics, finish, settings: reader.used })
    }

    /// What the recipe can't use of `graph`.
    pub fn caveats(&self, graph: &Graph) -> Vec<String> {
        let topics = self.topics.iter().map(|topics| ("topics", topics.uses()));
        let mut caveats = Vec::new();
        for (setting, (weights, direction)) in [("method", self.base.uses())].into_iter().chain(topics) {
            let lost = [
                ("weights", graph.is_weighted() && !weights),
                ("direction", graph.is_directed() && !direction),
            ];
            let name = crate::settings::text(&self.settings[setting]);
            caveats.extend(
                lost.iter()
                    .filter(|lost| lost.1)
                    .map(|(what, _)| format!("{setting} `{name}` ignores the edges' {what}")),
            );
        }
        caveats
    }
}
