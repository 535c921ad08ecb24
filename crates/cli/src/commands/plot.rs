use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tne_context::note;
use tne_io::output::{self, Staged};
use tne_io::read::{self, Source};
use tne_pipeline::settings::Setting;
use tne_pipeline::{Graph, Names, Projection, map};
use tne_report::map::{Colouring, MapFormat, MapView};

use crate::args::{LabelArgs, NameArgs, Reading};
use crate::session::Session;

/// Draw an embedding as a 2-D map: a picture, a page to explore, or coordinates
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne plot vectors.parquet --labels labels.csv -o map.png
  tne plot vectors.parquet --graph edges.csv --names titles.csv -o map.html
  tne plot vectors.parquet --values ages.csv -o map.pdf
  tne plot vectors.parquet -o map.csv")]
pub struct Plot {
    /// The embedding's file
    embedding: PathBuf,
    /// The map: .png, .svg, .pdf, .html or .csv [default: the embedding's name with .png]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// tsne keeps near vectors near; pca keeps the overall shape, and lets clusters overlap
    #[arg(long, default_value = "tsne", value_parser = projections())]
    method: Projection,
    #[command(flatten)]
    labels: LabelArgs,
    /// Colour by a number: a table of nodes and numbers
    #[arg(long, value_name = "FILE", conflicts_with = "labels")]
    values: Option<PathBuf>,
    /// The numbers' column in that table
    #[arg(long, value_name = "NAME", requires = "values")]
    value_column: Option<String>,
    /// The embedded graph. A page shows its edges, and without other colours the map has its communities'
    #[arg(long)]
    graph: Option<String>,
    /// Colour by the nodes' degree in that graph
    #[arg(long, requires = "graph", conflicts_with_all = ["labels", "values"])]
    degree: bool,
    #[command(flatten)]
    names: NameArgs,
    /// The heading [default: the embedding's file name]
    #[arg(long)]
    title: Option<String>,
    /// Without -o, replace a file that has the default name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: Reading,
}

fn projections() -> impl TypedValueParser<Value = Projection> {
    PossibleValuesParser::new(Projection::choices()).try_map(|name| name.parse::<Projection>())
}

impl Plot {
    pub fn run(&self, session: &Session) -> Result<()> {
        let output = self.output.clone().unwrap_or(self.embedding.with_extension("png"));
        let format = MapFormat::of(&output)?;
        let inputs =
            [self.labels.file(), self.values.clone(), self.names.file(), self.graph.as_ref().map(Into::into)];
        output::check(&output, inputs.iter().flatten().chain([&self.embedding]))?;
        let embedding = read::embedding(&self.embedding)?;
        let data = self.graph.as_deref().map(|graph| self.reading.load(graph)).transpose()?;
        let graph = data.as_ref().map(|data| &*data.graph);
        let file_name = || self.embedding.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let view = MapView {
            title: self.title.clone().unwrap_or_else(file_name),
            colouring: self.colouring(embedding.names(), graph, session)?,
            names: self.names.load(embedding.names())?,
            points: map(&embedding, self.method, &session.context)?,
        };
        let bytes = view.render(format, &embedding, graph, &session.context)?;
        let file = Staged::new(&output, |out| out.write_all(&bytes))?;
        Staged::commit_harmless(vec![file], self.force || self.output.is_some())?;
        note(format!("wrote {}", output.display()));
        Ok(())
    }

    fn colouring(&self, names: &Names, graph: Option<&Graph>, session: &Session) -> Result<Colouring> {
        if self.labels.labels.is_some() {
            return Ok(Colouring::Classes(self.labels.load(names)?));
        }
        if let Some(path) = &self.values {
            let (title, values) =
                read::node_values(&Source::open(path)?, names, self.value_column.as_deref())?;
            return Ok(Colouring::Numbers(title, values));
        }
        match graph {
            Some(graph) if self.degree => Colouring::by_degree(graph, names),
            Some(graph) => Colouring::by_community(graph, names, &session.context),
            None => Ok(Colouring::Plain),
        }
    }
}
