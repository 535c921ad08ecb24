use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use tne_embedding::rolx::{FEATURE_NAMES, Roles as Found};
use tne_pipeline::files::{tables, write_atomically};
use tne_report::Table;
use tne_report::plot::{Figure, Heatmap};

use crate::args::GraphArgs;
use crate::session::{Session, check_output};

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
        let data = self.graph.load(session)?;
        check_output(&self.output, &data.files)?;
        if data.graph.is_weighted() || data.graph.is_directed() {
            session.note("roles ignore the edges' weights and direction");
        }
        let found = Found::new(&data.graph, self.roles.map(Into::into), session.root_seed())?;
        let header = ["node".into(), "role".into()]
            .into_iter()
            .chain((0..found.meanings.len()).map(|role| format!("role_{role}")));
        let rows = data.graph.names().iter().zip(&found.main).zip(found.shares.rows());
        let rows = rows.map(|((name, role), shares)| (vec![name.clone(), role.to_string()], shares.to_vec()));
        write_atomically(&self.output, |out| tables::csv(header, rows, out))?;

        let beside = |extension: &str| {
            self.output.with_file_name(format!(
                "{}-meaning.{extension}",
                self.output.file_stem().unwrap_or_default().display()
            ))
        };
        let sizes = found.main.iter().counts();
        let size = |role: usize| sizes.get(&role).copied().unwrap_or(0);
        let header =
            ["role", "nodes"].iter().chain(&FEATURE_NAMES).map(|name| name.to_string()).collect_vec();
        let row = |(role, means): (usize, &Vec<f64>)| {
            [role, size(role)]
                .map(|n| n.to_string())
                .into_iter()
                .chain(means.iter().map(|mean| format!("{mean:.2}")))
                .collect()
        };
        let table =
            Table { header, rows: found.meanings.iter().enumerate().map(row).collect(), ..Table::default() };
        write_atomically(&beside("csv"), |out| {
            tables::csv(&table.header, table.rows.iter().map(|row| (Vec::<String>::new(), row.clone())), out)
        })?;
        let rows =
            (0..found.meanings.len()).map(|role| format!("role {role} ({} nodes)", size(role))).collect();
        let title = "The mean of each measure over a role's nodes".into();
        let picture =
            Heatmap { title, rows, columns: table.header[2..].to_vec(), values: found.meanings }.render()?;
        ["svg", "png"].into_iter().try_for_each(|extension| picture.save(&beside(extension)))?;
        session.print(table.text())
    }
}
