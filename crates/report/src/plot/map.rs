//! An embedding on its first two principal components, coloured by group.

use itertools::Itertools;
use plotters::prelude::*;

use super::{Canvas, Drawn, Figure, colour, padded, printable, tick, widest};

const SIZE: (i32, i32) = (720, 620);
/// Beyond this many nodes, an even sample is drawn.
const MAX_POINTS: usize = 20_000;
/// The largest groups get a mark of their own, and the rest are grey.
const MAX_GROUPS: usize = 14;

/// A two-dimensional map of an embedding.
pub struct Map {
    title: String,
    points: Vec<((f64, f64), Option<usize>)>,
    groups: Vec<String>,
}

impl Map {
    /// `group` names the group of one of the `points`, if it has one.
    pub fn new(title: String, points: &[[f32; 2]], group: impl Fn(usize) -> Option<String>) -> Self {
        let step = points.len().div_ceil(MAX_POINTS);
        let own = (0..points.len()).step_by(step).map(group).collect_vec();
        let sizes = own
            .iter()
            .flatten()
            .counts()
            .into_iter()
            .sorted_by_key(|&(name, size)| (std::cmp::Reverse(size), name));
        let groups = sizes
            .take(MAX_GROUPS)
            .map(|(name, _)| name.clone())
            .sorted_by_key(|name| (name.len(), name.clone()))
            .collect_vec();
        let point = |(&[x, y], own): (&[f32; 2], &Option<String>)| {
            ((x.into(), y.into()), groups.iter().position(|name| Some(name) == own.as_ref()))
        };
        let points = points
            .iter()
            .step_by(step)
            .zip(&own)
            .map(point)
            .sorted_by_key(|(_, group)| group.is_some())
            .collect();
        Self { title, points, groups }
    }
}

impl Figure for Map {
    fn title(&self) -> &str {
        &self.title
    }

    fn size(&self) -> (i32, i32) {
        (SIZE.0 + widest(&self.groups) + 40, SIZE.1)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let (s, plot) = (canvas.scale, canvas.part((0, 0), SIZE));
        let (xs, ys) = (
            padded(self.points.iter().map(|((x, _), _)| *x), 0.04),
            padded(self.points.iter().map(|((_, y), _)| *y), 0.04),
        );
        let mut builder = ChartBuilder::on(&plot.area);
        builder
            .caption(printable(&self.title), canvas.font(16))
            .margin(10 * s)
            .x_label_area_size(42 * s)
            .y_label_area_size(58 * s);
        let mut chart = builder.build_cartesian_2d(xs, ys)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_mesh()
            .label_style(canvas.font(14))
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .x_desc("first principal component")
            .y_desc("second principal component")
            .draw()?;
        let radius = (60.0 / (self.points.len() as f64).sqrt()).clamp(2.2, 5.0);
        for (point, group) in &self.points {
            let fill = group.map_or(RGBColor(170, 170, 170), colour).mix(0.7);
            canvas.put_mark(group.unwrap_or(0), chart.backend_coord(point), radius, fill)?;
        }
        canvas.legend(&self.groups, (SIZE.0 + 12, 45))
    }
}
