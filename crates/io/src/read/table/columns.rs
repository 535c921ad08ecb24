//! The one rule for columns and attributes. One is used when a setting names it, when it has a
//! known name, or when there is no other choice. Otherwise the reader stops and asks.

use itertools::Itertools;
use tne_context::{Message, Wanted};

use super::Table;
use super::values::{is_date, is_fraction};

const NODE_NAMES: &[&str] = &["node", "nodeid", "id", "name", "nodename", "vertex"];
pub const LABEL_NAMES: &[&str] = &[
    "label",
    "labels",
    "class",
    "classes",
    "community",
    "category",
    "group",
    "target",
    "y",
    "role",
    "modularityclass",
];
const WEIGHT_NAMES: &[&str] = &["weights", "edgeweight", "w", "wt", "strength", "value"];
const TIME_WORDS: &[&str] = &["time", "timestamp", "date", "datetime", "year", "ts", "timeset", "since"];
/// The last words of columns that describe an edge.
const DETAIL_WORDS: &[&str] = &[
    "type",
    "kind",
    "label",
    "relation",
    "interaction",
    "directed",
    "sign",
    "weight",
    "score",
    "rating",
    "count",
    "n",
    "distance",
    "cost",
    "amount",
    "frequency",
    "freq",
    "similarity",
    "correlation",
    "confidence",
    "duration",
    "key",
];

/// `From Node_ID` as `fromnodeid`.
pub fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = String> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Those of `names` that are among the `known`, in any letter case and with any punctuation.
pub fn known(names: &[impl AsRef<str>], known: &[&str]) -> Vec<usize> {
    names.iter().positions(|name| known.contains(&simplified(name.as_ref()).as_str())).collect()
}

/// The columns that have a name for nodes.
pub fn node_columns(names: &[String]) -> Vec<usize> {
    known(names, NODE_NAMES)
}

/// The one among `count` columns that the user names, or numbers from 1.
pub fn chosen(names: &[impl AsRef<str>], count: usize, wanted: &str) -> Result<usize, Message> {
    let exact = names.iter().positions(|name| name.as_ref() == wanted.trim()).collect_vec();
    let alike = if exact.is_empty() { known(names, &[&simplified(wanted)]) } else { exact };
    let numbered = wanted.trim().parse().ok().filter(|number| (1..=count).contains(number));
    match (&alike[..], numbered) {
        (&[column], _) => Ok(column),
        ([], Some(number)) => Ok(number - 1),
        ([], None) if names.is_empty() => {
            Err(format!("there is no `{wanted}`; the columns are numbered 1 to {count}").into())
        }
        ([], None) => {
            Err(format!("there is no `{wanted}`, only: {}", names.iter().map(AsRef::as_ref).join(", "))
                .into())
        }
        _ => Err(format!("several columns are called `{wanted}`; give its number from 1").into()),
    }
}

/// The weights among `names`, if one has a name for them.
pub fn weights(names: &[impl AsRef<str>]) -> Result<Option<usize>, Message> {
    let like_weight = |name: String| WEIGHT_NAMES.contains(&name.as_str()) || name.starts_with("weight");
    let exact = known(names, &["weight"]);
    let likely = if exact.is_empty() {
        names.iter().positions(|name| like_weight(simplified(name.as_ref()))).collect()
    } else {
        exact
    };
    match likely[..] {
        [a, b, ..] => Err(Message::from(format!(
            "both `{}` and `{}` could be the weight",
            names[a].as_ref(),
            names[b].as_ref()
        ))
        .advise("weight_column", Wanted::Any, "to choose")
        .advise("unweighted", Wanted::On, "to ignore both")),
        _ => Ok(likely.first().copied()),
    }
}

/// The labels among `names`, if one has a name for them. `is_display` tells those whose values are
/// mostly distinct.
pub fn labels(
    names: &[impl AsRef<str>],
    known_names: &[&str],
    is_display: impl Fn(usize) -> bool,
) -> Result<Option<usize>, Message> {
    let mut likely = known(names, known_names);
    if likely.len() > 1 {
        // Gephi's `Label` is a display name.
        let is_gephi = !known(names, &["modularityclass"]).is_empty();
        likely.retain(|&own| !(is_display(own) || is_gephi && simplified(names[own].as_ref()) == "label"));
    }
    match likely[..] {
        [a, b, ..] => Err(Message::from(format!(
            "both `{}` and `{}` could be the labels",
            names[a].as_ref(),
            names[b].as_ref()
        ))
        .advise("label_column", Wanted::Any, "to choose")),
        _ => Ok(likely.first().copied()),
    }
}

impl Table<'_> {
    /// The column that the user names, or numbers from 1.
    pub fn chosen(&self, wanted: &str) -> Result<usize, Message> {
        chosen(&self.names, self.width(), wanted)
    }

    pub fn is_index(&self, column: usize) -> bool {
        self.names.get(column).is_some_and(String::is_empty)
    }

    pub fn is_list(&self, column: usize) -> bool {
        self.parquet().is_some_and(|table| table.columns[column].is_list)
    }

    /// Whether a column's name, type or spelling says that it holds times.
    pub fn is_time(&self, column: usize) -> bool {
        self.names.get(column).is_some_and(|name| words(name).any(|word| TIME_WORDS.contains(&word.as_str())))
            || self.parquet().is_some_and(|table| table.columns[column].is_time)
            || self.all(column, is_date)
    }

    /// Whether a column holds numbers, not all of them whole.
    pub fn is_measure(&self, column: usize) -> bool {
        self.cells(column).any(is_fraction) && self.all(column, super::values::is_number)
    }

    /// Whether nothing shows that a column holds something other than nodes.
    pub fn could_name_nodes(&self, column: usize) -> bool {
        let last_word = self.names.get(column).and_then(|name| words(name).next_back());
        let describes =
            last_word.is_some_and(|word| DETAIL_WORDS.iter().chain(WEIGHT_NAMES).contains(&word.as_str()));
        !(describes
            || self.is_index(column)
            || self.is_list(column)
            || self.is_time(column)
            || self.is_measure(column))
    }

    /// A note on the columns besides the `used` ones, if there are any.
    pub fn ignored(&self, used: &[usize]) -> Option<Message> {
        let others = (0..self.width()).filter(|column| !used.contains(column) && !self.is_index(*column));
        let others = others.map(|column| format!("`{}`", self.title(column))).collect_vec();
        let plural = if others.len() > 1 { "s" } else { "" };
        (!others.is_empty()).then(|| format!("ignored the column{plural} {}", others.join(", ")).into())
    }
}
