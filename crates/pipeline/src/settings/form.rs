//! Typed parameters name their settings once, to a form. Parsing, help, the manual and the resolved
//! spec all come from that.

use tne_context::{Error, Result};
use toml::Value;

use super::{Setting, Settings};

/// Parameters that flat settings can fill.
pub trait Settable {
    /// Shows each parameter to `form`, which may change it.
    fn settings(&mut self, form: &mut Form);

    /// Checks the parameters.
    fn validate(&self) -> Result<()>;
}

/// One setting of some parameters.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    /// Its name.
    pub name: &'static str,
    /// What it means.
    pub help: &'static str,
    /// Its value.
    pub value: Value,
    /// The words that it may be, if it is a choice.
    pub choices: Vec<&'static str>,
    /// Whether it has an effect, given the other settings.
    pub applies: bool,
}

/// Fills parameters from settings, and lists them.
pub struct Form<'a> {
    given: &'a Settings,
    fields: Vec<Field>,
    applies: bool,
    fills_idle: bool,
    error: Option<Error>,
}

impl<'a> Form<'a> {
    fn new(given: &'a Settings, fills_idle: bool) -> Self {
        Self { given, fields: Vec::new(), applies: true, fills_idle, error: None }
    }

    /// Fills `parameters` with those of the `given` settings that have an effect, and checks them.
    pub(crate) fn fill(parameters: &mut dyn Settable, given: &'a Settings) -> Result<()> {
        Self::new(given, false).complete(parameters)
    }

    /// Like [`Self::fill`], also with the settings that have no effect.
    pub(crate) fn fill_all(parameters: &mut dyn Settable, given: &'a Settings) -> Result<()> {
        Self::new(given, true).complete(parameters)
    }

    fn complete(mut self, parameters: &mut dyn Settable) -> Result<()> {
        parameters.settings(&mut self);
        self.error.map_or_else(|| parameters.validate(), Err)
    }

    /// Every setting of `parameters`.
    pub fn fields(parameters: &mut dyn Settable) -> Vec<Field> {
        let nothing = Settings::new();
        let mut form = Form::new(&nothing, false);
        parameters.settings(&mut form);
        form.fields
    }

    /// The settings of `parameters` that have an effect.
    pub fn flatten(parameters: &mut dyn Settable) -> Settings {
        let fields = Self::fields(parameters).into_iter().filter(|field| field.applies);
        fields.map(|field| (field.name.into(), field.value)).collect()
    }

    /// Declares that `value` is the setting `name`.
    pub fn field<T: Setting>(&mut self, name: &'static str, value: &mut T, help: &'static str) {
        match self.given.get(name).filter(|_| self.applies || self.fills_idle).map(T::parse) {
            Some(Ok(given)) => *value = given,
            Some(Err(problem)) => {
                _ = self.error.get_or_insert(Error::setting(name, format!("`{name}`: {problem}")))
            }
            None => {}
        }
        self.fields.push(Field {
            name,
            help,
            value: value.value(),
            choices: T::choices(),
            applies: self.applies,
        });
    }

    /// Declares settings that have an effect only under a condition.
    pub fn when(&mut self, applies: bool, declare: impl FnOnce(&mut Self)) {
        let outer = self.applies;
        self.applies &= applies;
        declare(self);
        self.applies = outer;
    }
}
