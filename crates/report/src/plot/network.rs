//! A small graph, laid out by forces (Fruchterman and Reingold 1991) and coloured by topic.

use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tne_experiment::Drawing;
use tne_numeric::{Seed, unit};

use super::{Canvas, Drawn, Figure, colour, padded};

const SIZE: (i32, i32) = (680, 520);
const ITERATIONS: usize = 400;
/// Up to this many nodes, each shows its name.
const MAX_NAMED: usize = 80;

pub(crate) struct Network {
    drawing: Drawing,
    positions: Vec<[f64; 2]>,
}

impl Network {
    pub fn new(drawing: Drawing) -> Self {
        let (nodes, mut stream) = (drawing.names.len(), Seed::new(0).stream(0));
        let side = (nodes as f64).sqrt();
        let mut positions =
            (0..nodes).map(|_| [(); 2].map(|()| side * f64::from(unit(&mut stream) - 0.5))).collect_vec();
        for iteration in 0..ITERATIONS {
            // A weak pull to the middle keeps components together.
            let mut forces = positions.iter().map(|position| position.map(|x| -0.1 * x)).collect_vec();
            let mut push = |u: usize, v: usize, strength: fn(f64) -> f64| {
                let apart = [0, 1].map(|axis| positions[u][axis] - positions[v][axis]);
                let strength = strength((apart[0] * apart[0] + apart[1] * apart[1]).max(1e-6));
                for axis in 0..2 {
                    forces[u][axis] += strength * apart[axis];
                    forces[v][axis] -= strength * apart[axis];
                }
            };
            (0..nodes).for_each(|u| {
                (0..u).for_each(|v| push(u, v, |squared| 1.0 / squared + 0.1 / (squared * squared)))
            });
            drawing
                .edges
                .iter()
                .for_each(|&(u, v)| push(u as usize, v as usize, |squared| -0.5 * squared.sqrt()));
            let limit = 0.2 * side * (1.0 - iteration as f64 / ITERATIONS as f64).powi(2);
            for (position, force) in positions.iter_mut().zip(forces) {
                let step = (limit / force[0].hypot(force[1])).min(1.0);
                *position = [0, 1].map(|axis| position[axis] + step * force[axis]);
            }
        }
        Self { drawing, positions }
    }
}

impl Figure for Network {
    fn title(&self) -> &str {
        &self.drawing.title
    }

    fn size(&self) -> (i32, i32) {
        (SIZE.0 + 100, SIZE.1)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let Drawing { names, topics, edges, .. } = &self.drawing;
        let ranges = [0, 1].map(|axis| padded(self.positions.iter().map(|position| position[axis]), 0.05));
        let place = |node: usize, axis: usize, size: i32| {
            ((self.positions[node][axis] - ranges[axis].start) / (ranges[axis].end - ranges[axis].start)
                * f64::from(size)) as i32
        };
        let pixel =
            |node: usize| (place(node, 0, SIZE.0) * canvas.scale, place(node, 1, SIZE.1) * canvas.scale);
        for &(u, v) in edges {
            canvas.area.draw(&PathElement::new(
                [pixel(u as usize), pixel(v as usize)],
                RGBColor(175, 175, 175).stroke_width(canvas.scale as u32),
            ))?;
        }
        let named = names.len() <= MAX_NAMED;
        for (node, (name, &topic)) in names.iter().zip(topics).enumerate() {
            canvas.put_mark(
                topic as usize,
                pixel(node),
                if named { 11.0 } else { 3.5 },
                colour(topic as usize).into(),
            )?;
            if named {
                let ink = if name.chars().count() <= 2 && topic % 7 != 1 { &WHITE } else { &BLACK };
                canvas.text(name, (place(node, 0, SIZE.0), place(node, 1, SIZE.1)), HPos::Center, ink)?;
            }
        }
        let count = topics.iter().max().map_or(0, |last| last + 1).min(20);
        canvas.legend(&(0..count).map(|topic| format!("topic {topic}")).collect_vec(), (SIZE.0 + 15, 30))
    }
}
