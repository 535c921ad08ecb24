//! `--set KEY=VALUE`.

use anyhow::{Result, anyhow, bail};
use tne_context::suggest;
use tne_pipeline::recipe::catalogue::setting_names;
use tne_pipeline::{Settings, Task};
use toml::Value;

use super::{Origin, Spec, keys};

const LISTS: [&str; 2] = ["seeds", "datasets"];
const SWITCHES: [&str; 5] = ["name", "title", "keep_embeddings", "draw", "timed"];

impl Spec {
    /// Sets a top-level key, `table.key`, or a bare setting in all the methods or tasks that take it.
    pub(super) fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        let key = ["settings.", "methods."].iter().find_map(|prefix| key.strip_prefix(prefix)).unwrap_or(key);
        let key = if matches!(key, "seed" | "dataset") { &format!("{key}s") } else { key };
        if setting_names().any(|name| name == key) {
            self.settings.insert(key.into(), value.clone());
            self.methods.iter_mut().for_each(|block| _ = block.remove(key));
            return Ok(());
        }
        if LISTS.contains(&key) || SWITCHES.contains(&key) || key.contains('.') {
            return self.set_in_document(key, value);
        }
        let mut known: Vec<String> = setting_names().chain(LISTS).chain(SWITCHES).map(Into::into).collect();
        let mut taken = false;
        for (task, table) in self.tasks_mut() {
            let Some(table) = table else { continue };
            let used = Task::new(task).to_settings();
            if used.contains_key(key) {
                table.insert(key.into(), value.clone());
                taken = true;
            }
            known.extend(used.into_iter().map(|(name, _)| name));
        }
        if !taken {
            bail!("unknown setting `{key}`; {}", suggest(key, known.iter().map(String::as_str)));
        }
        Ok(())
    }

    fn set_in_document(&mut self, key: &str, value: &Value) -> Result<()> {
        let mut document = Settings::try_from(&*self)?;
        let value = if LISTS.contains(&key) && !value.is_array() {
            Value::Array(vec![value.clone()])
        } else {
            value.clone()
        };
        match key.split_once('.') {
            Some((table, key)) => {
                let table = document.entry(table).or_insert(Settings::new().into()).as_table_mut();
                table.ok_or_else(|| anyhow!("that is not a table"))?.insert(key.into(), value)
            }
            None => document.insert(key.into(), value),
        };
        let document = Value::Table(document);
        Self::check_keys(&document, &Origin::new("the spec", ""))?;
        let changed = keys::read(key, document)?;
        *self = Self { origin: self.origin.clone(), ..changed };
        Ok(())
    }
}
