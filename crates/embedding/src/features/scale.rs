//! Puts columns of every kind on one scale.
//!
//! All numbers together, all counts together, each text and each set of vectors make a block. A block's
//! rows have a length of about 1, so a thousand words don't drown out ten measurements.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::{Array2, Axis};
use tne_numeric::{Ragged, Sparse};

/// An outlier counts as if it were this many standard deviations from the mean.
const MAX_DEVIATIONS: f64 = 5.0;
/// A column of numbers that are above zero for fewer than this share of the nodes, and else zero, holds counts.
const SPARSE: f64 = 0.2;

/// One feature, or a group of them, with a row for each node.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// Measurements, which are standardised.
    Numbers(Vec<Option<f64>>),
    /// Categories or free text, whose words are weighted by TF-IDF.
    Texts(Vec<Option<String>>),
    /// The `(feature, amount)` entries of a sparse table, which are weighted by TF-IDF.
    Counts(Sparse),
    /// Vectors from elsewhere, which keep their angles. A row of zeros is missing.
    Vectors(Array2<f32>),
}

type Block = Vec<Vec<(u32, f32)>>;

impl Column {
    pub(super) fn check(&self, nodes: usize) -> Result<(), String> {
        let (rows, is_finite) = match self {
            Self::Numbers(cells) => (cells.len(), cells.iter().flatten().all(|x| x.abs() < 1e30)),
            Self::Texts(cells) => (cells.len(), true),
            Self::Counts(table) => (table.size(), table.0.items().iter().all(|(_, x)| x.is_finite())),
            Self::Vectors(vectors) => (vectors.nrows(), vectors.iter().all(|x| x.abs() < 1e9)),
        };
        match () {
            _ if rows != nodes => Err(format!("has {rows} rows for {nodes} nodes")),
            _ if !is_finite => Err("holds NaN or a number that is too large".into()),
            _ => Ok(()),
        }
    }

    /// The number of each row's value, if there are few enough values for classes.
    pub(super) fn categories(&self) -> Option<Vec<Option<u32>>> {
        fn numbered<T: Ord>(cells: impl ExactSizeIterator<Item = Option<T>>) -> Option<Vec<Option<u32>>> {
            let (mut numbers, most) = (BTreeMap::new(), cells.len() / 3);
            let number = |cell: Option<T>| {
                let next = numbers.len() as u32;
                let number = cell.map(|cell| *numbers.entry(cell).or_insert(next));
                (numbers.len() <= most).then_some(number)
            };
            cells.map(number).collect()
        }
        match self {
            Self::Numbers(cells) => numbered(cells.iter().map(|cell| cell.map(f64::to_bits))),
            Self::Texts(cells) => numbered(cells.iter().map(Option::as_ref)),
            Self::Counts(_) | Self::Vectors(_) => None,
        }
    }
}

/// The blocks side by side, and their number of columns.
pub(super) fn matrix(nodes: usize, columns: impl Iterator<Item = Column>) -> (Sparse, usize) {
    let (mut numbers, mut counts): (Block, Block) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    let mut blocks = Vec::new();
    for (column, index) in columns.zip(0..) {
        match column {
            Column::Numbers(cells) if are_counts(&cells) => {
                let cells = counts.iter_mut().zip(cells);
                cells
                    .for_each(|(row, cell)| row.extend(cell.filter(|&x| x > 0.0).map(|x| (index, x as f32))));
            }
            Column::Numbers(cells) => {
                numbers
                    .iter_mut()
                    .zip(standardised(&cells))
                    .for_each(|(row, cell)| row.extend(cell.map(|x| (index, x))));
            }
            Column::Texts(cells) => blocks.push(tf_idf(words(&cells))),
            Column::Counts(table) => blocks.push(tf_idf(table.0.iter().map(<[_]>::to_vec).collect())),
            Column::Vectors(vectors) => blocks.push(centred(&vectors)),
        }
    }
    let (mut rows, mut width): (Block, u32) = (vec![Vec::new(); nodes], 0);
    for block in [numbers, tf_idf(counts)].into_iter().chain(blocks) {
        let used = block.iter().flatten().map(|&(column, _)| column).unique().sorted_unstable().collect_vec();
        let squares: f64 = block.iter().flatten().map(|&(_, x)| f64::from(x).powi(2)).sum();
        let scale =
            (block.iter().filter(|row| !row.is_empty()).count() as f64 / squares.max(1e-30)).sqrt() as f32;
        for (row, own) in rows.iter_mut().zip(block) {
            let place = |column: u32| width + used.partition_point(|&other| other < column) as u32;
            row.extend(own.into_iter().map(|(column, x)| (place(column), scale * x)));
        }
        width += used.len() as u32;
    }
    (Sparse(rows.into_iter().collect::<Ragged<_>>()), width as usize)
}

fn are_counts(cells: &[Option<f64>]) -> bool {
    let known = || cells.iter().flatten();
    known().all(|&x| x >= 0.0)
        && (known().filter(|&&x| x > 0.0).count() as f64) < SPARSE * known().count() as f64
}

/// A constant column is left out.
fn standardised(cells: &[Option<f64>]) -> impl Iterator<Item = Option<f32>> {
    let known = || cells.iter().flatten();
    let mean = known().sum::<f64>() / known().count() as f64;
    let spread = (known().map(|x| (x - mean).powi(2)).sum::<f64>() / known().count() as f64).sqrt();
    let varies = !known().all_equal();
    let standard = move |x: f64| ((x - mean) / spread).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS) as f32;
    cells.iter().map(move |cell| cell.filter(|_| varies).map(standard))
}

fn centred(vectors: &Array2<f32>) -> Block {
    let is_known = |row: &ndarray::ArrayView1<f32>| row.iter().any(|&x| x != 0.0);
    let mean = vectors.sum_axis(Axis(0)) / vectors.rows().into_iter().filter(is_known).count() as f32;
    let row = |row| if is_known(&row) { (0..).zip(&row - &mean).collect() } else { Vec::new() };
    vectors.rows().into_iter().map(row).collect()
}

/// Each text's words, in lower case. A text without letters or digits, such as `+`, is one word.
fn words(cells: &[Option<String>]) -> Block {
    let mut numbers = BTreeMap::new();
    let of_text = |text: &Option<String>| {
        let text = text.as_deref().unwrap_or_default().to_lowercase();
        let mut words =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect_vec();
        words.extend((words.is_empty() && !text.is_empty()).then_some(&*text));
        let entry = |word: &str| {
            let next = numbers.len() as u32;
            (*numbers.entry(word.to_owned()).or_insert(next), 1.0)
        };
        words.into_iter().map(entry).collect()
    };
    cells.iter().map(of_text).collect()
}

/// Damped amounts times the feature's rarity, in rows of length 1. A feature of only one node relates it to no other.
fn tf_idf(mut block: Block) -> Block {
    for row in &mut block {
        row.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let summed =
            row.iter().copied().coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        *row = summed.filter(|&(_, amount)| amount != 0.0).collect();
    }
    let (holders, nodes) = (block.iter().flatten().counts_by(|&(column, _)| column), block.len() as f32);
    for row in &mut block {
        row.retain(|(column, _)| holders[column] > 1);
        for (column, amount) in &mut *row {
            *amount = amount.abs().ln_1p().copysign(*amount) * (1.0 + (nodes / holders[column] as f32).ln());
        }
        let length = row.iter().map(|(_, x)| x * x).sum::<f32>().sqrt().max(1e-15);
        row.iter_mut().for_each(|(_, x)| *x /= length);
    }
    block
}
