//! Groups of flags that several commands share.

mod data;
mod method;
mod settings;
mod specs;

pub use data::{GraphArgs, LabelArgs, NameArgs, Reading, TestedGraphArgs, load};
pub use method::MethodArgs;
pub use settings::{Flags, SettingFlags};
pub use specs::SpecArgs;
use tne_context::Wanted;

/// A setting as a flag, for messages.
pub fn as_flag(setting: &str, value: &Wanted) -> String {
    let flag = setting.replace('_', "-");
    let quoted = |text: &str| shlex::try_quote(text).map_or(text.into(), String::from);
    match value {
        Wanted::On | Wanted::Any => format!("--{flag}"),
        Wanted::Off => format!("--no-{flag}"),
        Wanted::Text(text) => format!("--{flag} {}", quoted(text)),
        Wanted::Pair(first, second) => format!("--{flag} {},{}", quoted(first), quoted(second)),
    }
}
