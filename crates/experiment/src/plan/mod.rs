//! From a spec to the stages that compute its scores. Everything that can be wrong with a spec is
//! found here, before any work.

mod validate;
mod variants;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use tne_context::{Error, Message};
use tne_pipeline::recipe::NO_TOPICS;
use tne_pipeline::recipe::catalogue::setting_names;
use tne_pipeline::settings::{Choice, text};
use tne_pipeline::task::{Links, TaskKind};
use tne_pipeline::{DataSpec, Settings, Task};
use toml::Value;

use self::variants::{Method, TaskVariant};
use crate::spec::keys;
use crate::spec::sweep::MAX_RUNS;
use crate::stages::{AnyStage, Data, Embed, Job, Outside, Pin, Pins, Score, Stage};
use crate::{Cell, Spec};

/// A spec, ready to run.
pub struct Plan {
    /// The spec, with the defaults filled in.
    pub spec: Spec,
    /// Its data sets.
    pub datasets: Vec<Arc<Data>>,
    methods: Vec<Method>,
    /// The files that the methods read.
    pub(crate) files: Vec<Pin>,
    tasks: Vec<TaskVariant>,
    /// What tells this run from others, if it has a program whose result can't be cached.
    pub(crate) run: Option<String>,
    pub(crate) trials: Vec<Trial>,
}

/// What gives one cell its scores for one seed.
pub(crate) struct Trial {
    pub cell: Cell,
    pub seed: u32,
    /// More than one if validation chooses among them.
    pub candidates: Vec<Candidate>,
}

pub(crate) struct Candidate {
    /// The values of the selected settings.
    pub choice: String,
    pub test: Arc<Stage<Score>>,
    pub validation: Option<Arc<Stage<Score>>>,
}

impl Candidate {
    /// The embedding that is tested.
    pub fn embed(&self) -> Option<&Embed> {
        self.test.step.embed()
    }
}

impl Plan {
    /// Plans `specs`, loading each data set once.
    pub fn all(specs: Vec<Spec>) -> Result<Vec<Self>> {
        let mut loaded = HashMap::new();
        specs.into_iter().map(|spec| Self::new(spec, &mut loaded)).collect()
    }

    fn new(mut spec: Spec, loaded: &mut HashMap<String, Arc<Data>>) -> Result<Self> {
        let (methods, mut columns) = variants::methods(&mut spec)?;
        let (tasks, task_columns) = variants::tasks(&mut spec)?;
        columns.extend(task_columns.into_iter().chain(spec.named_columns().cloned()));
        let runs =
            [spec.datasets.len(), spec.seeds.len(), methods.len(), tasks.len()].map(|count| count as f64);
        if runs.iter().product::<f64>() > MAX_RUNS as f64 {
            let (factors, total) = (runs.iter().join(" x "), runs.iter().product::<f64>());
            let problem = format!(
                "data sets x seeds x methods x tasks come to {factors} = {total} runs, and the limit is {MAX_RUNS}"
            );
            return Err(spec.origin.error(&["methods"], problem));
        }
        let datasets = load(&spec, loaded)?;
        let mut pins = Pins::new();
        let outsides: Vec<Outside> =
            methods.iter().map(|method| pins.of(&*method.recipe.method, &method.name)).try_collect()?;
        let mut trials = IndexMap::new();
        for (data, &seed) in datasets.iter().cartesian_product(spec.seeds.iter().unique().collect_vec()) {
            let tasks = tasks.iter().map(|task| task.on(data)).collect_vec();
            for ((method, outside), task) in methods.iter().zip(&outsides).cartesian_product(&tasks) {
                let at =
                    |error| spec.origin.error(&["methods", &method.block.to_string()], format!("{error:#}"));
                if task.task.suits(&data.recipe(&method.recipe)) && !method.excludes(&data.name, task) {
                    if task.task.kind() != TaskKind::Links {
                        require_labels(&spec, data, &datasets)?;
                    }
                    let (cell, candidate) =
                        candidate(data, method, outside, task, &columns, seed).map_err(at)?;
                    add(&mut trials, cell, seed, candidate).map_err(at)?;
                }
            }
            for TaskVariant { task, settings } in &tasks {
                let Task::Links(links, _) = task else { continue };
                for (baseline, test) in Score::baselines(data, links, seed.into()) {
                    let name = baseline.name();
                    let mut own = toml::toml! { method = name topics = NO_TOPICS operator = name };
                    own.extend(
                        settings.clone().into_iter().filter(|(key, _)| {
                            matches!(key.as_str(), "test_ratio" | "validation" | "ranking")
                        }),
                    );
                    add(
                        &mut trials,
                        Cell::new(&data.name, TaskKind::Links, &own, &columns),
                        seed,
                        Candidate { choice: String::new(), test, validation: None },
                    )?;
                }
            }
        }
        let run = outsides.iter().find_map(|outside| outside.run.clone());
        let files = outsides
            .into_iter()
            .flat_map(|outside| outside.files)
            .unique_by(|file| file.path.clone())
            .collect();
        let plan =
            Self { spec, datasets, methods, tasks, files, run, trials: trials.into_values().collect() };
        validate::references(&plan)?;
        Ok(plan)
    }

    /// Every setting of every method.
    pub(crate) fn settings(&self) -> Vec<Settings> {
        self.methods.iter().map(|method| method.settings.clone()).collect()
    }

    /// What was read, and what the methods and tasks leave out of it.
    pub fn notes(&self) -> Vec<Message> {
        let of_data = |data: &Arc<Data>| {
            let of_methods = self.methods.iter().flat_map(|method| method.recipe.caveats(&data.graph));
            let of_labels = self.tasks.iter().filter_map(|variant| match variant.on(data).task {
                Task::Classify(task) => task.caveat(data.labels.as_ref()?),
                _ => None,
            });
            let of_links = self.spec.links.iter().flat_map(|_| Links::caveats(&data.graph, data.held_out()));
            let shapes_splits =
                |variant: &TaskVariant| matches!(&variant.task, Task::Classify(task) if task.shapes_splits());
            let overruled = (!data.splits.is_empty() && self.tasks.iter().any(shapes_splits)).then(|| {
                "it has its own split, so `train_ratio`, `train_per_class` and `repeats` don't apply to it".into()
            });
            let caveats = of_methods
                .chain(overruled)
                .chain(of_links)
                .chain(of_labels)
                .unique()
                .map(|caveat| Message::from(caveat).about(&data.name));
            data.notes.iter().cloned().chain(caveats).collect_vec()
        };
        let given = self.spec.methods.iter().chain([&self.spec.settings]).flat_map(|block| block.keys());
        let idle = given.filter(|name| {
            setting_names().any(|known| known == *name)
                && self.methods.iter().all(|method| !method.settings.contains_key(*name))
        });
        let idle = idle
            .unique()
            .map(|name| format!("{}: `{name}` has no effect on any of the methods", self.spec.name));
        self.datasets.iter().flat_map(of_data).chain(idle.map(Message::from)).collect()
    }

    /// The stages whose time the results report.
    pub(crate) fn timed_stages(&self) -> impl Iterator<Item = Job> {
        let candidates = self.trials.iter().flat_map(|trial| &trial.candidates);
        candidates.filter_map(Candidate::embed).flat_map(Embed::stages)
    }

    /// The stages whose outputs the results are made from.
    pub fn goals(&self) -> Vec<Job> {
        let mut goals: Vec<Job> = Vec::new();
        for candidate in self.trials.iter().flat_map(|trial| &trial.candidates) {
            goals.extend(
                [&candidate.test].into_iter().chain(&candidate.validation).map(|stage| stage.clone() as Job),
            );
            if self.spec.keep_embeddings || self.spec.draw {
                let embed = candidate.embed();
                goals.extend(embed.map(|embed| embed.job()));
                goals.extend(embed.and_then(|embed| Some(embed.topics()?.clone() as Job)));
            }
        }
        goals
    }
}

fn add(
    trials: &mut IndexMap<(String, u32), Trial>,
    cell: Cell,
    seed: u32,
    candidate: Candidate,
) -> Result<()> {
    let trial = trials.entry((cell.identity(), seed)).or_insert(Trial { cell, seed, candidates: Vec::new() });
    let twin = trial.candidates.iter().find(|other| {
        other.choice == candidate.choice || other.choice.is_empty() || candidate.choice.is_empty()
    });
    match twin {
        None => trial.candidates.push(candidate),
        Some(twin) if twin.choice == candidate.choice && twin.test.key() == candidate.test.key() => {}
        Some(_) => anyhow::bail!(
            "two different runs are both called `{}`; give each block its own `name`",
            trial.cell.text("method")
        ),
    }
    Ok(())
}

fn candidate(
    data: &Arc<Data>,
    method: &Method,
    outside: &Outside,
    task: &TaskVariant,
    columns: &[String],
    seed: u32,
) -> Result<(Cell, Candidate)> {
    let chosen =
        |key: &String| Some(format!("{key}={}", text(task.settings.get(key).or(method.settings.get(key))?)));
    let choice = method.select.iter().filter_map(chosen).join(" ");
    let mut settings = method.shown.clone();
    settings.extend(task.settings.clone());
    settings.retain(|key, _| !method.select.iter().any(|selected| selected == key));
    settings.insert("method".into(), method.name.as_str().into());
    let stage = |task: &Task| Score::of(data, &data.recipe(&method.recipe), outside, task, seed.into());
    let validation = match task.task.validation() {
        _ if choice.is_empty() => None,
        Some(task) => Some(stage(&task)?),
        None => anyhow::bail!(
            "`select` needs a test part apart from the one it chooses on, which clustering and `validation` lack"
        ),
    };
    Ok((
        Cell::new(&data.name, task.task.kind(), &settings, columns),
        Candidate { choice, test: stage(&task.task)?, validation },
    ))
}

fn require_labels(spec: &Spec, data: &Data, all: &[Arc<Data>]) -> Result<()> {
    data.required_labels().map(drop).map_err(|error| {
        let index = all.iter().position(|other| other.name == data.name).unwrap_or_default();
        spec.origin.error(&["datasets", &index.to_string(), "graph"], error)
    })
}

fn load(spec: &Spec, loaded: &mut HashMap<String, Arc<Data>>) -> Result<Vec<Arc<Data>>> {
    if spec.datasets.is_empty() {
        return Err(spec.origin.error(&[], "the spec needs `datasets`, such as datasets = [\"karate\"]"));
    }
    let mut datasets: Vec<Arc<Data>> = Vec::new();
    for (index, value) in spec.datasets.iter().enumerate() {
        let at =
            |key: &str, problem: String| spec.origin.error(&["datasets", &index.to_string(), key], problem);
        let source: DataSpec = match value {
            Value::String(graph) => DataSpec::named(graph),
            table => keys::read("datasets", table.clone()).map_err(|error| at("", error.to_string()))?,
        };
        let given = spec.given.datasets.iter().find(|data| Some(&data.name) == source.name.as_ref());
        let data = match (given, loaded.get(&value.to_string())) {
            (Some(given), _) => Arc::new(Data::new(given.clone())),
            (None, Some(data)) => data.clone(),
            (None, None) => Arc::new(Data::new(source.load().map_err(|error| {
                let in_labels =
                    matches!(&error, Error::Input { file, .. } if Some(file) == source.labels.as_ref());
                at(if in_labels { "labels" } else { "graph" }, error.to_string())
            })?)),
        };
        if datasets.iter().any(|other| other.name == data.name) {
            return Err(at("name", format!("two data sets are called `{}`; give each a `name`", data.name)));
        }
        loaded.extend(given.is_none().then(|| (value.to_string(), data.clone())));
        datasets.push(data);
    }
    Ok(datasets)
}
