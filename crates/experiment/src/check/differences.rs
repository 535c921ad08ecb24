//! What differs between two runs, apart from their scores.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
use tne_pipeline::settings::{Choice, text};

use crate::manifest::DatasetRecord;
use crate::{Folder, Spec};

/// The digits of a hash that are shown.
const DIGITS: usize = 8;
/// Paths differ between machines. The files' checksums stand for them.
const PATHS: [&str; 3] = ["command_folder", "embedding", "walk_file"];

/// The values of some things, by name.
type Facts = BTreeMap<String, BTreeSet<String>>;

type Gather = fn(&Folder, &Spec) -> Facts;

/// A line for each setting, data set, list of seeds and build that differs.
pub(super) fn between(earlier: (&Folder, &Spec), later: (&Folder, &Spec)) -> Vec<String> {
    let kinds: [(&str, Gather); 4] =
        [("settings", settings), ("data", data), ("seeds", seeds), ("code", code)];
    let mut lines = Vec::new();
    for (kind, facts) in kinds {
        let (old, new) = (facts(earlier.0, earlier.1), facts(later.0, later.1));
        for name in old.keys().merge(new.keys()).dedup().filter(|&name| old.get(name) != new.get(name)) {
            let values =
                |facts: &Facts| facts.get(name).map_or("none".into(), |values| values.iter().join(", "));
            let line = format!("{name} was {} and is {}", values(&old), values(&new));
            lines.push(format!("{kind}: {}", line.trim_start()));
        }
    }
    lines
}

fn gathered(facts: impl IntoIterator<Item = (String, String)>) -> Facts {
    let mut all = Facts::new();
    facts.into_iter().for_each(|(name, value)| _ = all.entry(name).or_default().insert(value));
    all
}

fn short(hash: &str) -> String {
    hash.chars().take(DIGITS).collect()
}

fn settings(run: &Folder, spec: &Spec) -> Facts {
    let of_methods =
        run.manifest.methods.iter().flatten().filter(|(name, _)| !PATHS.contains(&name.as_str()));
    let of_methods = of_methods.map(|(name, value)| (name.clone(), text(value)));
    let of_tasks = spec.tasks().flat_map(|(task, settings)| {
        settings.iter().map(move |(name, value)| (format!("{}.{name}", task.name()), text(value)))
    });
    let files = run.manifest.method_files.iter().map(|(path, hash)| {
        (format!("the file {}", Path::new(path).file_name().unwrap_or_default().display()), short(hash))
    });
    gathered(of_methods.chain(of_tasks).chain(files))
}

fn data(run: &Folder, _: &Spec) -> Facts {
    let facts = |DatasetRecord { name, graph_sha256, files, .. }: &DatasetRecord| {
        let files = files.iter().map(|(file, hash)| (format!("{name}'s file {file}"), short(hash)));
        files.chain([(format!("{name}'s graph"), short(graph_sha256))]).collect_vec()
    };
    gathered(run.manifest.datasets.iter().flat_map(facts))
}

fn seeds(_: &Folder, spec: &Spec) -> Facts {
    gathered([("the list".into(), spec.seeds.iter().sorted().join(", "))])
}

fn code(run: &Folder, _: &Spec) -> Facts {
    gathered([("the build".into(), format!("{} ({})", run.manifest.version, short(&run.manifest.code)))])
}
