//! Makes a spec's paths absolute, so that it means the same from any folder.

use std::path::Path;

use tne_pipeline::DataSpec;
use toml::Value;

use super::Spec;

fn anchor(value: Option<&mut Value>, folder: &Path, may_be_name: bool) {
    match value {
        Some(Value::Array(values)) => {
            values.iter_mut().for_each(|value| anchor(Some(value), folder, may_be_name))
        }
        Some(Value::String(path)) => {
            let file = folder.join(&*path);
            // A bare word stays, to be reported as a misspelt data set.
            let is_name = DataSpec::known_names().any(|name| name == path) || !path.contains(['.', '/']);
            if file.is_file()
                || file.is_dir() && !DataSpec::known_names().any(|name| name == path)
                || !(is_name && may_be_name)
            {
                *path = file.to_string_lossy().into();
            }
        }
        _ => {}
    }
}

impl Spec {
    /// Takes every relative path as relative to `folder`.
    pub(super) fn anchor_paths(&mut self, folder: &Path) {
        for dataset in &mut self.datasets {
            anchor(dataset.get_mut("graph"), folder, true);
            anchor(dataset.get_mut("features"), folder, true);
            anchor(dataset.get_mut("labels"), folder, false);
            anchor(dataset.get_mut("test_edges"), folder, false);
            anchor(dataset.get_mut("split"), folder, false);
            anchor(Some(dataset), folder, true);
        }
        for block in self.methods.iter_mut().chain([&mut self.settings]) {
            if block.contains_key("command") {
                block.entry("command_folder").or_insert(".".into());
            }
            ["embedding", "walk_file", "command_folder"]
                .into_iter()
                .for_each(|key| anchor(block.get_mut(key), folder, false));
        }
    }
}
