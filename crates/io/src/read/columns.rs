//! Which columns of a table hold an edge's ends and its weight.

use itertools::Itertools;
use tne_graph::Weight;

use super::Options;

const SOURCES: &[&str] = &["source", "src", "from", "start", "head", "origin", "node1", "nodea", "id1", "u"];
const TARGETS: &[&str] =
    &["target", "dst", "to", "dest", "destination", "tgt", "end", "tail", "node2", "nodeb", "id2", "v"];
const WEIGHTS: &[&str] = &["weight", "weights", "edgeweight", "w", "wt", "strength", "value"];

/// The positions of an edge table's columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EdgeColumns {
    /// Where edges start.
    pub source: usize,
    /// Where edges end.
    pub target: usize,
    /// The weights, if any are used.
    pub weight: Option<usize>,
}

/// `From Node_ID` as `fromnodeid`.
pub(super) fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column called `wanted`, in any letter case and with any punctuation.
pub(super) fn position(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    let wanted = simplified(wanted);
    names.iter().position(|name| simplified(name.as_ref()) == wanted)
}

/// The column with the first of `words` as its name, alone or followed by `id`, `node` or `name`.
fn find(header: &[impl AsRef<str>], words: &[&str]) -> Option<usize> {
    let endings = ["", "id", "node", "nodeid", "name"];
    let mut names = words.iter().cartesian_product(endings).map(|(word, ending)| format!("{word}{ending}"));
    let exact = names.find_map(|name| position(header, &name));
    // The first three of each list are plain enough to be recognised in `from_user` or `node.src`.
    let has_word = |column: &str| {
        column.split(['_', '.', '-']).any(|part| words[..3].contains(&part.to_lowercase().as_str()))
    };
    exact.or_else(|| header.iter().position(|column| has_word(column.as_ref())))
}

/// The column that the user names, or numbers from 1.
fn chosen(names: &[impl AsRef<str>], wanted: &str) -> Result<usize, String> {
    let numbered = wanted
        .trim()
        .parse()
        .ok()
        .filter(|number| (1..=names.len()).contains(number))
        .map(|number: usize| number - 1);
    position(names, wanted).or(numbered).ok_or_else(|| {
        format!("there is no column `{wanted}`, only: {}", names.iter().map(AsRef::as_ref).join(", "))
    })
}

impl EdgeColumns {
    /// Whether `row` names both ends of an edge. `u v` is as likely to be an edge.
    pub(super) fn are_named_in(row: &[String]) -> bool {
        find(row, SOURCES)
            .zip(find(row, TARGETS))
            .is_some_and(|(source, target)| source != target && row[source].len() > 1)
    }

    /// Finds the columns by name. Unless both ends are named, they are the first other columns.
    pub fn named(header: &[impl AsRef<str>], options: &Options) -> Result<Self, String> {
        let weight = weight_column(header, options)?;
        let free =
            (0..header.len()).filter(|&column| Some(column) != weight && !header[column].as_ref().is_empty());
        let ends = match &options.columns {
            Some([source, target]) => Some((chosen(header, source)?, chosen(header, target)?)),
            None => find(header, SOURCES)
                .zip(find(header, TARGETS))
                .filter(|(a, b)| a != b)
                .or(free.take(2).collect_tuple()),
        };
        let (source, target) = ends.ok_or("an edge needs two columns; name them `source` and `target`")?;
        Ok(Self { source, target, weight })
    }
}

/// The column or attribute among `names` that holds the weights.
pub(super) fn weight_column(names: &[impl AsRef<str>], options: &Options) -> Result<Option<usize>, String> {
    if options.unweighted {
        return Ok(None);
    }
    if let Some(wanted) = &options.weight_column {
        return chosen(names, wanted).map(Some);
    }
    let like_weight = |name: String| WEIGHTS.contains(&name.as_str()) || name.starts_with("weight");
    let likely = names.iter().positions(|name| like_weight(simplified(name.as_ref()))).collect_vec();
    let exact = position(names, "weight");
    match likely[..] {
        [a, b, ..] if exact.is_none() => Err(format!(
            "both `{}` and `{}` could be the weight; choose with --weight-column, or pass --unweighted",
            names[a].as_ref(),
            names[b].as_ref()
        )),
        _ => Ok(exact.or(likely.first().copied())),
    }
}

/// Checks a weight: zero, or a positive number that single precision can add up.
pub fn weight(value: f64) -> Result<Weight, String> {
    Weight::new(value).map_err(|problem| problem + "; --unweighted ignores weights")
}

/// Reads and checks a weight.
pub(super) fn parse_weight(text: &str) -> Result<Weight, String> {
    let value = text
        .parse()
        .map_err(|_| format!("the weight {text:?} is not a number; --unweighted ignores weights"));
    weight(value?)
}
