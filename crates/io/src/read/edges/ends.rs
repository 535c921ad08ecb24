//! Which columns hold an edge's two ends.

use itertools::Itertools;
use tne_context::{Message, Wanted};

use crate::read::table::Table;
use crate::read::table::columns::simplified;
use crate::read::table::values::{are_times, number};

/// The first three of each list are plain enough to be recognised in `from_user` or `node.src`.
const SOURCES: &[&str] = &["source", "src", "from", "start", "head", "origin", "node1", "nodea", "id1", "u"];
const TARGETS: &[&str] =
    &["target", "dst", "to", "dest", "destination", "tgt", "end", "tail", "node2", "nodeb", "id2", "v"];
const PLAIN_WORDS: usize = 3;
const ENDINGS: [&str; 5] = ["", "id", "node", "nodeid", "name"];
/// Kinds of node that only ever link to the other list's.
const FIRST_SIDES: &[&str] =
    &["user", "customer", "client", "reviewer", "visitor", "author", "actor", "drug"];
const SECOND_SIDES: &[&str] = &[
    "item", "movie", "film", "product", "book", "song", "track", "artist", "album", "business", "venue",
    "place", "game", "article", "paper", "isbn", "asin", "disease",
];

/// A column's name without Neo4j's id space, and that space.
fn split_space(name: &str) -> (String, &str) {
    let (name, space) = name.split_once('(').unwrap_or((name, ""));
    (simplified(name), space)
}

/// The column with the first of `words` as its name, alone or before one of the [`ENDINGS`].
fn find(names: &[String], words: &[&str]) -> Option<usize> {
    let mut spellings =
        words.iter().cartesian_product(ENDINGS).map(|(word, ending)| format!("{word}{ending}"));
    spellings.find_map(|spelling| names.iter().position(|name| split_space(name).0 == spelling))
}

/// The pairs of columns whose names differ only in a word of `firsts` and of `seconds`.
fn twins(names: &[String], firsts: &[&str], seconds: &[&str]) -> Vec<[usize; 2]> {
    let rests = |column: usize, words: &[&str]| {
        let name = simplified(&names[column]);
        let rests =
            words.iter().flat_map(|word| [name.strip_prefix(word), name.strip_suffix(word)]).flatten();
        rests.filter(|rest| !rest.is_empty()).map(String::from).collect_vec()
    };
    let with_rests = |words| {
        (0..names.len())
            .map(|column| (column, rests(column, words)))
            .filter(|(_, rests)| !rests.is_empty())
            .collect_vec()
    };
    let pairs = with_rests(firsts).into_iter().cartesian_product(with_rests(seconds));
    pairs
        .filter(|(a, b)| a.0 != b.0 && a.1.iter().any(|rest| b.1.contains(rest)))
        .map(|(a, b)| [a.0, b.0])
        .collect()
}

fn by_known_names(names: &[String]) -> Option<[usize; 2]> {
    let pair = |firsts, seconds| Some([find(names, firsts)?, find(names, seconds)?]).filter(|[a, b]| a != b);
    pair(SOURCES, TARGETS).or_else(|| pair(FIRST_SIDES, SECOND_SIDES))
}

fn by_plain_words(names: &[String]) -> Vec<[usize; 2]> {
    twins(names, &SOURCES[..PLAIN_WORDS], &TARGETS[..PLAIN_WORDS])
}

/// Whether `row` names both ends of an edge. `u v` is as likely to be an edge.
pub(super) fn are_named_in(row: &[String]) -> bool {
    by_known_names(row).is_some_and(|[source, _]| row[source].len() > 1) || !by_plain_words(row).is_empty()
}

/// The ends, if their names tell.
pub(super) fn named(table: &Table) -> Option<[usize; 2]> {
    let holds_times = |column: usize| {
        let numbers: Option<Vec<f64>> = table.cells(column).map(number).collect();
        table.is_time(column) || numbers.is_some_and(|numbers| are_times(&numbers))
    };
    // `start` and `end`, or `from` and `to`, may also say how long an edge lasted.
    let could_be_a_period = |[source, target]: [usize; 2]| {
        let has_other_nodes = (0..table.width())
            .filter(|&column| table.could_name_nodes(column))
            .filter(|column| ![source, target].contains(column))
            .count()
            > 1;
        ["start", "from"].contains(&simplified(&table.names[source]).as_str())
            && has_other_nodes
            && holds_times(source)
            && holds_times(target)
    };
    let could_be_ends = |pair: &[usize; 2]| pair.iter().all(|&column| table.could_name_nodes(column));
    let by_words = || by_plain_words(&table.names).into_iter().filter(could_be_ends).exactly_one().ok();
    by_known_names(&table.names).filter(|&pair| !could_be_a_period(pair)).or_else(by_words)
}

/// The ends of a table with a header, apart from the `taken` columns.
pub(super) fn under_header(table: &Table, taken: &[usize]) -> Result<[usize; 2], Message> {
    if let Some(ends) = named(table) {
        return Ok(ends);
    }
    let free =
        (0..table.width()).filter(|column| !taken.contains(column) && !table.is_index(*column)).collect_vec();
    let possible = free.iter().copied().filter(|&column| table.could_name_nodes(column)).collect_vec();
    let numbered = twins(&table.names, &["1", "a"], &["2", "b"]);
    match (&free[..], &possible[..]) {
        (&[source, target], _) if !table.is_time(source) && !table.is_time(target) => Ok([source, target]),
        (_, &[source, target]) => Ok([source, target]),
        // As in `protein1 protein2 neighbourhood fusion`.
        (_, &[source, target, ..]) if numbered.contains(&[source, target]) => Ok([source, target]),
        _ => Err(Message::from("it is unclear which columns hold the nodes").advise(
            "columns",
            Wanted::Any,
            "to name the two",
        )),
    }
}

/// Whether the names of the ends say that they hold different kinds of node.
pub(super) fn are_two_sides(names: &[String], ends: [usize; 2]) -> bool {
    let Some((source, target)) = names.get(ends[0]).zip(names.get(ends[1])) else { return false };
    let pair = [source.clone(), target.clone()];
    let spaces = [source, target].map(|name| split_space(name).1);
    let is_neo4j = source.contains(":START_ID") && spaces[0] != spaces[1];
    is_neo4j || find(&pair, FIRST_SIDES).zip(find(&pair, SECOND_SIDES)).is_some()
}
