//! A topic model's results, as CSV.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use tne_context::Result;
use tne_embedding::Embedding;
use tne_graph::Names;
use tne_topics::Topics;

use super::{embedding, tables};
use crate::output::Staged;

/// The file of the topics' own vectors.
pub const VECTORS: &str = "topic_vectors.csv";

/// Writes the topics' `vectors` and P(v|k) for the nodes `names` into `folder`. Different files of
/// their names stay, unless `force`.
pub fn write(topics: &Topics, vectors: &Embedding, names: &Names, folder: &Path, force: bool) -> Result<()> {
    let files = vec![
        embedding::stage(vectors, &folder.join(VECTORS))?,
        Staged::new(&folder.join("node_given_topic.csv"), |out| node_given_topic(topics, names, out))?,
        Staged::new(&folder.join("unlisted_nodes.csv"), |out| unlisted_nodes(topics, out))?,
    ];
    Staged::commit_harmless(files, force)
}

/// P(v|k) for each node and each topic that it was seen in.
fn node_given_topic(topics: &Topics, names: &Names, out: impl Write) -> io::Result<()> {
    let rows = names.iter().enumerate().flat_map(|(node, name)| {
        let own = topics.memberships(node).into_iter().map(|(topic, _)| topic).sorted();
        own.map(move |topic| (vec![name.clone(), topic.to_string()], vec![topics.probability(node, topic)]))
    });
    tables::csv(["node", "topic", "probability"], rows, out)
}

/// The probability that each topic gives every other node.
fn unlisted_nodes(topics: &Topics, out: impl Write) -> io::Result<()> {
    let rows =
        topics.floors().iter().enumerate().map(|(topic, floor)| (vec![topic.to_string()], vec![floor]));
    tables::csv(["topic", "probability"], rows, out)
}
