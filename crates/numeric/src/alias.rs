//! Draws from fixed discrete distributions in constant time (Walker 1977; Vose 1991).

use rand::RngCore;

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
        Self::look_up(table, stream.next_u64())
    }

    /// A draw from each of `count` equal parts of `table`. Every index is expected as often as in independent
    /// draws, but its count varies less.
    #[inline(always)]
    pub fn stratified(table: &[Self], count: usize, stream: &mut Stream) -> impl Iterator<Item = usize> {
        let width = (1 << 32) / count as u64;
        (0..count as u64).map(move |part| {
            let (place, coin) = (part * width + below(stream, width as usize) as u64, stream.next_u32());
            Self::look_up(table, place << 32 | u64::from(coin))
        })
    }

    /// The high half of `bits` picks a cell, and the low half one of its two indices.
    #[inline(always)]
    fn look_up(table: &[Self], bits: u64) -> usize {
        let index = (((bits >> 32) * table.len() as u64) >> 32) as usize;
        let cell = table[index];
        std::hint::select_unpredictable((bits as u32) < cell.keep_below, index, cell.other as usize)
    }
}
