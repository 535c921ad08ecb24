//! Scores in panels: lines with error bands, dots with error bars, or marks against time.

use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tne_evaluation::stats::Estimate;

use super::{Canvas, Drawn, Figure, LEGEND_LINE, colour, padded, printable, tick, widest};

const GRID: RGBColor = RGBColor(230, 230, 230);
const FOOTER: i32 = 26;

pub(crate) struct Chart {
    pub title: String,
    pub axis: Axis,
    pub metric: String,
    pub series: Vec<String>,
    pub panels: Vec<Panel>,
    pub columns: usize,
}

/// What runs from left to right.
#[derive(PartialEq)]
pub(crate) enum Axis {
    /// The score, so that each series is a row with a dot.
    Score,
    /// The setting of this name.
    Setting(String),
    /// The run time, on a logarithmic scale.
    Seconds,
}

pub(crate) struct Panel {
    pub title: String,
    /// Panels of the same data sets and metrics invite comparison, and share the scale of their scores.
    pub scale: Vec<(String, String)>,
    pub points: Vec<Point>,
}

pub(crate) struct Point {
    pub series: usize,
    /// Without it, a line is level.
    pub x: Option<f64>,
    pub y: Estimate,
    pub expected: Option<f64>,
}

impl Point {
    /// The interval, within what a score can be.
    fn ends(&self) -> (f64, f64) {
        let (mean, margin) = (self.y.mean, self.y.margin.unwrap_or(0.0));
        ((mean - margin).max(if mean < 0.0 { -1.0 } else { 0.0 }), (mean + margin).min(1.0))
    }
}

impl Chart {
    fn scores(&self, panel: &Panel) -> std::ops::Range<f64> {
        let points =
            self.panels.iter().filter(|other| other.scale == panel.scale).flat_map(|other| &other.points);
        padded(
            points.flat_map(|point| [point.ends().0, point.ends().1].into_iter().chain(point.expected)),
            0.08,
        )
    }

    /// A panel's title, and room for two axes.
    fn frame<'a, B: DrawingBackend>(canvas: &'a Canvas<B>, panel: &Panel) -> ChartBuilder<'a, 'static, B> {
        let s = canvas.scale;
        let mut builder = ChartBuilder::on(&canvas.area);
        builder.caption(printable(&panel.title), canvas.font(16)).margin(8 * s);
        builder.x_label_area_size(42 * s).y_label_area_size(62 * s);
        builder
    }

    fn times<B: DrawingBackend>(&self, canvas: &Canvas<B>, panel: &Panel) -> Drawn<B> {
        let s = canvas.scale as u32;
        // Whole powers of ten, and the same in every panel.
        let all =
            self.panels.iter().flat_map(|panel| &panel.points).filter_map(|point| Some(point.x?.log10()));
        let powers = padded(all, 0.03);
        let powers = powers.start.floor()..powers.end.ceil();
        let ticks = (powers.end - powers.start) as usize + 1;
        let mut chart = Self::frame(canvas, panel).build_cartesian_2d(powers, self.scores(panel))?;
        let seconds =
            |power: &f64| if power.fract() == 0.0 { tick(&10f64.powf(*power)) } else { String::new() };
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(GRID.stroke_width(s)).label_style(canvas.font(14));
        mesh.x_labels(ticks).y_labels(7).x_label_formatter(&seconds).y_label_formatter(&tick);
        mesh.x_desc("seconds to embed").y_desc(&self.metric).draw()?;
        let (left, top) = canvas.area.get_base_pixel();
        for point in &panel.points {
            let Some(power) = point.x.map(f64::log10) else { continue };
            let (low, high) = point.ends();
            let ink = colour(point.series);
            chart.draw_series([PathElement::new([(power, low), (power, high)], ink.stroke_width(s))])?;
            let (x, y) = chart.backend_coord(&(power, point.y.mean));
            canvas.put_mark(point.series, (x - left, y - top), 5.0, ink.into())?;
        }
        Ok(())
    }

    fn panel_size(&self) -> (i32, i32) {
        let width = |several: i32| if self.columns == 1 { 520 } else { several };
        if self.axis != Axis::Score {
            (width(420), 310)
        } else {
            (width(270), 90 + LEGEND_LINE * self.series.len() as i32)
        }
    }

    fn lines<B: DrawingBackend>(&self, canvas: &Canvas<B>, panel: &Panel, x_label: &str) -> Drawn<B> {
        let s = canvas.scale;
        let xs =
            panel.points.iter().filter_map(|point| point.x).sorted_by(f64::total_cmp).dedup().collect_vec();
        // Values that at least double from one to the next stand at equal distances.
        let evenly = xs.len() > 2 && xs[0] > 0.0 && xs.array_windows().all(|&[x, next]| next >= 1.9 * x);
        let place = |x: f64| if evenly { xs.partition_point(|&other| other < x) as f64 } else { x };
        let range = padded(xs.iter().map(|&x| place(x)), 0.05);
        let mut chart = Self::frame(canvas, panel).build_cartesian_2d(range, self.scores(panel))?;
        let x_tick = |x: &f64| {
            if evenly {
                xs.get(*x as usize).filter(|_| x.fract() == 0.0).map(f64::to_string).unwrap_or_default()
            } else {
                tick(x)
            }
        };
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(GRID.stroke_width(s as u32))
            .label_style(canvas.font(14))
            .x_labels(7)
            .y_labels(7);
        mesh.x_label_formatter(&x_tick)
            .y_label_formatter(&tick)
            .x_desc(printable(x_label))
            .y_desc(&self.metric)
            .draw()?;
        let (left, top) = canvas.area.get_base_pixel();
        for (series, points) in panel
            .points
            .iter()
            .into_group_map_by(|point| point.series)
            .into_iter()
            .sorted_by_key(|(series, _)| *series)
        {
            let at = |point: &&Point| point.x.map_or(vec![xs[0], xs[xs.len() - 1]], |x| vec![x]);
            let line = points
                .iter()
                .flat_map(|point| at(point).into_iter().map(move |x| (place(x), point)))
                .sorted_by(|a, b| a.0.total_cmp(&b.0))
                .collect_vec();
            let band = line
                .iter()
                .map(|(x, point)| (*x, point.ends().0))
                .chain(line.iter().rev().map(|(x, point)| (*x, point.ends().1)));
            chart.draw_series([Polygon::new(band.collect_vec(), colour(series).mix(0.12))])?;
            let means = line.iter().map(|(x, point)| (*x, point.y.mean));
            chart.draw_series(LineSeries::new(means.clone(), colour(series).stroke_width(1 + s as u32)))?;
            for (x, y) in means.map(|point| chart.backend_coord(&point)) {
                canvas.put_mark(series, (x - left, y - top), 3.5, colour(series).into())?;
            }
        }
        Ok(())
    }

    /// `labels_at` is the canvas to write the series' names on, and where they end.
    fn dots<B: DrawingBackend>(
        &self,
        canvas: &Canvas<B>,
        panel: &Panel,
        labels_at: Option<(&Canvas<B>, i32)>,
    ) -> Drawn<B> {
        let (s, rows) = (canvas.scale, self.series.len() as f64);
        let scores = self.scores(panel);
        let mut frame = Self::frame(canvas, panel);
        frame.margin_right(18 * s).y_label_area_size(0);
        let mut chart = frame.build_cartesian_2d(scores.clone(), 0.0..rows)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .disable_y_mesh()
            .bold_line_style(GRID.stroke_width(s as u32))
            .label_style(canvas.font(14));
        mesh.x_labels(5).x_label_formatter(&tick).x_desc(&self.metric).draw()?;
        let height = |series: usize| rows - 0.5 - series as f64;
        for (series, name) in self.series.iter().enumerate() {
            chart.draw_series([PathElement::new(
                [(scores.start, height(series)), (scores.end, height(series))],
                GRID,
            )])?;
            if let Some((whole, right)) = labels_at {
                whole.text(
                    name,
                    (right, chart.backend_coord(&(0.0, height(series))).1 / s),
                    HPos::Right,
                    &BLACK,
                )?;
            }
        }
        for point in &panel.points {
            let (y, (low, high)) = (height(point.series), point.ends());
            chart.draw_series([PathElement::new(
                [(low, y), (high, y)],
                colour(0).stroke_width(2 * s as u32),
            )])?;
            chart.draw_series([Circle::new((point.y.mean, y), 4 * s, colour(0).filled())])?;
            chart.draw_series(
                point.expected.map(|x| Cross::new((x, y), 4 * s, colour(3).stroke_width(2 * s as u32))),
            )?;
        }
        Ok(())
    }
}

impl Figure for Chart {
    fn title(&self) -> &str {
        &self.title
    }

    fn size(&self) -> (i32, i32) {
        let ((width, height), rows) = (self.panel_size(), self.panels.len().div_ceil(self.columns) as i32);
        (
            width * self.columns as i32 + widest(&self.series) + 40,
            (height * rows).max(60 + LEGEND_LINE * self.series.len() as i32) + FOOTER,
        )
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let ((width, height), labels) = (self.panel_size(), widest(&self.series) + 20);
        for (index, panel) in self.panels.iter().enumerate() {
            let (left, top) = ((index % self.columns) as i32 * width, (index / self.columns) as i32 * height);
            match &self.axis {
                Axis::Setting(name) => self.lines(&canvas.part((left, top), (width, height)), panel, name)?,
                Axis::Seconds => self.times(&canvas.part((left, top), (width, height)), panel)?,
                Axis::Score => self.dots(
                    &canvas.part((labels + left, top), (width, height)),
                    panel,
                    (left == 0).then_some((canvas, labels)),
                )?,
            }
        }
        let any = |test: fn(&Point) -> bool| self.panels.iter().flat_map(|panel| &panel.points).any(test);
        let key = [
            (
                any(|point| point.y.margin.is_some()),
                if matches!(self.axis, Axis::Setting(_)) {
                    "Bands: 95% over seeds."
                } else {
                    "Bars: 95% over seeds."
                },
            ),
            (any(|point| point.expected.is_some()) && self.axis == Axis::Score, "Crosses: expected values."),
        ];
        let key = key.iter().filter(|(shown, _)| *shown).map(|(_, text)| text).join(" ");
        canvas.text(&key, (10, self.size().1 - FOOTER / 2), HPos::Left, &RGBColor(90, 90, 90))?;
        match self.axis {
            Axis::Score => Ok(()),
            _ => canvas.legend(&self.series, (width * self.columns as i32 + 12, 45)),
        }
    }
}
