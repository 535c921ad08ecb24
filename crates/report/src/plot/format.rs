//! A figure as SVG, PNG or PDF.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use plotters::prelude::*;
use svg2pdf::usvg;
use tne_context::note;

use super::{Canvas, Figure, register_font_once};

const PNG_SCALE: i32 = 2;
const LETTERS_SHOWN: usize = 8;

/// A file format for pictures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Vectors, whose text the viewer sets.
    Svg,
    /// Pixels.
    Png,
    /// Vectors, with the font embedded.
    Pdf,
}

impl Format {
    pub(crate) const ALL: [Self; 3] = [Self::Svg, Self::Png, Self::Pdf];

    /// The format that the end of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        match Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension())) {
            Some(format) => Ok(format),
            None => bail!("{}: a picture's file must end in .png, .svg or .pdf", path.display()),
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    /// The bytes of `figure`'s file. If they can't show all of its text, a note says so.
    pub fn render(self, figure: &impl Figure) -> Result<Vec<u8>> {
        register_font_once();
        let mut svg = String::new();
        let (width, height) = figure.size();
        paint(figure, SVGBackend::with_string(&mut svg, (width as u32, height as u32)), 1)?;
        let letters = self.unshown(&svg)?;
        if !letters.is_empty() {
            let format = self.extension().to_uppercase();
            note(format!(
                "a {format} can't show or shape letters such as {letters}; an SVG leaves them to the viewer"
            ));
        }
        match self {
            Self::Svg => Ok(svg.into()),
            Self::Png => png(figure),
            Self::Pdf => pdf(&svg),
        }
    }

    /// Some of the letters in `text` that the embedded font lacks, or that would be set in the wrong form or order.
    fn unshown(self, text: &str) -> Result<String> {
        let font = ttf_parser::Face::parse(dejavu::sans::regular(), 0)?;
        let is_right_to_left = |c: char| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}');
        let is_unshown = |&c: &char| match self {
            Self::Svg => false,
            Self::Png => font.glyph_index(c).is_none() || is_right_to_left(c),
            Self::Pdf => font.glyph_index(c).is_none(),
        };
        Ok(text.chars().filter(|c| !c.is_ascii()).unique().filter(is_unshown).take(LETTERS_SHOWN).collect())
    }
}

fn paint<B: DrawingBackend>(figure: &impl Figure, backend: B, scale: i32) -> Result<()> {
    let canvas = Canvas { area: backend.into_drawing_area(), scale };
    let painted =
        canvas.area.fill(&WHITE).and_then(|()| figure.draw(&canvas)).and_then(|()| canvas.area.present());
    painted.map_err(|error| anyhow!("can't draw {:?}: {error}", figure.title()))
}

fn png(figure: &impl Figure) -> Result<Vec<u8>> {
    let (width, height) = figure.size();
    let (across, down) = ((width * PNG_SCALE) as u32, (height * PNG_SCALE) as u32);
    let mut rgb = vec![0; (across * down * 3) as usize];
    paint(figure, BitMapBackend::with_buffer(&mut rgb, (across, down)), PNG_SCALE)?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, across, down);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Balanced);
    // Flat colours compress best as they are.
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header()?.write_image_data(&rgb)?;
    Ok(bytes)
}

fn pdf(svg: &str) -> Result<Vec<u8>> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().into());
    let tree = usvg::Tree::from_str(svg, &options)?;
    svg2pdf::to_pdf(&tree, Default::default(), Default::default())
        .map_err(|error| anyhow!("can't make a PDF: {error}"))
}
