//! Pictures, drawn once for SVG and once for PNG, with an embedded font.

mod chart;
mod heatmap;
mod map;
mod network;

use std::io::Write;
use std::path::Path;
use std::sync::Once;

use anyhow::{Result, anyhow, bail};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tne_io::output::Staged;

pub(crate) use chart::{Chart, Panel, Point};
pub use heatmap::Heatmap;
pub use map::Map;
pub(crate) use network::Network;

/// The name under which the embedded font is registered, and which SVG viewers look for.
const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
const PNG_SCALE: i32 = 2;
const LEGEND_LINE: i32 = 20;
const MAX_LABEL_CHARS: usize = 60;

/// Okabe and Ito's palette for colour-blind readers, without its faint yellow.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    BLACK,
];

/// A rendered figure.
pub struct Picture {
    /// Its caption.
    pub title: String,
    /// The vector version.
    pub svg: String,
    /// The bitmap version.
    pub png: Vec<u8>,
}

impl Picture {
    /// Whether `path` asks for SVG rather than PNG.
    pub fn wants_svg(path: &Path) -> Result<bool> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "svg" || extension == "png" => Ok(extension == "svg"),
            _ => bail!("{}: a picture's file must end in .png or .svg", path.display()),
        }
    }

    /// Writes the version that the end of `path` names.
    pub fn stage(&self, path: &Path) -> Result<Staged> {
        let bytes = if Self::wants_svg(path)? { self.svg.as_bytes() } else { &self.png };
        Ok(Staged::new(path, |file| file.write_all(bytes))?)
    }
}

/// Something that can be drawn.
pub trait Figure {
    /// Its caption.
    fn title(&self) -> &str;
    /// Its width and height in points.
    fn size(&self) -> (i32, i32);
    /// Draws it.
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B>;

    /// Draws it in both formats.
    fn render(&self) -> Result<Picture> {
        register_font_once();
        let (width, height) = self.size();
        let pixels = |scale: i32| ((width * scale) as u32, (height * scale) as u32);
        let (mut svg, mut png, (across, down)) = (String::new(), Vec::new(), pixels(PNG_SCALE));
        let mut rgb = vec![0; (across * down * 3) as usize];
        paint(self, SVGBackend::with_string(&mut svg, pixels(1)), 1)?;
        paint(self, BitMapBackend::with_buffer(&mut rgb, (across, down)), PNG_SCALE)?;
        let mut encoder = png::Encoder::new(&mut png, across, down);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Default);
        // Flat colours compress best as they are.
        encoder.set_filter(png::FilterType::NoFilter);
        encoder.write_header()?.write_image_data(&rgb)?;
        Ok(Picture { title: self.title().into(), svg, png })
    }
}

fn register_font_once() {
    static REGISTERED: Once = Once::new();
    REGISTERED
        .call_once(|| _ = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular()));
}

fn paint<B: DrawingBackend>(figure: &(impl Figure + ?Sized), backend: B, scale: i32) -> Result<()> {
    let canvas = Canvas { area: backend.into_drawing_area(), scale };
    let painted =
        canvas.area.fill(&WHITE).and_then(|()| figure.draw(&canvas)).and_then(|()| canvas.area.present());
    painted.map_err(|error| anyhow!("can't draw {:?}: {error}", figure.title()))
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

/// The width in points of the widest of `labels`.
fn widest(labels: &[String]) -> i32 {
    register_font_once();
    let width = |label: &String| {
        (FONT, 14).into_font().box_size(&printable(label)).map_or(0, |(width, _)| width as i32)
    };
    labels.iter().map(width).max().unwrap_or(0)
}

/// The label of a tick. Adding zero drops the sign of a rounded `-0`.
fn tick(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

fn colour(series: usize) -> RGBColor {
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
