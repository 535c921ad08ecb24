//! Why a call gave no result.

use std::fmt::Display;
use std::io;

use bytesize::ByteSize;

use crate::message::as_toml;
use crate::{Message, Spelling, Wanted};

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.spelled(as_toml))]
#[non_exhaustive]
pub enum Error {
    /// A setting can't be used.
    Setting {
        /// The setting's name.
        name: String,
        /// The whole complaint.
        problem: String,
    },
    /// The settings are valid, but this data doesn't allow them.
    Unsuitable(Message),
    /// A file's content is wrong or unclear.
    Input {
        /// The file's name.
        file: String,
        /// The line, from 1.
        line: Option<usize>,
        /// What is wrong.
        problem: Message,
    },
    /// The operating system refused.
    System {
        /// What was tried, such as "can't read edges.csv".
        action: String,
        /// Its answer.
        cause: io::Error,
    },
    /// The work would not fit in memory.
    Memory {
        /// The work.
        work: String,
        /// An estimate of its peak, in bytes.
        needed: u64,
        /// The bytes that it may take.
        budget: u64,
    },
    /// The observer asked to stop.
    Cancelled,
}

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A complaint about the setting `name`.
    pub fn setting(name: &str, problem: impl Into<String>) -> Self {
        Self::Setting { name: name.into(), problem: problem.into() }
    }

    /// The complaint that the setting `name` has a `value` that is none of `valid`.
    pub fn unknown<'a>(
        name: &str,
        what: &str,
        value: &str,
        valid: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::setting(name, format!("unknown {what} `{value}`; {}", suggest(value, valid)))
    }

    /// A complaint about the data.
    pub fn unsuitable(problem: impl Into<Message>) -> Self {
        Self::Unsuitable(problem.into())
    }

    /// A refusal by the operating system.
    pub fn system(action: impl Display, cause: io::Error) -> Self {
        Self::System { action: action.to_string(), cause }
    }

    /// The message in the words of one interface.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let size = |bytes: &u64| ByteSize(*bytes).display().si();
        match self {
            Self::Setting { problem, .. } => problem.clone(),
            Self::Unsuitable(problem) => problem.spelled(spelling),
            Self::Input { file, line: None, problem } => format!("{file}: {}", problem.spelled(spelling)),
            Self::Input { file, line: Some(line), problem } => {
                format!("{file}, line {line}: {}", problem.spelled(spelling))
            }
            Self::System { action, cause } => format!("{action}: {cause}"),
            Self::Memory { work, needed, budget } => format!(
                "{work} would need about {} of memory, and there is {}; raise {}, or lower a size \
                 that it uses, such as `dim`, `k`, `walks` or `length`",
                size(needed),
                size(budget),
                spelling("memory", &Wanted::Any)
            ),
            Self::Cancelled => "cancelled".into(),
        }
    }
}

/// Lets an error pass through a writer. [`io::Error::downcast`] gets it back.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// Advice for a misspelt `name`: the nearest of `valid` if one is near, and all of them if they are few.
pub fn suggest<'a>(name: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    const NEAR: f64 = 1.2;
    const FEW: usize = 16;
    let valid: Vec<&str> = valid.into_iter().collect();
    let name = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        strsim::jaro_winkler(&name, &other) + strsim::normalized_damerau_levenshtein(&name, &other)
    };
    let nearest = valid.iter().map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0));
    let nearest = nearest.filter(|&(likeness, _)| likeness >= NEAR).map(|(_, other)| other);
    match (nearest, valid.len() <= FEW) {
        (Some(nearest), true) => format!("did you mean `{nearest}`? The choices are {}", valid.join(", ")),
        (Some(nearest), false) => format!("did you mean `{nearest}`?"),
        (None, true) => format!("the choices are {}", valid.join(", ")),
        (None, false) => format!("others are called {}, ...", valid[..3].join(", ")),
    }
}

/// The one of many `names` that `typed` is a slip for: at most one letter in four is wrong.
pub fn nearest_spelling<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let allowed = length / 4;
    let alike = names.into_iter().filter(|name| name.chars().count().abs_diff(length) <= allowed);
    let slips = alike.map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name));
    slips.filter(|&(slips, _)| slips <= allowed).min_by_key(|&(slips, _)| slips).map(|(_, name)| name)
}
