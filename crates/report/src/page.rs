//! The self-contained HTML page.

use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::{encode_double_quoted_attribute, encode_text};
use itertools::Itertools;
use tne_experiment::Manifest;

use crate::Report;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:78rem;margin:2rem auto;padding:0 1rem}
h2{font-size:1.1rem;margin:2rem 0 0}.note{color:#555;margin:.2rem 0 .6rem}.problem{color:#b00020}.wide{overflow-x:auto}
table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}td,th{padding:.25rem .6rem;text-align:left;border-bottom:1px solid #ddd}
.n{text-align:right}td.n{white-space:nowrap}.block{background:#f2f2f2}img{max-width:100%}details{margin:1.5rem 0}summary{cursor:pointer}";

pub(crate) fn html(report: &Report, manifest: &Manifest) -> String {
    let title = encode_text(report.title());
    let mut page = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n"
    );
    page.extend(report.spec.description.iter().map(|text| format!("<p>{}</p>\n", encode_text(text))));
    page.extend(
        report.problems.iter().map(|text| format!("<p class=problem>Failed: {}</p>\n", encode_text(text))),
    );
    page.extend(report.claims.iter().chain(&report.tables).map(|table| table.html()));
    for picture in &report.pictures {
        let (caption, svg) =
            (encode_double_quoted_attribute(&picture.title), BASE64_STANDARD.encode(&picture.svg));
        page +=
            &format!("<h2>{caption}</h2>\n<img alt=\"{caption}\" src=\"data:image/svg+xml;base64,{svg}\">\n");
    }
    page += &format!(
        "<details><summary>All scores, with differences from the baseline</summary>\n{}</details>\n",
        report.details.html()
    );
    let data =
        manifest.datasets.iter().flat_map(|data| &data.read).map(|line| encode_text(line)).join("<br>");
    page + &format!(
        "<p class=note>{data}<br>Made by tne {}. The folder's manifest.json has the checksums and times.</p>\n</html>\n",
        encode_text(&manifest.version)
    )
}
