//! Every setting of a recipe, from the registries.

use std::sync::LazyLock;

use itertools::Itertools;
use tne_context::{Error, Result};

use super::{Finish, NO_TOPICS, TopicRecipe};
use crate::methods::WalkMethod;
use crate::settings::{Field, Form, Settable, Settings};
use crate::{methods, topic_models};

/// The part of a recipe that some settings belong to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// The method of this name.
    Method(&'static str),
    /// The topic model of this name.
    TopicModel(&'static str),
    /// The use of any topic model.
    Topics,
    /// The finishing steps.
    Finish,
}

/// The settings that all topic models share, as they are beside DeepWalk.
struct AnyTopics(TopicRecipe);

impl Settable for AnyTopics {
    fn settings(&mut self, form: &mut Form) {
        self.0.settings_beside(&WalkMethod::default(), form);
    }

    fn validate(&self) -> Result<()> {
        self.0.dim.check("topic_dim", 1..=tne_numeric::check::MAX_DIM)
    }
}

fn parts() -> Vec<(Owner, Box<dyn Settable>)> {
    let mut parts: Vec<(Owner, Box<dyn Settable>)> = Vec::new();
    methods::all().into_iter().for_each(|method| parts.push((Owner::Method(method.name()), method)));
    topic_models::all().into_iter().for_each(|model| parts.push((Owner::TopicModel(model.name()), model)));
    parts.push((Owner::Topics, Box::new(AnyTopics(TopicRecipe::new(topic_models::all().remove(0))))));
    parts.push((Owner::Finish, Box::new(Finish::default())));
    parts
}

/// Each part of a recipe with its settings and their defaults.
pub fn fields() -> &'static [(Owner, Vec<Field>)] {
    static FIELDS: LazyLock<Vec<(Owner, Vec<Field>)>> = LazyLock::new(|| {
        parts().into_iter().map(|(owner, mut part)| (owner, Form::fields(&mut *part))).collect()
    });
    &FIELDS
}

/// The name of every setting of a recipe.
pub fn setting_names<'a>() -> impl Iterator<Item = &'a str> {
    let own = fields().iter().flat_map(|(_, fields)| fields).map(|field| field.name);
    ["method", "topics"].into_iter().chain(own).unique()
}

/// The values of `method`.
pub fn method_names<'a>() -> impl Iterator<Item = &'a str> {
    methods::all().into_iter().map(|method| method.name())
}

/// The values of `topics`.
pub fn topic_names<'a>() -> impl Iterator<Item = &'a str> {
    [NO_TOPICS].into_iter().chain(topic_models::all().into_iter().map(|model| model.name()))
}

/// Checks settings that the recipe at hand doesn't use: some other part must accept each.
pub(super) fn check_idle(idle: &Settings) -> Result<()> {
    for name in idle.keys() {
        let owners = parts()
            .into_iter()
            .zip(fields())
            .filter(|(_, (_, fields))| fields.iter().any(|field| field.name == name));
        let objection = |((_, mut part), _): ((Owner, Box<dyn Settable>), _)| {
            let error = Form::fill_all(&mut *part, idle).err();
            error.filter(|error| matches!(error, Error::Setting { name: about, .. } if about == name))
        };
        if let Some(objections) = owners.map(objection).collect::<Option<Vec<Error>>>() {
            let unknown = || Error::unknown(name, "setting", name, setting_names());
            return Err(objections.into_iter().next().unwrap_or_else(unknown));
        }
    }
    Ok(())
}
