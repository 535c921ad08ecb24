//! Joins labels and splits to the nodes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use tne_context::{Error, Message, Result, Wanted, inform, note};
use tne_evaluation::classify::NodeSplit;
use tne_graph::{JoinedLabels, Labels, Names};

use super::open::is_file;
use super::{DataSpec, Opened};
use crate::read::{self, LabelColumns, Source};

impl DataSpec {
    /// The splits of `names` in all of `files`, and in a `table` in memory.
    pub fn splits_for(files: &[PathBuf], table: Option<Source>, names: &Names) -> Result<Arc<[NodeSplit]>> {
        let sources = files.iter().map(|path| Source::open(path)).chain(table.map(Ok));
        sources.map(|source| read::node_splits(&source?, names)).flatten_ok().collect()
    }

    /// The labels in the file or data set `source`, matched with `names`.
    pub fn labels_for(source: &str, columns: &LabelColumns, names: &Names) -> Result<JoinedLabels> {
        let (labels, notes) = if Self::known_names().any(|name| name == source) && !is_file(source) {
            match Self::named(source).open()? {
                Opened { loaded, own_labels: Some(file), .. } => {
                    read::labels(&file, loaded.graph.names(), columns)?
                }
                Opened { loaded, .. } => {
                    (loaded.labels.map_err(|problem| Error::unsuitable(problem.about(source)))?, Vec::new())
                }
            }
        } else {
            read::labels(&Source::open(Path::new(source))?, names, columns)?
        };
        Self::joined(source, &labels, names, notes)
    }

    /// `labels` from `source`, matched with `names`. The user hears of how they fit, and of the earlier `notes`.
    pub fn joined(
        source: &str,
        labels: &Labels,
        names: &Names,
        mut notes: Vec<Message>,
    ) -> Result<JoinedLabels> {
        let about = |problem: Message| Error::unsuitable(problem.about(source));
        let joined = join(labels, names, &mut notes).map_err(|error| about(error.to_string().into()))?;
        if joined.nodes.is_empty() {
            return Err(about("no node has a label".into()));
        }
        refuse_names_as_classes(&joined).map_err(about)?;
        inform(format!("{source}: {} labelled nodes, {} labels", joined.nodes.len(), joined.classes.len()));
        notes.into_iter().for_each(note);
        Ok(joined)
    }
}

pub(super) fn lookalikes(names: &Names, kind: &str) -> Option<Message> {
    names.lookalikes().map(|(a, b)| {
        format!("{a:?} and {b:?} look alike, but names are exact, so they are two {kind}").into()
    })
}

pub(super) fn join(labels: &Labels, names: &Names, notes: &mut Vec<Message>) -> Result<JoinedLabels> {
    let joined = labels.join(names)?;
    notes.extend(lookalikes(&joined.classes, "labels"));
    if let Some(example) = joined.unmatched.first() {
        notes.push(
            format!("{} labelled names match no node, such as {example:?}", joined.unmatched.len()).into(),
        );
    }
    if (1..names.len()).contains(&joined.nodes.len()) {
        let unlabelled = names.len() - joined.nodes.len();
        notes.push(Message::from(format!("{unlabelled} nodes have no label")).routine());
    }
    Ok(joined)
}

pub(super) fn refuse_names_as_classes(labels: &JoinedLabels) -> Result<(), Message> {
    if labels.classes.len() >= 10 && labels.classes.len() == labels.sets.items().len() {
        let problem = Message::from("no two nodes share a label; each line needs a node and then its labels");
        return Err(problem.advise("label_column", Wanted::Any, "to pick another column"));
    }
    Ok(())
}
