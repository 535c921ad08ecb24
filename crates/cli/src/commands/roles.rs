use std::path::PathBuf;

use anyhow::Result;
use tne_io::output;
use tne_io::write::tables;
use tne_pipeline::{Auto, roles};
use tne_report::role_meanings;

use crate::args::GraphArgs;
use crate::session::Session;

/// Find the nodes' structural roles, and show what each role means
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tne roles edges.csv -o roles.csv      also writes roles-meaning.csv, .svg and .png"
)]
pub struct Roles {
    #[command(flatten)]
    graph: GraphArgs,
    /// The CSV file: node, its main role, and its share in each role
    #[arg(short, long, value_name = "FILE", default_value = "roles.csv")]
    output: PathBuf,
    /// The most roles to find [default: by description length]
    #[arg(long, short = 'k', value_parser = clap::value_parser!(u8).range(1..=64))]
    roles: Option<u8>,
}

impl Roles {
    pub fn run(&self, session: &Session) -> Result<()> {
        tables::check_name(&self.output)?;
        let data = self.graph.load()?;
        output::check(&self.output, &data.files)?;
        let count = self.roles.map_or(Auto::Automatic, |count| Auto::Fixed(count.into()));
        let found = roles(&data.graph, count, &session.context)?;
        let (meanings, picture) = role_meanings(&found)?;

        let shares = (0..found.meanings.len()).map(|role| format!("role_{role}"));
        let header = ["node".into(), "role".into()].into_iter().chain(shares);
        let rows = data.graph.names().iter().zip(&found.main).zip(found.shares.rows());
        let rows = rows.map(|((name, role), shares)| (vec![name.clone(), role.to_string()], shares.to_vec()));
        output::replace(&self.output, |out| tables::csv(header, rows, out))?;
        output::replace(&self.beside("csv"), |out| meanings.csv(out))?;
        ["svg", "png"].into_iter().try_for_each(|extension| picture.save(&self.beside(extension)))?;
        session.print(meanings.text())
    }

    fn beside(&self, extension: &str) -> PathBuf {
        let stem = self.output.file_stem().unwrap_or_default();
        self.output.with_file_name(format!("{}-meaning.{extension}", stem.display()))
    }
}
