//! All the files that show one run.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;
use tne_context::inform;
use tne_experiment::{Folder, Manifest, Spec, Summary};
use tne_io::output;

use crate::plot::{Figure, Format, Network};
use crate::table::markdown::escape;
use crate::{Table, charts, page, tables};

/// The first line of an overview, by which tne knows its own.
const OVERVIEW_MARK: &str = "<!-- Written by tne. -->";
const MAX_WORDS_IN_NAME: usize = 8;

/// Everything that is shown of one run.
pub struct Report {
    spec: Spec,
    /// The verdicts on the spec's claims, if it has any.
    claims: Option<Table>,
    tables: Vec<Table>,
    times: Option<Table>,
    /// Every cell with its interval and its difference from the baseline.
    pub details: Table,
    pictures: Vec<Picture>,
    problems: Vec<String>,
}

/// A figure in each of [`Format::ALL`].
struct Picture {
    title: String,
    stem: String,
    files: Vec<Vec<u8>>,
}

impl Picture {
    fn new(figure: &impl Figure, stem: String) -> Result<Self> {
        let files = Format::ALL.iter().map(|format| format.render(figure)).try_collect()?;
        Ok(Self { title: figure.title().into(), stem, files })
    }
}

/// The names of a spec's tables or plots, without their endings.
struct Stems {
    spec: String,
    used: HashSet<String>,
}

impl Stems {
    fn new(spec: &Spec) -> Self {
        Self { spec: spec.name.clone(), used: HashSet::new() }
    }

    /// The spec's name, followed by the start of `title` unless it is the only one.
    fn next(&mut self, title: &str, is_only: bool) -> String {
        let words = title.split_whitespace().take(if is_only { 0 } else { MAX_WORDS_IN_NAME }).join(" ");
        let stem = Folder::file_name(&format!("{} {words}", self.spec));
        let mut stems = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        stems.find(|stem| !stem.is_empty() && self.used.insert(stem.clone())).unwrap_or_default()
    }
}

impl Report {
    /// Writes the report of each run into its folder. If they are in a common `parent`, that gets a
    /// `README.md` on all of them.
    pub fn write_all(folders: &mut [Folder], parent: Option<&Path>) -> Result<Vec<Self>> {
        let reports: Vec<Self> = folders.iter_mut().map(Self::write).try_collect()?;
        folders
            .iter()
            .for_each(|folder| inform(format!("wrote {}", folder.path().join("report.html").display())));
        if let Some(parent) = parent.filter(|&parent| folders.iter().all(|folder| folder.path() != parent)) {
            Self::write_overview(parent, &reports)?;
        }
        Ok(reports)
    }

    fn write(folder: &mut Folder) -> Result<Self> {
        let spec = folder.spec()?;
        let summary = Summary::new(&folder.scores()?, &spec).with_timings(&folder.manifest.timings);
        let report = Self {
            claims: tables::claims(&spec, &summary),
            tables: tables::pivots(&spec, &summary),
            times: tables::times(&summary),
            details: tables::details(&summary),
            pictures: pictures(folder, &spec, &summary)?,
            problems: folder.manifest.failures.clone(),
            spec,
        };
        let long_tables = report.times.iter().chain([&report.details]).map(Table::markdown).join("");
        let mut files = vec![
            ("report.html".into(), report.html(&folder.manifest)?.into()),
            ("summary.md".into(), (report.markdown(1, "") + &long_tables).into()),
            ("summary.csv".into(), tables::csv(&summary)?),
        ];
        if let Some(times) = &report.times {
            let mut csv = Vec::new();
            times.csv(&mut csv)?;
            files.push(("tables/times.csv".into(), csv));
        }
        let mut stems = Stems::new(&report.spec);
        let scores = report.tables.iter().map(|table| (table, report.tables.len() == 1));
        for (table, is_only) in scores.chain(report.times.iter().map(|table| (table, false))) {
            let stem = stems.next(&table.title, is_only);
            files.push((format!("tables/{stem}.md"), table.markdown().into()));
            files.push((format!("tables/{stem}.tex"), table.latex(&stem).into()));
        }
        for Picture { stem, files: contents, .. } in &report.pictures {
            let names = Format::ALL.map(|format| format!("plots/{stem}.{}", format.extension()));
            files.extend(names.into_iter().zip(contents.clone()));
        }
        folder.write(files)?;
        Ok(report)
    }

    fn title(&self) -> &str {
        self.spec.title.as_ref().unwrap_or(&self.spec.name)
    }

    fn html(&self, manifest: &Manifest) -> Result<String> {
        let picture =
            |own: &Picture| json!({ "title": own.title, "base64": BASE64_STANDARD.encode(&own.files[0]) });
        let content = json!({
            "title": self.title(),
            "description": self.spec.description,
            "problems": self.problems,
            "tables": self.claims.iter().chain(&self.tables).collect_vec(),
            "pictures": self.pictures.iter().map(picture).collect_vec(),
            "times": self.times,
            "details": self.details,
            "data": manifest.datasets.iter().flat_map(|data| &data.read).collect_vec(),
            "version": manifest.version,
        });
        page::render("report.html", content)
    }

    /// The report without its long tables, under a heading of `level`, with `prefix` before each path.
    fn markdown(&self, level: usize, prefix: &str) -> String {
        let mut text = format!("{} {}\n\n", "#".repeat(level), escape(self.title()));
        text.extend(
            self.spec.description.iter().chain(&self.problems).map(|line| escape(line.trim()) + "\n\n"),
        );
        text.extend(self.claims.iter().chain(&self.tables).map(Table::markdown));
        for Picture { title, stem, .. } in &self.pictures {
            text += &format!("![{}](<{prefix}plots/{stem}.svg>)\n\n", escape(title));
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

fn pictures(folder: &Folder, spec: &Spec, summary: &Summary) -> Result<Vec<Picture>> {
    let networks = folder.drawings()?.into_iter().map(Network::new).collect_vec();
    let scores = charts::of_scores(spec, summary);
    let is_only = networks.len() + scores.len() == 1;
    let mut stems = Stems::new(spec);
    let mut pictures: Vec<Picture> = networks
        .iter()
        .map(|network| Picture::new(network, stems.next(network.title(), is_only)))
        .try_collect()?;
    let times = charts::of_times(spec, summary).into_iter().map(|chart| (chart, false));
    let charts = scores.into_iter().map(|chart| (chart, is_only)).chain(times);
    let charts = charts.map(|(chart, is_only)| (stems.next(&chart.title, is_only), chart)).collect_vec();
    let drawn: Result<Vec<_>> =
        charts.into_par_iter().map(|(stem, chart)| Picture::new(&chart, stem)).collect();
    pictures.extend(drawn?);
    Ok(pictures)
}
