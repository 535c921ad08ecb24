//! Tables, plots and one HTML page, made from a run's folder alone.

mod charts;
mod page;
pub mod plot;
mod roles;
mod table;
mod tables;

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use tne_context::note;
use tne_experiment::{Folder, Spec, Summary};
use tne_io::output;

pub use roles::role_meanings;
pub use table::Table;

use crate::plot::{Figure, Network, Picture};

/// The first line of an overview, by which tne knows its own.
const OVERVIEW_MARK: &str = "<!-- Written by tne. -->";

/// Everything that is shown of one run.
pub struct Report {
    spec: Spec,
    /// The verdicts on the spec's claims, if it has any.
    claims: Option<Table>,
    tables: Vec<Table>,
    /// Every cell with its interval and its difference from the baseline.
    pub details: Table,
    pictures: Vec<Picture>,
    problems: Vec<String>,
}

impl Report {
    /// Writes the report of each run into its folder. If they are in a common `parent`, that gets a
    /// `README.md` on all of them.
    pub fn write_all(folders: &mut [Folder], parent: Option<&Path>) -> Result<Vec<Self>> {
        let reports: Vec<Self> = folders.iter_mut().map(Self::write).try_collect()?;
        folders
            .iter()
            .for_each(|folder| note(format!("wrote {}", folder.path().join("report.html").display())));
        if let Some(parent) = parent.filter(|&parent| folders.iter().all(|folder| folder.path() != parent)) {
            Self::write_overview(parent, &reports)?;
        }
        Ok(reports)
    }

    fn write(folder: &mut Folder) -> Result<Self> {
        let spec = folder.spec()?;
        let summary = Summary::new(&folder.scores()?, &spec);
        let mut pictures: Vec<Picture> =
            folder.drawings()?.into_iter().map(|drawing| Network::new(drawing).render()).try_collect()?;
        pictures
            .extend(charts::all(&spec, &summary).par_iter().map(Figure::render).collect::<Result<Vec<_>>>()?);
        let (claims, tables, details) =
            (tables::claims(&spec, &summary), tables::pivots(&spec, &summary), tables::details(&summary));
        let report =
            Self { spec, claims, tables, details, pictures, problems: folder.manifest.failures.clone() };

        let mut files = vec![
            ("report.html".into(), page::html(&report, &folder.manifest).into()),
            ("summary.md".into(), (report.markdown(1, "") + &report.details.markdown()).into()),
            ("summary.csv".into(), tables::csv(&summary)?),
        ];
        for (index, table) in report.tables.iter().enumerate() {
            let stem = report.stem("tables", index, report.tables.len());
            files.extend([
                (format!("{stem}.md"), table.markdown().into()),
                (format!("{stem}.tex"), table.latex().into()),
            ]);
        }
        for (index, picture) in report.pictures.iter().enumerate() {
            let stem = report.stem("plots", index, report.pictures.len());
            files.extend([
                (format!("{stem}.svg"), picture.svg.clone().into()),
                (format!("{stem}.png"), picture.png.clone()),
            ]);
        }
        folder.write(files)?;
        Ok(report)
    }

    fn stem(&self, kind: &str, index: usize, count: usize) -> String {
        let name =
            Some(Folder::file_name(&self.spec.name)).filter(|name| !name.is_empty()).unwrap_or(kind.into());
        if count == 1 { format!("{kind}/{name}") } else { format!("{kind}/{name}-{}", index + 1) }
    }

    fn title(&self) -> &str {
        self.spec.title.as_ref().unwrap_or(&self.spec.name)
    }

    /// The report without its details, under a heading of `level`, with `prefix` before each path.
    fn markdown(&self, level: usize, prefix: &str) -> String {
        let mut text = format!("{} {}\n\n", "#".repeat(level), table::escape_markdown(self.title()));
        text.extend(
            self.spec
                .description
                .iter()
                .chain(&self.problems)
                .map(|line| table::escape_markdown(line.trim()) + "\n\n"),
        );
        text.extend(self.claims.iter().chain(&self.tables).map(Table::markdown));
        for (index, picture) in self.pictures.iter().enumerate() {
            let stem = self.stem("plots", index, self.pictures.len());
            text += &format!("![{}](<{prefix}{stem}.svg>)\n\n", table::escape_markdown(&picture.title));
        }
        text
    }

    fn write_overview(parent: &Path, reports: &[Self]) -> Result<()> {
        let path = parent.join("README.md");
        let ours = !path.exists() || std::fs::read(&path)?.starts_with(OVERVIEW_MARK.as_bytes());
        ensure!(ours, "{} is in the way, and tne didn't write it", path.display());
        let sections = reports
            .iter()
            .sorted_by_key(|report| report.title())
            .map(|report| report.markdown(2, &format!("{}/", report.spec.name)));
        let text = format!(
            "{OVERVIEW_MARK}\n# Results\n\nEach folder has its spec, its scores and a `report.html`.\n\n{}",
            sections.format("")
        );
        Ok(output::replace(&path, |file| file.write_all(text.as_bytes()))?)
    }
}
