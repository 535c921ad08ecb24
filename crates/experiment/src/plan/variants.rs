//! The distinct methods and tasks of a spec, and the settings that tell them apart.

use itertools::Itertools;
use strum::VariantArray;
use tne_context::{Error, Result};
use tne_pipeline::recipe::catalogue::setting_names;
use tne_pipeline::settings::{Choice, Form};
use tne_pipeline::task::TaskKind;
use tne_pipeline::{Dataset, Recipe, Settings, Task};
use toml::Value;

use crate::spec::Given;
use crate::spec::keys::key_of;
use crate::spec::sweep::{Sweep, take};
use crate::{Filter, Spec};

pub(super) struct Method {
    /// Its value in the `method` column.
    pub name: String,
    pub recipe: Recipe,
    /// The recipe's settings.
    pub settings: Settings,
    /// Those that its cells show. Candidates that compete with each other show the same.
    pub shown: Settings,
    /// The settings that validation chooses.
    pub select: Vec<String>,
    /// Its block's position in the spec.
    pub block: usize,
    exclude: Vec<Filter>,
}

pub(super) struct TaskVariant {
    pub task: Task,
    pub settings: Settings,
}

impl TaskVariant {
    /// The same task on the data set's own splits, if it has any.
    pub fn on(&self, data: &Dataset) -> Self {
        let task = match self.task.clone() {
            Task::Classify(task) => Task::Classify(task.on_splits(data.splits.clone())),
            other => other,
        };
        Self { settings: task.to_settings(), task }
    }
}

impl Method {
    pub fn excludes(&self, dataset: &str, task: &TaskVariant) -> bool {
        if self.exclude.is_empty() {
            return false;
        }
        let mut all = toml::toml! { dataset = dataset task = (task.task.kind().name()) };
        all.extend(self.settings.clone().into_iter().chain(task.settings.clone()));
        self.exclude.iter().any(|filter| filter.matches(&all))
    }
}

/// The methods, and the settings that need a column. Defaults are written into `spec`.
pub(super) fn methods(spec: &mut Spec) -> anyhow::Result<(Vec<Method>, Vec<String>)> {
    let (mut methods, mut columns) = (Vec::new(), Vec::new());
    for index in 0..spec.methods.len() {
        let mut block = spec.methods[index].clone();
        block.extend(
            spec.settings.clone().into_iter().filter(|(key, _)| !spec.methods[index].contains_key(key)),
        );
        let own = expand(block, index, &spec.given, &mut columns).map_err(|bad| {
            let own = ["methods", &index.to_string(), key_of(&bad)];
            let shared = !spec.origin.has(&own) && spec.origin.has(&["settings", key_of(&bad)]);
            spec.origin.error(&if shared { vec!["settings", key_of(&bad)] } else { own.to_vec() }, &bad)
        })?;
        // The default recipe is its name: its settings depend on each other.
        if own.iter().all(|method| method.recipe.method.name() != Recipe::default().method.name()) {
            pin_defaults(&mut spec.methods[index], &spec.settings, own.iter().map(|method| &method.settings));
        }
        methods.extend(own);
    }
    let methods = methods
        .into_iter()
        .unique_by(|m| {
            (
                m.name.clone(),
                m.settings.to_string(),
                m.shown.to_string(),
                m.select.clone(),
                format!("{:?}", m.exclude),
            )
        })
        .collect_vec();
    let namesakes = methods.iter().into_group_map_by(|method| (&method.name, method.recipe.topics_name()));
    for (_, group) in namesakes.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let values =
            group.iter().flat_map(|method| &method.settings).map(|(key, value)| (key, value.to_string()));
        columns.extend(values.unique().map(|(key, _)| key).duplicates().cloned());
    }
    Ok((methods, columns))
}

fn expand(
    mut block: Settings,
    index: usize,
    given: &Given,
    columns: &mut Vec<String>,
) -> Result<Vec<Method>> {
    let (name, select): (Option<String>, Vec<String>) =
        (take(&mut block, "name")?, take(&mut block, "select")?);
    if let Some(key) = ["seeds", "datasets"].into_iter().find(|key| block.contains_key(*key)) {
        return Err(Error::setting(
            key,
            format!("`{key}` belongs at the top of the spec, above every [table]"),
        ));
    }
    let sweep = Sweep::new(block)?;
    let combinations = sweep.combinations()?;
    let recipes: Vec<Recipe> = combinations
        .iter()
        .map(|settings| Recipe::from_settings_among(settings, &given.methods))
        .try_collect()?;
    let of_tasks = TaskKind::VARIANTS
        .iter()
        .flat_map(|&kind| Task::new(kind).to_settings())
        .map(|(key, _)| key)
        .collect_vec();
    let known = || setting_names().chain(of_tasks.iter().map(String::as_str)).chain(["dataset", "task"]);
    let mentions = select
        .iter()
        .map(|key| ("select", key))
        .chain(sweep.exclude.iter().flat_map(Filter::keys).map(|key| ("exclude", key)));
    for (place, key) in mentions {
        if !known().any(|name| name == key) {
            return Err(Error::unknown(place, "setting", key, known()));
        }
    }
    if let Some(key) = select.iter().find(|key| {
        matches!(
            key.as_str(),
            "method"
                | "train_ratio"
                | "train_per_class"
                | "test_ratio"
                | "repeats"
                | "metrics"
                | "validation"
        )
    }) {
        return Err(Error::setting("select", format!("`{key}` can't be selected")));
    }
    let mut of_recipes = sweep.exclude.iter().flat_map(Filter::singles).filter(|alone| {
        alone.contains_key("method") || alone.contains_key("topics") || alone.contains_key("fusion")
    });
    of_recipes.try_for_each(|alone| {
        Recipe::from_settings(&alone).map(drop).map_err(|bad| Error::setting("exclude", bad.to_string()))
    })?;
    columns.extend(sweep.swept().cloned());
    let several = !recipes.iter().map(|recipe| recipe.method.name()).all_equal();
    let shown = shown_settings(&combinations, &recipes, &select);
    let method = |(recipe, shown): (Recipe, Settings)| {
        let name = match (&name, recipe.method.name()) {
            (Some(name), method) if several => format!("{name} {method}"),
            (Some(name), _) => name.clone(),
            (None, method) => method.into(),
        };
        Method {
            name,
            settings: recipe.to_settings(),
            shown,
            recipe,
            select: select.clone(),
            block: index,
            exclude: sweep.exclude.clone(),
        }
    };
    Ok(recipes.into_iter().zip(shown).map(method).collect())
}

/// For each recipe, the settings on which all agree that have them, among the combinations that
/// differ from its own only in what is `selected`.
fn shown_settings(combinations: &[Settings], recipes: &[Recipe], selected: &[String]) -> Vec<Settings> {
    let contest = |index: &usize| {
        let unselected = combinations[*index].iter().filter(|(key, _)| !selected.contains(key));
        unselected.map(|(key, value)| format!("{key}={value}")).join(" ")
    };
    let mut shown = vec![Settings::new(); recipes.len()];
    for rivals in (0..recipes.len()).into_group_map_by(contest).into_values() {
        let values = rivals.iter().flat_map(|&rival| recipes[rival].to_settings());
        let values = values.unique_by(|(key, value)| (key.clone(), value.to_string())).collect_vec();
        let counts = values.iter().counts_by(|(key, _)| key);
        let agreed: Settings = values.iter().filter(|(key, _)| counts[key] == 1).cloned().collect();
        rivals.iter().for_each(|&rival| shown[rival] = agreed.clone());
    }
    shown
}

/// The tasks, and the settings that need a column. Defaults are written into `spec`.
pub(super) fn tasks(spec: &mut Spec) -> anyhow::Result<(Vec<TaskVariant>, Vec<String>)> {
    if spec.tasks().next().is_none() {
        return Err(spec
            .origin
            .error(&[], "the spec needs a task: add a line with [classify], [links] or [cluster]"));
    }
    let (origin, mut tasks, mut columns) = (spec.origin.clone(), Vec::new(), Vec::new());
    for (kind, block) in spec.tasks_mut() {
        let Some(block) = block else { continue };
        if let Some(operator) =
            Form::fields(&mut Task::new(kind)).into_iter().find(|field| field.name == "operator")
        {
            block.entry(operator.name).or_insert(Value::from(operator.choices));
        }
        let mut expand = || -> Result<Vec<(Task, Settings)>> {
            let sweep = Sweep::new(block.clone())?;
            columns.extend(sweep.swept().cloned());
            sweep
                .exclude
                .iter()
                .flat_map(|filter| filter.singles())
                .try_for_each(|alone| Task::from_settings(kind, &alone).map(drop))?;
            let all = sweep.combinations()?.into_iter().map(|settings| Task::from_settings(kind, &settings));
            let all = all.map_ok(|task| (task.clone(), task.to_settings()));
            all.filter_ok(|(_, used)| !sweep.exclude.iter().any(|filter| filter.matches(used))).collect()
        };
        let own = expand().map_err(|bad| origin.error(&[kind.name(), key_of(&bad)], &bad))?;
        if own
            .iter()
            .any(|(task, _)| matches!(task, Task::Classify(own) if own.train_per_class.fixed().is_some()))
        {
            columns.push("train_per_class".into());
        }
        pin_defaults(block, &Settings::new(), own.iter().map(|(_, settings)| settings));
        tasks.extend(own.into_iter().map(|(task, settings)| TaskVariant { task, settings }));
    }
    Ok((tasks, columns))
}

/// Adds to `block` each setting that it doesn't name and that has one value wherever it is `used`.
fn pin_defaults<'a>(block: &mut Settings, shared: &Settings, used: impl Iterator<Item = &'a Settings>) {
    let values = used.flatten().unique_by(|(key, value)| (*key, value.to_string())).collect_vec();
    let counts = values.iter().counts_by(|(key, _)| *key);
    for (key, value) in values.iter().filter(|(key, _)| counts[key] == 1 && !shared.contains_key(*key)) {
        block.entry(*key).or_insert((*value).clone());
    }
}
