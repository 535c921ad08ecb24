//! The map of an embedding as a file: a picture, a page to explore, or the coordinates.

mod colouring;
mod page;

use std::path::Path;

use anyhow::{Result, anyhow};
use tne_io::write::tables;
use tne_pipeline::{Context, DisplayNames, Embedding, Graph};

pub use self::colouring::Colouring;
pub(crate) use self::colouring::{Key, Paint};
use crate::plot::{Format, MapPicture};

/// What a map's file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MapFormat {
    /// A picture.
    Picture(Format),
    /// A page that needs no other file.
    Page,
    /// The columns `node`, `x` and `y`.
    Csv,
}

impl MapFormat {
    /// The format that the end of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => Ok(Self::Page),
            Some("csv") => Ok(Self::Csv),
            _ => Format::of(path).map(Self::Picture).map_err(|_| {
                anyhow!("{}: a map's file must end in .png, .svg, .pdf, .html or .csv", path.display())
            }),
        }
    }
}

/// A map with all that is shown on it.
pub struct MapView {
    /// Its heading.
    pub title: String,
    /// The points of the embedding's rows.
    pub points: Vec<[f32; 2]>,
    /// What the colours stand for.
    pub colouring: Colouring,
    /// The nodes' names.
    pub names: DisplayNames,
}

impl MapView {
    /// The bytes of its file. A page lists each node's nearest in `embedding`, and its edges in `graph`.
    pub fn render(
        &self,
        format: MapFormat,
        embedding: &Embedding,
        graph: Option<&Graph>,
        context: &Context,
    ) -> Result<Vec<u8>> {
        match format {
            MapFormat::Picture(format) => format.render(&MapPicture::new(self)),
            MapFormat::Page => Ok(page::render(self, embedding, graph, context)?.into()),
            MapFormat::Csv => {
                let rows = embedding.names().iter().zip(&self.points).zip(0..).map(|((id, point), node)| {
                    let name = self.names.are_given().then(|| self.names.of(node).into());
                    let fields =
                        [id.clone(), point[0].to_string(), point[1].to_string()].into_iter().chain(name);
                    (fields.collect(), Vec::<f32>::new())
                });
                let mut bytes = Vec::new();
                let header = ["node", "x", "y"].into_iter().chain(self.names.are_given().then_some("name"));
                tables::csv(header, rows, &mut bytes)?;
                Ok(bytes)
            }
        }
    }
}
