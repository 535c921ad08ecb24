//! The picture of a map. It has no axes, since they mean nothing, and names the classes where they lie.

use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use rand::seq::SliceRandom;
use tne_numeric::Seed;

use super::{Canvas, Drawn, Figure, padded, printable, text_width};
use crate::map::{Key, MapView, Paint};

const SIZE: (i32, i32) = (800, 800);
const TOP: i32 = 36;
const BOTTOM: i32 = 44;
/// Beyond this many nodes, a sample is drawn.
const MAX_POINTS: usize = 30_000;
/// Up to this many nodes, each shows its name.
const MAX_NAMED_NODES: usize = 60;
/// Up to this many classes, each is named, if need be some way off. Of more, the largest that fit are.
const FEW_CLASSES: usize = 24;
const MAX_TAGS: usize = 80;
const FAINT: RGBColor = RGBColor(90, 90, 90);

type Pixel = (i32, i32);

/// A text on the map.
struct Tag {
    text: String,
    size: i32,
    centre: Pixel,
    half: Pixel,
    /// The colour of its class, and the spot that it names.
    class: Option<(RGBColor, Pixel)>,
}

pub(crate) struct MapPicture<'a> {
    title: &'a str,
    paint: Paint,
    places: Vec<(f64, f64)>,
    /// The nodes that are drawn, from the bottom up.
    drawn: Vec<usize>,
    tags: Vec<Tag>,
}

impl Tag {
    fn new(text: &str, size: i32, centre: Pixel, class: Option<(RGBColor, Pixel)>) -> Self {
        let half = (text_width(text, size) / 2 + 5, size / 2 + 2);
        Self { text: printable(text), size, centre, half, class }
    }

    /// The same, moved by whole lines and kept within the picture.
    fn shifted(&self, lines: i32) -> Self {
        let x = self.centre.0.min(SIZE.0 - self.half.0).max(self.half.0);
        let y = (self.centre.1 + lines * (2 * self.half.1 + 1)).clamp(TOP, SIZE.1 - BOTTOM);
        Self { centre: (x, y), text: self.text.clone(), ..*self }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() <= self.half.0 + other.half.0
            && (self.centre.1 - other.centre.1).abs() <= self.half.1 + other.half.1
    }
}

impl<'a> MapPicture<'a> {
    pub fn new(view: &'a MapView) -> Self {
        let paint = view.colouring.paint(&view.points);
        // In a random order, no class hides another. Nodes without one lie beneath.
        let mut drawn = (0..view.points.len()).collect_vec();
        drawn.shuffle(&mut Seed::new(0).stream(0));
        drawn.truncate(MAX_POINTS);
        drawn.sort_by_key(|&node| paint.shades[node] as usize + 1 < paint.palette.len());
        let mut picture =
            Self { title: &view.title, places: fitted(&view.points), paint, drawn, tags: Vec::new() };
        picture.name_classes();
        if picture.places.len() <= MAX_NAMED_NODES {
            for node in 0..picture.places.len() {
                let (x, y) = picture.pixel(node, 1);
                picture.place(&Tag::new(view.names.of(node as u32), 13, (x, y - 14), None), &[0, 2]);
            }
        }
        picture
    }

    fn pixel(&self, node: usize, scale: i32) -> Pixel {
        let (x, y) = self.places[node];
        ((x * f64::from(scale)).round() as i32, (y * f64::from(scale)).round() as i32)
    }

    fn name_classes(&mut self) {
        let Key::Classes(classes) = &self.paint.key else { return };
        let are_few = classes.len() <= FEW_CLASSES;
        let lines = (1..if are_few { FEW_CLASSES as i32 } else { 1 }).flat_map(|line| [-line, line]);
        let lines = [0].into_iter().chain(lines).collect_vec();
        // Among a few nodes, a tag must not hide the one that it stands on.
        let lift = if self.places.len() <= MAX_NAMED_NODES { 40 } else { 0 };
        let tags = classes.iter().map(|class| {
            let (x, y) = self.pixel(class.anchor, 1);
            Tag::new(
                &class.name,
                if are_few { 17 } else { 12 },
                (x, y - lift),
                Some((self.paint.palette[class.shade], (x, y))),
            )
        });
        for tag in tags.collect_vec() {
            self.place(&tag, &lines);
        }
    }

    /// Puts `tag` on the first of these `lines` where there is room.
    fn place(&mut self, tag: &Tag, lines: &[i32]) {
        let has_room =
            |tag: &Tag| self.tags.len() < MAX_TAGS && !self.tags.iter().any(|other| other.overlaps(tag));
        let placed = lines.iter().map(|&line| tag.shifted(line)).find(has_room);
        self.tags.extend(placed);
    }

    /// What the picture leaves out.
    fn footnote(&self) -> String {
        let named = self.tags.iter().filter(|tag| tag.class.is_some()).count();
        let classes = match &self.paint.key {
            Key::Classes(all) if named < all.len() => format!("{named} of {} classes are named. ", all.len()),
            _ => String::new(),
        };
        match self.places.len() {
            nodes if nodes > MAX_POINTS => format!("{classes}{MAX_POINTS} of {nodes} nodes are drawn."),
            _ => classes,
        }
    }

    fn draw_tag<B: DrawingBackend>(canvas: &Canvas<B>, tag: &Tag) -> Drawn<B> {
        let scaled = |(x, y): Pixel| (x * canvas.scale, y * canvas.scale);
        if let Some((colour, spot)) = tag.class {
            let corners = [-1, 1]
                .map(|side| scaled((tag.centre.0 + side * tag.half.0, tag.centre.1 + side * tag.half.1)));
            let stroke = colour.stroke_width(canvas.scale as u32 * if tag.size > 12 { 2 } else { 1 });
            canvas.area.draw(&PathElement::new([scaled(spot), scaled(tag.centre)], stroke))?;
            canvas.area.draw(&Rectangle::new(corners, WHITE.mix(0.9).filled()))?;
            canvas.area.draw(&Rectangle::new(corners, stroke))?;
        }
        let style = canvas.font(tag.size).pos(Pos::new(HPos::Center, VPos::Center));
        canvas.area.draw_text(&tag.text, &style, scaled((tag.centre.0, tag.centre.1 + 1)))
    }

    fn draw_scale<B: DrawingBackend>(&self, canvas: &Canvas<B>, title: &str, marks: &[String]) -> Drawn<B> {
        const STEP: i32 = 5;
        let shades = &self.paint.palette[..self.paint.palette.len() - 1];
        let width = STEP * shades.len() as i32;
        let (left, top) = (SIZE.0 - width - 50, SIZE.1 - BOTTOM + 8);
        for (shade, colour) in (0..).zip(shades) {
            canvas.part((left + STEP * shade, top), (STEP + 1, 12)).area.fill(colour)?;
        }
        for (quarter, mark) in (0..).zip(marks) {
            canvas.text(mark, (left + width * quarter / 4, top + 24), HPos::Center, &BLACK)?;
        }
        canvas.text(title, (left - 12, top + 6), HPos::Right, &BLACK)
    }
}

/// The places of `points` in the picture, at one scale for both axes.
fn fitted(points: &[[f32; 2]]) -> Vec<(f64, f64)> {
    let [xs, ys] = [0, 1].map(|axis| padded(points.iter().map(|point| point[axis].into()), 0.04));
    let (width, height) = (f64::from(SIZE.0), f64::from(SIZE.1 - TOP - BOTTOM));
    let scale = (width / (xs.end - xs.start)).min(height / (ys.end - ys.start));
    let place = |&[x, y]: &[f32; 2]| {
        (
            width / 2.0 + (f64::from(x) - xs.start.midpoint(xs.end)) * scale,
            f64::from(TOP) + height / 2.0 - (f64::from(y) - ys.start.midpoint(ys.end)) * scale,
        )
    };
    points.iter().map(place).collect()
}

impl Figure for MapPicture<'_> {
    fn title(&self) -> &str {
        self.title
    }

    fn size(&self) -> (i32, i32) {
        SIZE
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        canvas.text(self.title, (SIZE.0 / 2, TOP / 2), HPos::Center, &BLACK)?;
        let radius = (150.0 / (self.drawn.len() as f64).sqrt()).clamp(1.0, 6.0) * f64::from(canvas.scale);
        for &node in &self.drawn {
            let fill = self.paint.palette[self.paint.shades[node] as usize].mix(0.8).filled();
            canvas.area.draw(&Circle::new(self.pixel(node, canvas.scale), radius.round(), fill))?;
        }
        self.tags.iter().rev().try_for_each(|tag| Self::draw_tag(canvas, tag))?;
        if let Key::Scale { title, marks } = &self.paint.key {
            self.draw_scale(canvas, title, marks)?;
        }
        canvas.text(&self.footnote(), (10, SIZE.1 - 12), HPos::Left, &FAINT)
    }
}
