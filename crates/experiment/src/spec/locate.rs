//! Finds the line of a spec that an error is about.

use std::fmt::Display;

use tne_io::read::Fault;
use toml::de::{DeTable, DeValue};

use crate::manifest::SpecFile;

/// A spec's file name and text.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Origin {
    file: String,
    text: String,
    /// The file, if it came from one.
    pub source: Option<SpecFile>,
}

impl Origin {
    pub fn new(file: &str, text: &str) -> Self {
        Self { file: file.into(), text: text.into(), source: None }
    }

    /// The offset of the longest start of `path` that the text has, and whether that is all of it.
    /// A number in `path` is a position in an array.
    fn find(&self, path: &[&str]) -> (Option<usize>, bool) {
        let Ok(root) = DeTable::parse(&self.text) else { return (None, false) };
        let (root, mut offset) = (DeValue::Table(root.into_inner()), None);
        let mut value = &root;
        for step in path {
            let Some(next) = step.parse::<usize>().map_or(value.get(*step), |index| value.get(index)) else {
                return (offset, false);
            };
            (value, offset) = (next.get_ref(), Some(next.span().start));
        }
        (offset, true)
    }

    /// Whether the text has a value at `path`.
    pub fn has(&self, path: &[&str]) -> bool {
        self.find(path).1
    }

    /// An error at the line of `path`.
    pub fn error(&self, path: &[&str], problem: impl Display) -> anyhow::Error {
        let fault = self
            .find(path)
            .0
            .map_or(Fault::whole(problem.to_string()), |offset| Fault::at(offset, problem.to_string()));
        fault.locate(&self.file, &self.text).into()
    }
}
