//! Flags that stand for settings. Their help and defaults come from the library's own fields.

use std::marker::PhantomData;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};
use itertools::Itertools;
use tne_pipeline::Settings;
use tne_pipeline::settings::{Field, text, typed};
use toml::Value;

/// Which settings a command has flags for.
pub trait Flags {
    /// Each setting's name, and its short flag.
    const NAMES: &[(&str, Option<char>)];

    /// The fields that settings can be, each with the name of its owner.
    fn fields() -> Vec<(&'static str, Field)>;
}

/// The settings that were given as the flags `F`.
pub struct SettingFlags<F>(pub Settings, PhantomData<F>);

/// The meaning and default of one setting, told apart by owner where they differ.
fn help(owned: &[&(&'static str, Field)]) -> String {
    let meaning = |help: &str| {
        let alike = owned.iter().filter(|(_, field)| field.help == help);
        let owners = |value: &str| {
            alike.clone().filter(|(_, field)| text(&field.value) == value).map(|(owner, _)| owner).join(", ")
        };
        let values = alike.clone().map(|(_, field)| text(&field.value)).unique().collect_vec();
        match &values[..] {
            [value] if value.is_empty() || value == "false" => help.to_owned(),
            [value] if alike.clone().count() == owned.len() => format!("{help} [default: {value}]"),
            _ => format!(
                "{help} [{}]",
                values.iter().map(|value| format!("{}: {value}", owners(value))).join("; ")
            ),
        }
    };
    owned.iter().map(|(_, field)| field.help).unique().map(meaning).join("\n")
}

impl<F: Flags> clap::Args for SettingFlags<F> {
    fn augment_args(command: Command) -> Command {
        let fields = F::fields();
        let flag = |&(name, short): &(&'static str, Option<char>)| {
            let owned = fields.iter().filter(|(_, field)| field.name == name).collect_vec();
            let flag = Arg::new(name).long(name.replace('_', "-")).short(short).help(help(&owned));
            let flag = flag.value_name(name.to_uppercase());
            match &owned[0].1 {
                Field { value: Value::Boolean(_), .. } => flag.value_name(None).action(ArgAction::SetTrue),
                Field { choices, .. } if !choices.is_empty() => {
                    flag.value_parser(PossibleValuesParser::new(choices))
                }
                _ => flag.allow_negative_numbers(true),
            }
        };
        command.args(F::NAMES.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<F: Flags> clap::FromArgMatches for SettingFlags<F> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let fields = F::fields();
        let given = |&(name, _): &(&str, _)| {
            let value = match &fields.iter().find(|(_, field)| field.name == name)?.1.value {
                Value::Boolean(_) => matches.get_flag(name).then_some(Value::from(true))?,
                Value::String(default) if default.is_empty() => {
                    matches.get_one::<String>(name)?.as_str().into()
                }
                _ => typed(matches.get_one::<String>(name)?),
            };
            Some((name.to_owned(), value))
        };
        Ok(Self(F::NAMES.iter().filter_map(given).collect(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
