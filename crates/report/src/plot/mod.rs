//! Figures, which draw themselves on any canvas with an embedded font.

mod chart;
mod format;
mod heatmap;
mod map;
mod network;

use std::io::Write;
use std::path::Path;
use std::sync::Once;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tne_io::output::Staged;

pub(crate) use chart::{Axis, Chart, Panel, Point};
pub use format::Format;
pub use heatmap::Heatmap;
pub(crate) use map::MapPicture;
pub(crate) use network::Network;

/// The name under which the embedded font is registered, and which SVG viewers look for.
const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
const LEGEND_LINE: i32 = 20;
const MAX_LABEL_CHARS: usize = 60;

/// Okabe and Ito's palette for colour-blind readers, without its faint yellow.
pub(crate) const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    BLACK,
];

/// Something that can be drawn.
pub trait Figure: Sized {
    /// Its caption.
    fn title(&self) -> &str;
    /// Its width and height in points.
    fn size(&self) -> (i32, i32);
    /// Draws it.
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B>;

    /// Writes it in the format that the end of `path` names.
    fn stage(&self, path: &Path) -> Result<Staged> {
        let bytes = Format::of(path)?.render(self)?;
        Ok(Staged::new(path, |file| file.write_all(&bytes))?)
    }
}

fn register_font_once() {
    static REGISTERED: Once = Once::new();
    REGISTERED
        .call_once(|| _ = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular()));
}

/// The result of drawing.
pub type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// A surface with this many pixels to a point.
pub struct Canvas<B: DrawingBackend> {
    area: DrawingArea<B, Shift>,
    scale: i32,
}

/// `text` on one line of bounded length, and valid in XML.
fn printable(text: &str) -> String {
    let mut line: String =
        text.chars().take(MAX_LABEL_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    line.extend(text.chars().nth(MAX_LABEL_CHARS).map(|_| '…'));
    line
}

/// The width of `text` in points.
fn text_width(text: &str, size: i32) -> i32 {
    register_font_once();
    (FONT, size).into_font().box_size(&printable(text)).map_or(0, |(width, _)| width as i32)
}

fn widest(labels: &[String]) -> i32 {
    labels.iter().map(|label| text_width(label, 14)).max().unwrap_or(0)
}

/// The label of a tick. Adding zero drops the sign of a rounded `-0`.
fn tick(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

pub(crate) fn colour(series: usize) -> RGBColor {
    COLOURS[series % COLOURS.len()]
}

impl<B: DrawingBackend> Canvas<B> {
    fn part(&self, (left, top): (i32, i32), (width, height): (i32, i32)) -> Self {
        let s = self.scale;
        Self { area: self.area.clone().shrink((left * s, top * s), (width * s, height * s)), scale: s }
    }

    fn font(&self, size: i32) -> TextStyle<'static> {
        (FONT, size * self.scale).into()
    }

    fn text(&self, text: &str, (x, y): (i32, i32), side: HPos, colour: &RGBColor) -> Drawn<B> {
        let style = self.font(14).color(colour).pos(Pos::new(side, VPos::Center));
        self.area.draw_text(&printable(text), &style, (x * self.scale, y * self.scale))
    }

    /// The corners, around the origin, of the mark of a series. Shapes tell series apart without colour.
    fn mark(&self, series: usize, radius: f64) -> Vec<(i32, i32)> {
        let (corners, turn, stretch) =
            [(12, 0.0, 1.0), (4, 0.5, 1.25), (3, 0.0, 1.4), (4, 0.0, 1.3), (3, 0.5, 1.4)][series % 5];
        let corner = |corner: i32| {
            let (sin, cos) =
                ((f64::from(corner) + turn) * std::f64::consts::TAU / f64::from(corners)).sin_cos();
            let reach = radius * stretch * f64::from(self.scale);
            ((reach * sin).round() as i32, (-reach * cos).round() as i32)
        };
        (0..corners).map(corner).collect()
    }

    /// Draws the mark of `series` at a pixel of this canvas.
    fn put_mark(&self, series: usize, (x, y): (i32, i32), radius: f64, fill: RGBAColor) -> Drawn<B> {
        if series.is_multiple_of(5) {
            return self.area.draw(&Circle::new((x, y), radius * f64::from(self.scale), fill.filled()));
        }
        self.area.draw(&Polygon::new(
            self.mark(series, radius).into_iter().map(|(dx, dy)| (x + dx, y + dy)).collect::<Vec<_>>(),
            fill,
        ))
    }

    /// A legend in a column that starts at `(x, y)`.
    fn legend(&self, labels: &[String], (x, y): (i32, i32)) -> Drawn<B> {
        labels.iter().enumerate().try_for_each(|(series, label)| {
            let y = y + LEGEND_LINE * series as i32;
            self.put_mark(series, (x * self.scale, y * self.scale), 4.5, colour(series).into())?;
            self.text(label, (x + 12, y), HPos::Left, &BLACK)
        })
    }
}

/// The range of `values`, widened by a `share` of itself on each side.
fn padded(values: impl Iterator<Item = f64>, share: f64) -> std::ops::Range<f64> {
    let (low, high) = values
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    let pad = if high - low > 1e-9 { (high - low) * share } else { 0.01 };
    low - pad..high + pad
}
