//! The tables of `docs/settings.md` come from the registries. `TNE_WRITE_DOCS=1` rewrites them.

use itertools::Itertools;
use tne_pipeline::recipe::catalogue::{self, Owner};
use tne_pipeline::settings::{Choice, Field, Form, text};
use tne_pipeline::task::TaskKind;
use tne_pipeline::{Task, methods, topic_models};

use crate::repository;

/// A row for each distinct field, with the parts that have it.
fn table(owners: &str, fields: impl Iterator<Item = (&'static str, Field)>) -> String {
    let fields = fields.collect_vec();
    let is_same = |a: &Field, b: &Field| (a.name, a.help, &a.value) == (b.name, b.help, &b.value);
    let row = |field: &Field| {
        let names =
            fields.iter().filter(|(_, other)| is_same(field, other)).map(|(owner, _)| owner).join(", ");
        let others = field.choices.iter().filter(|&&choice| choice != text(&field.value));
        let others = others.map(|choice| format!(", or `{choice}`")).join("");
        let default =
            Some(text(&field.value)).filter(|value| !value.is_empty()).map(|value| format!("`{value}`"));
        let cells = [
            format!("`{}`", field.name),
            default.unwrap_or_default() + &others,
            field.help.replace('|', "\\|"),
        ];
        format!("| {} |\n", cells.iter().chain((!owners.is_empty()).then_some(&names)).join(" | "))
    };
    let (heading, rule) =
        if owners.is_empty() { (String::new(), "") } else { (format!(" {owners} |"), "---|") };
    let rows = fields.iter().map(|(_, field)| row(field)).unique().join("");
    format!("| setting | default | meaning |{heading}\n|---|---|---|{rule}\n{rows}")
}

fn of_recipes(owners: &str, name: impl Fn(Owner) -> Option<&'static str>) -> String {
    let owned = catalogue::fields().iter().filter_map(|(owner, fields)| Some((name(*owner)?, fields)));
    let fields = owned.flat_map(|(name, fields)| fields.iter().map(move |field| (name, field.clone())));
    // Each search has a window that it doesn't use.
    table(owners, fields.filter(|(name, field)| field.applies || name.is_empty()))
}

fn generated(section: &str) -> String {
    let list = |what: &str, rows: Vec<(&str, &str)>| {
        let rows = rows.iter().map(|(name, about)| format!("| `{name}` | {about} |\n")).join("");
        format!("| `{what}` | what it is |\n|---|---|\n{rows}")
    };
    let of_method = |walks: bool| {
        move |owner| {
            let method = methods::all().into_iter().find(|method| owner == Owner::Method(method.name()))?;
            (method.skip_gram().is_some() == walks).then(|| method.name())
        }
    };
    match section {
        "methods" => list("method", methods::all().iter().map(|own| (own.name(), own.about())).collect()),
        "topic models" => {
            list("topics", topic_models::all().iter().map(|own| (own.name(), own.about())).collect())
        }
        "walks" => of_recipes("methods", of_method(true)),
        "other methods" => of_recipes("methods", of_method(false)),
        "each topic model" => {
            of_recipes("models", |owner| if let Owner::TopicModel(name) = owner { Some(name) } else { None })
        }
        "topics" => of_recipes("", |owner| (owner == Owner::Topics).then_some("")),
        "finish" => of_recipes("", |owner| (owner == Owner::Finish).then_some("")),
        "tasks" => {
            let fields = |kind: TaskKind| {
                Form::fields(&mut Task::new(kind)).into_iter().map(move |own| (kind.name(), own))
            };
            table(
                "tasks",
                [TaskKind::Classify, TaskKind::Links, TaskKind::Cluster].into_iter().flat_map(fields),
            )
        }
        other => panic!("there is no table of {other}"),
    }
}

#[test]
fn the_settings_page_matches_the_registries() {
    const MARK: &str = "<!-- generated: ";
    let path = repository().join("docs/settings.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let refresh = |part: &str| {
        let (section, rest) = part.split_once(" -->\n").unwrap();
        let after = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).join("");
        format!("{section} -->\n{}{after}", generated(section))
    };
    let (start, tables) = page.split_once(MARK).unwrap();
    let fresh = format!("{start}{MARK}{}", tables.split(MARK).map(refresh).join(MARK));
    if std::env::var_os("TNE_WRITE_DOCS").is_some() {
        std::fs::write(path, fresh).unwrap();
    } else {
        assert!(page == fresh, "docs/settings.md is out of date; run this test with TNE_WRITE_DOCS=1");
    }
    assert_eq!(page.matches(MARK).count(), 8);
}
