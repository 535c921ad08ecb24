//! Text for people, with the settings that would help kept apart from the words.

use std::fmt::{self, Display};

/// The value that a setting should get.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wanted {
    /// True.
    On,
    /// False.
    Off,
    /// This text.
    Text(String),
    /// These two texts.
    Pair(String, String),
    /// One that the user picks.
    Any,
}

/// How an interface writes a setting with its value.
pub type Spelling = fn(&str, &Wanted) -> String;

#[derive(Debug, Clone, PartialEq, Eq)]
struct Advice {
    setting: &'static str,
    value: Wanted,
    purpose: String,
}

/// A complaint or a note. It displays its settings as a spec writes them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    text: String,
    advice: Vec<Advice>,
    details: String,
    is_routine: bool,
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self { text: text.into(), advice: Vec::new(), details: String::new(), is_routine: false }
    }
}

impl Message {
    /// Adds one more way out, such as `unweighted`, on, "to ignore the weights".
    pub fn advise(mut self, setting: &'static str, value: Wanted, purpose: impl Into<String>) -> Self {
        self.advice.push(Advice { setting, value, purpose: purpose.into() });
        self
    }

    /// Adds lines that are shown beneath the sentence.
    pub fn showing(self, details: String) -> Self {
        Self { details, ..self }
    }

    /// Marks a note that reports what was done, and warns of nothing.
    pub fn routine(self) -> Self {
        Self { is_routine: true, ..self }
    }

    /// Whether it warns of nothing.
    pub fn is_routine(&self) -> bool {
        self.is_routine
    }

    /// Puts `subject` and a colon in front.
    pub fn about(self, subject: impl Display) -> Self {
        Self { text: format!("{subject}: {}", self.text), ..self }
    }

    /// The message in the words of one interface.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let mut text = self.text.clone();
        for (index, Advice { setting, value, purpose }) in self.advice.iter().enumerate() {
            text += if index == 0 { "; use " } else { ", or " };
            text += format!("{} {purpose}", spelling(setting, value)).trim_end();
        }
        if self.details.is_empty() { text } else { format!("{text}\n{}", self.details) }
    }
}

/// As in a spec.
pub(crate) fn as_toml(setting: &str, value: &Wanted) -> String {
    match value {
        Wanted::On => format!("`{setting} = true`"),
        Wanted::Off => format!("`{setting} = false`"),
        Wanted::Text(text) => format!("`{setting} = {text:?}`"),
        Wanted::Pair(first, second) => format!("`{setting} = [{first:?}, {second:?}]`"),
        Wanted::Any => format!("`{setting}`"),
    }
}

impl Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.spelled(as_toml).fmt(formatter)
    }
}
