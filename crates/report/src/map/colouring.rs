//! What the colours of a map stand for.

use anyhow::{Result, ensure};
use itertools::Itertools;
use plotters::style::{Color, HSLColor, RGBColor};
use tne_context::note;
use tne_pipeline::topic_models::LouvainLevels;
use tne_pipeline::{Context, Graph, JoinedLabels, Labels, Names, Recipe, communities};

use crate::plot::{COLOURS, colour};

/// The colour of a node that has no class or number.
const GREY: RGBColor = RGBColor(175, 175, 175);
/// Five colours along viridis (van der Walt and Smith), which is even in lightness.
const RAMP: [[f64; 3]; 5] =
    [[68.0, 1.0, 84.0], [59.0, 82.0, 139.0], [33.0, 145.0, 140.0], [94.0, 201.0, 98.0], [235.0, 220.0, 37.0]];
const SHADES: usize = 64;
/// A class's name stands where the nearest part of this many of its nodes is tightest.
const SAMPLE: usize = 200;
const TIGHT_PART: usize = 4;

/// What the colours of a map stand for.
#[derive(Debug, Clone, PartialEq)]
pub enum Colouring {
    /// Nothing.
    Plain,
    /// Each node's first label.
    Classes(JoinedLabels),
    /// A title, and a number for each row that has one.
    Numbers(String, Vec<Option<f64>>),
}

/// The colours of the nodes.
pub(crate) struct Paint {
    /// The last is for nodes without a class or a number.
    pub palette: Vec<RGBColor>,
    /// Each node's position in the palette.
    pub shades: Vec<u32>,
    pub key: Key,
}

/// How to read the colours.
pub(crate) enum Key {
    None,
    /// The classes that colour any node, the largest first.
    Classes(Vec<Class>),
    /// The numbers at equal steps along the palette. Each step has equally many nodes.
    Scale {
        title: String,
        marks: Vec<String>,
    },
}

pub(crate) struct Class {
    pub name: String,
    pub shade: usize,
    pub size: usize,
    /// One of its nodes, where they lie densest.
    pub anchor: usize,
}

impl Colouring {
    /// The Louvain communities of `graph`, for the nodes with these `names`.
    pub fn by_community(graph: &Graph, names: &Names, context: &Context) -> Result<Self> {
        let louvain = Recipe::default().with_topics(LouvainLevels::default());
        check_fit(graph, names)?;
        let labels = communities(graph, &louvain, context)?.labels(graph);
        let shown = labels.pairs().iter().filter(|(node, _)| names.find(node).is_some());
        Ok(Self::Classes(Labels::from_iter(shown.cloned()).join(names)?))
    }

    /// The number of neighbours that the nodes with these `names` have in `graph`.
    pub fn by_degree(graph: &Graph, names: &Names) -> Result<Self> {
        check_fit(graph, names)?;
        let graph = graph.undirected();
        let degree = |name: &String| Some(graph.degree(graph.names().find(name)?) as f64);
        Ok(Self::Numbers("degree".into(), names.iter().map(degree).collect()))
    }

    /// What it says of `node`, in words.
    pub(crate) fn text(&self, node: u32) -> String {
        match self {
            Self::Plain => String::new(),
            Self::Classes(labels) => {
                labels.of(node).iter().map(|&own| &labels.classes[own as usize]).join(", ")
            }
            Self::Numbers(title, values) => {
                values[node as usize].map(|value| format!("{title} {}", rounded(value))).unwrap_or_default()
            }
        }
    }

    pub(crate) fn paint(&self, points: &[[f32; 2]]) -> Paint {
        let mut paint = match self {
            Self::Plain => Paint { palette: vec![colour(0)], shades: vec![0; points.len()], key: Key::None },
            Self::Classes(labels) => of_classes(labels, points),
            Self::Numbers(title, values) => of_numbers(title, values),
        };
        paint.palette.push(GREY);
        paint
    }
}

fn check_fit(graph: &Graph, names: &Names) -> Result<()> {
    let strangers = names.iter().filter(|name| graph.names().find(name).is_none()).collect_vec();
    let Some(example) = strangers.first() else { return Ok(()) };
    let problem = format!(
        "{} of {} vectors are for no node of the graph, such as {example:?}",
        strangers.len(),
        names.len()
    );
    ensure!(strangers.len() < names.len(), problem);
    note(problem);
    Ok(())
}

fn of_classes(labels: &JoinedLabels, points: &[[f32; 2]]) -> Paint {
    let count = labels.classes.len();
    let shade = |node: usize| labels.of(node as u32).first().copied().unwrap_or(count as u32);
    let shades = (0..points.len()).map(shade).collect_vec();
    let members = tne_numeric::Ragged::grouped(count + 1, shades.iter().copied().zip(0..));
    let class = |shade: usize| {
        let anchor = densest(&members[shade], points)?;
        Some(Class { name: labels.classes[shade].clone(), shade, size: members[shade].len(), anchor })
    };
    let classes = (0..count).filter_map(class).sorted_by_key(|class| std::cmp::Reverse(class.size)).collect();
    let palette =
        (0..count).map(|shade| if count <= COLOURS.len() { colour(shade) } else { one_of_many(shade) });
    Paint { palette: palette.collect(), shades, key: Key::Classes(classes) }
}

/// Steps of the golden angle keep any few hues apart, and three lightnesses those that come close.
fn one_of_many(shade: usize) -> RGBColor {
    let (red, green, blue) =
        HSLColor((0.58 + shade as f64 * 0.381_966).fract(), 0.7, [0.42, 0.6, 0.3][shade % 3]).rgb();
    RGBColor(red, green, blue)
}

fn densest(members: &[usize], points: &[[f32; 2]]) -> Option<usize> {
    let sample = members.iter().copied().step_by(members.len().div_ceil(SAMPLE).max(1)).collect_vec();
    let reach = |&node: &usize| {
        let [x, y] = points[node];
        let mut distances =
            sample.iter().map(|&other| (points[other][0] - x).hypot(points[other][1] - y)).collect_vec();
        (*distances.select_nth_unstable_by(sample.len() / TIGHT_PART, f32::total_cmp).1, node)
    };
    sample.iter().map(reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, node)| node)
}

/// Colours follow a number's rank, so that a few huge ones don't leave all others alike.
fn of_numbers(title: &str, values: &[Option<f64>]) -> Paint {
    let sorted = values.iter().flatten().copied().sorted_by(f64::total_cmp).collect_vec();
    let shade = |value: f64| {
        let twice_rank =
            sorted.partition_point(|&other| other < value) + sorted.partition_point(|&other| other <= value);
        (twice_rank * SHADES / (2 * sorted.len())) as u32
    };
    let ramp = |shade: usize| {
        let place = shade as f64 / SHADES as f64 * (RAMP.len() - 1) as f64;
        let (from, to) = (RAMP[place as usize], RAMP[place as usize + 1]);
        let [red, green, blue] =
            [0, 1, 2].map(|part| (from[part] + place.fract() * (to[part] - from[part])) as u8);
        RGBColor(red, green, blue)
    };
    let marks = (0..=4).filter_map(|quarter| sorted.get(sorted.len().saturating_sub(1) * quarter / 4));
    Paint {
        palette: (0..SHADES).map(ramp).collect(),
        shades: values.iter().map(|value| value.map_or(SHADES as u32, shade)).collect(),
        key: Key::Scale {
            title: format!("{title}, by quartile"),
            marks: marks.map(|&value| rounded(value)).collect(),
        },
    }
}

/// Whole numbers as they are, and others to four digits.
fn rounded(value: f64) -> String {
    let short = format!("{value:.3e}");
    match value.abs() {
        size if size < 1e9 && value.fract() == 0.0 => value.to_string(),
        1e-4..1e9 => short.parse().unwrap_or(value).to_string(),
        _ => short,
    }
}
