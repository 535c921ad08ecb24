//! Draws from fixed discrete distributions in constant time (Walker 1977; Vose 1991).

use rand::Rng;
use rand::seq::SliceRandom;

use crate::{Stream, below};

/// One cell of an alias table. Tables are plain slices, so many can share one allocation.
#[derive(Debug, Clone, Copy)]
pub struct Alias {
    keep_below: u32,
    other: u32,
}

impl Alias {
    /// The table for non-negative `weights`. If all are zero it is uniform.
    pub fn table(weights: impl Iterator<Item = f64>) -> Vec<Self> {
        let mut mass: Vec<f64> = weights.collect();
        let mean = mass.iter().sum::<f64>() / mass.len() as f64;
        let cells = 0..mass.len() as u32;
        let mut table: Vec<_> = cells.clone().map(|other| Self { keep_below: u32::MAX, other }).collect();
        let (mut light, mut heavy): (Vec<u32>, Vec<u32>) = cells.partition(|&i| mass[i as usize] < mean);
        while let (Some(small), Some(&large)) = (light.pop(), heavy.last()) {
            let own = mass[small as usize];
            table[small as usize] = Self { keep_below: (own / mean * 2f64.powi(32)) as u32, other: large };
            mass[large as usize] -= mean - own;
            if mass[large as usize] < mean {
                light.extend(heavy.pop());
            }
        }
        table
    }

    /// An index drawn from `table`.
    #[inline(always)]
    pub fn draw(table: &[Self], stream: &mut Stream) -> usize {
        let bits = stream.next_u64();
        let index = (((bits >> 32) * table.len() as u64) >> 32) as usize;
        table[index].pick(index, bits as u32)
    }

    #[inline(always)]
    fn pick(self, own: usize, coin: u32) -> usize {
        std::hint::select_unpredictable(coin < self.keep_below, own, self.other as usize)
    }
}

/// An alias table for several draws at a time. Each index is expected as often as in independent draws, but
/// its count varies less. The cells are shuffled, so that the order of the weights can't shape the strata.
pub struct Stratified(Vec<(Alias, u32)>);

impl Stratified {
    /// The table for non-negative `weights`.
    pub fn new(weights: impl Iterator<Item = f64>, stream: &mut Stream) -> Self {
        let mut cells: Vec<_> = Alias::table(weights).into_iter().zip(0..).collect();
        cells.shuffle(stream);
        Self(cells)
    }

    /// One independent draw.
    pub fn draw_one(&self, stream: &mut Stream) -> usize {
        self.draw(1, stream).next().expect("one part gives one draw")
    }

    /// An index from each of `count` equal parts of the table.
    #[inline(always)]
    pub fn draw(&self, count: usize, stream: &mut Stream) -> impl Iterator<Item = usize> {
        let cells = self.0.len();
        (0..count).map(move |part| {
            let (cell, own) = self.0[(part * cells + below(stream, cells)) / count];
            cell.pick(own as usize, stream.next_u32())
        })
    }
}
