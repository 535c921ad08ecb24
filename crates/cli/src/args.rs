//! Groups of flags that several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::Args;
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use tne_experiment::{Plan, Spec};
use tne_graph::{JoinedLabels, Names};
use tne_pipeline::recipe::{METHODS, TOPIC_MODELS};
use tne_pipeline::settings::{assignment, with_advice};
use tne_pipeline::{DataSpec, Dataset, Recipe, Settings};
use toml::Value;

use crate::session::{Session, check_output};

#[derive(Args)]
pub struct GraphArgs {
    /// A graph's file, `-` for standard input, or a name from `tne data`
    pub graph: String,
    /// Edges have a direction
    #[arg(long, help_heading = "Reading")]
    directed: bool,
    /// Ignore weights
    #[arg(long, help_heading = "Reading", conflicts_with = "weight_column")]
    unweighted: bool,
    /// The weights' column or attribute, by name or by number from 1
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    weight_column: Option<String>,
    /// The columns of an edge's two ends, by name or by number from 1
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = two_names, help_heading = "Reading")]
    columns: Option<[String; 2]>,
    /// The first row names the columns
    #[arg(long, help_heading = "Reading", conflicts_with = "no_header")]
    header: bool,
    /// The first row is an edge
    #[arg(long, help_heading = "Reading")]
    no_header: bool,
    /// edgelist, adjlist, gml, graphml, mtx, mat or parquet [default: by content and name]
    #[arg(long, help_heading = "Reading")]
    format: Option<String>,
}

fn two_names(text: &str) -> Result<[String; 2], &'static str> {
    text.split_once(',')
        .map(|(source, target)| [source.into(), target.into()])
        .ok_or("expected two names with a comma between")
}

impl GraphArgs {
    pub fn load(&self, session: &Session) -> Result<Arc<Dataset>> {
        let format = self.format.as_deref().map(|name| Value::from(name).try_into()).transpose();
        let spec = DataSpec {
            directed: self.directed,
            unweighted: self.unweighted,
            weight_column: self.weight_column.clone(),
            columns: self.columns.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            format: format
                .map_err(|error: toml::de::Error| anyhow!("--format: {}", with_advice(error.message())))?,
            ..DataSpec::named(&self.graph)
        };
        let data = spec.load()?;
        data.notes.iter().for_each(|note| session.note(note));
        Ok(data)
    }
}

/// Each flag is the setting of its name.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Method")]
pub struct MethodArgs {
    /// The method [default: the default recipe, or deepwalk with --topics]
    #[arg(long, value_parser = PossibleValuesParser::new(METHODS))]
    method: Option<String>,
    /// Append topic vectors
    #[arg(long, value_parser = PossibleValuesParser::new(TOPIC_MODELS))]
    topics: Option<String>,
    /// Which topic vector a node gets: max, min or wmean [default: max]
    #[arg(long)]
    fusion: Option<String>,
    /// Where topic vectors come from: shared, fresh or centroid [default: shared]
    #[arg(long)]
    topic_context: Option<String>,
    /// The size of a node vector; topics add as much again [default: by method]
    #[arg(long)]
    dim: Option<u32>,
    /// Walks from each node [default: 80]
    #[arg(long)]
    walks: Option<u32>,
    /// Nodes in a walk [default: 10]
    #[arg(long)]
    length: Option<u32>,
    /// How far a position looks to each side [default: 10]
    #[arg(long)]
    window: Option<u32>,
    /// Passes over the walks [default: 5]
    #[arg(long)]
    epochs: Option<u32>,
    /// Negative samples for each pair [default: 5]
    #[arg(long)]
    negative: Option<u32>,
    /// node2vec's return parameter [default: 4]
    #[arg(short, long, allow_negative_numbers = true)]
    p: Option<f64>,
    /// node2vec's in-out parameter [default: 1]
    #[arg(short, long, allow_negative_numbers = true)]
    q: Option<f64>,
    /// The number of topics [default: 80]
    #[arg(short, long)]
    k: Option<u32>,
    /// A fixed number of LDA sweeps [default: until the likelihood is flat]
    #[arg(long)]
    sweeps: Option<u32>,
    /// Train on the walks in this file instead of sampling
    #[arg(long, value_name = "FILE")]
    walk_file: Option<String>,
    /// Any other setting of docs/settings.md
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    #[serde(skip)]
    set: Vec<(String, Value)>,
}

impl MethodArgs {
    /// The recipe of these flags, on top of `defaults`. A flag that has no effect gets a note.
    fn recipe(&self, defaults: Settings, session: &Session) -> Result<Recipe> {
        let mut given = Settings::try_from(self)?;
        given.extend(self.set.iter().cloned());
        let mut settings = defaults;
        settings.extend(given.clone());
        let recipe = Recipe::new(&settings)?;
        given
            .keys()
            .filter(|name| !recipe.settings.contains_key(*name))
            .for_each(|name| session.note(format_args!("`{name}` has no effect on this method")));
        Ok(recipe)
    }

    /// The recipe and the graph, with a note on what the one can't use of the other. `output` must
    /// be writable, and none of their files.
    pub fn prepare(
        &self,
        graph: &GraphArgs,
        defaults: Settings,
        output: Option<&PathBuf>,
        session: &Session,
    ) -> Result<(Recipe, Arc<Dataset>)> {
        let (recipe, data) = (self.recipe(defaults, session)?, graph.load(session)?);
        let inputs = data.files.iter().chain(recipe.base.files().iter().map(|file| &file.path));
        output.map_or(Ok(()), |output| check_output(output, inputs))?;
        recipe.caveats(&data.graph).iter().for_each(|caveat| session.note(caveat));
        Ok((recipe, data))
    }
}

#[derive(Args)]
pub struct LabelArgs {
    /// A file of labels, a graph's file with labelled nodes, or a name from `tne data`
    #[arg(long, value_name = "FILE")]
    pub labels: Option<String>,
    /// The labels' column or node attribute
    #[arg(long, value_name = "NAME", alias = "label-attribute")]
    label_column: Option<String>,
}

impl LabelArgs {
    pub fn load(&self, names: &Names, session: &Session) -> Result<JoinedLabels> {
        let (source, mut notes) =
            (self.labels.as_ref().ok_or_else(|| anyhow!("--labels is required"))?, Vec::new());
        let labels = DataSpec::labels_for(source, self.label_column.as_deref(), names, &mut notes)?;
        notes.iter().for_each(|note| session.note(note));
        Ok(labels)
    }
}

#[derive(Args)]
pub struct SpecArgs {
    /// Spec files, or folders of them
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// The results' folder; several specs get a folder each inside it [default: results/<spec's name>]
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Override a setting, such as dim=64, k=40,80, seeds=0,1,2 or classify.repeats=10
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, Value)>,
}

impl SpecArgs {
    /// Each spec's plan, and the folder for its results.
    pub fn plans(&self, session: &Session) -> Result<Vec<(Plan, PathBuf)>> {
        let seed = session.seed.map(|seed| ("seeds".to_owned(), Value::from(seed)));
        let overrides: Vec<_> = self.set.iter().cloned().chain(seed).collect();
        let specs: Vec<Spec> = Spec::files(&self.specs)?
            .iter()
            .map(|path| Spec::read(path, &overrides))
            .collect::<Result<_>>()?;
        if let Some(name) = itertools::Itertools::duplicates(specs.iter().map(|spec| &spec.name)).next() {
            anyhow::bail!("two specs are called `{name}`; give each a `name`");
        }
        let (several, plans) = (specs.len() > 1, Plan::all(specs)?);
        itertools::Itertools::unique(plans.iter().flat_map(Plan::notes)).for_each(|note| session.note(note));
        let folder = |plan: &Plan| match &self.out {
            Some(out) if !several => out.clone(),
            out => out.clone().unwrap_or("results".into()).join(&plan.spec.name),
        };
        Ok(plans.into_iter().map(|plan| (folder(&plan), plan)).map(|(folder, plan)| (plan, folder)).collect())
    }
}
