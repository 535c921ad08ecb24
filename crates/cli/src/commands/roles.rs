use std::path::PathBuf;

use anyhow::Result;
use tne_io::output::{self, Staged};
use tne_io::write::tables;
use tne_pipeline::{Auto, roles};
use tne_report::plot::Figure;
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
    /// The CSV file: node, its main role, and its share in each role [default: roles.csv]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace files that are in the way
    #[arg(long)]
    force: bool,
    /// The most roles to find [default: by description length]
    #[arg(long, short = 'k', value_parser = clap::value_parser!(u8).range(1..=64))]
    roles: Option<u8>,
}

impl Roles {
    pub fn run(&self, session: &Session) -> Result<()> {
        let output = self.output.clone().unwrap_or("roles.csv".into());
        tables::check_name(&output)?;
        let data = self.graph.load()?;
        output::check(&output, &data.files)?;
        let count = self.roles.map_or(Auto::Automatic, |count| Auto::Fixed(count.into()));
        let found = roles(&data.graph, count, &session.context)?;
        let (meanings, picture) = role_meanings(&found);

        let shares = (0..found.meanings.len()).map(|role| format!("role_{role}"));
        let header = ["node".into(), "role".into()].into_iter().chain(shares);
        let rows = data.graph.names().iter().zip(&found.main).zip(found.shares.rows());
        let rows = rows.map(|((name, role), shares)| (vec![name.clone(), role.to_string()], shares.to_vec()));
        let roles = Staged::new(&output, |out| tables::csv(header, rows, out))?;

        let stem = output.file_stem().unwrap_or_default().display();
        let beside = |extension: &str| output.with_file_name(format!("{stem}-meaning.{extension}"));
        let mut untyped = vec![
            Staged::new(&beside("csv"), |out| meanings.csv(out))?,
            picture.stage(&beside("svg"))?,
            picture.stage(&beside("png"))?,
        ];
        let mut typed = Vec::new();
        if self.output.is_some() {
            typed.push(roles)
        } else {
            untyped.push(roles)
        }
        Staged::commit_harmless(untyped, self.force)?;
        Staged::commit_harmless(typed, true)?;
        session.print(meanings.text())
    }
}
