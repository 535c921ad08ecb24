//! The self-contained HTML pages, from the templates beside this crate's source.

use anyhow::Result;
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

const TEMPLATES: [(&str, &str); 4] = [
    ("report.html", include_str!("../templates/report.html")),
    ("map.html", include_str!("../templates/map.html")),
    ("map.css", include_str!("../templates/map.css")),
    ("map.js", include_str!("../templates/map.js")),
];

/// The template `name`, filled with `content`. Every text is escaped.
pub(crate) fn render(name: &str, content: impl Serialize) -> Result<String> {
    let mut templates = Environment::new();
    TEMPLATES.into_iter().try_for_each(|(name, text)| templates.add_template(name, text))?;
    Ok(templates.get_template(name)?.render(Serde(content))? + "\n")
}
