//! Chooses C from the training rows alone: the one with the least log-loss on rows held back from them.
//!
//! Candidates are relative to the rows' spread, so the choice doesn't depend on the vectors' length.

use linfa::traits::Predict;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use tne_context::Result;

use super::{CERTAIN, OneVsRest};

const FOLDS: usize = 4;
/// Further folds are held back until this many rows have been.
const ENOUGH_HELD_BACK: usize = 600;
/// A prior's best strength hardly depends on the number of rows, so a sample of them will do.
const MAX_ROWS: usize = 20_000;
/// Candidates are this factor to the power of a step.
const FACTOR: f64 = 4.0;
const FIRST_STEP: i32 = 1;
const STEPS: std::ops::RangeInclusive<i32> = -4..=6;
/// A smaller gain in the mean loss of a row is no reason to go on.
const LEAST_GAIN: f64 = 1e-3;

/// The rows' mean squared distance from their mean.
pub(super) fn spread(x: ArrayView2<f32>) -> f64 {
    let sample = x.slice(s![..;x.nrows().div_ceil(MAX_ROWS).max(1), ..]).mapv(f64::from);
    Some(sample.var_axis(Axis(0), 0.0).sum()).filter(|&spread| spread > 1e-30).unwrap_or(1.0)
}

/// The rows to learn from and those held back, for each fold of `rows` that is needed.
pub(crate) fn folds(rows: &[usize], enough: usize) -> Vec<[Vec<usize>; 2]> {
    let needed = (FOLDS * enough).div_ceil(rows.len().max(1)).min(FOLDS).min(rows.len());
    let part = |fold: usize, held_back: bool| {
        rows.iter()
            .enumerate()
            .filter(|(index, _)| (index % FOLDS == fold) == held_back)
            .map(|(_, &row)| row)
            .collect()
    };
    (0..needed).map(|fold| [part(fold, false), part(fold, true)]).collect()
}

impl OneVsRest {
    /// The best C for rows `x` whose [`spread`] is 1.
    pub(super) fn best_c(&self, x: ArrayView2<f32>, y: ArrayView2<bool>) -> Result<f64> {
        let rows: Vec<usize> = (0..x.nrows()).step_by(x.nrows().div_ceil(MAX_ROWS).max(1)).collect();
        let select = |rows: &Vec<usize>| {
            (tne_numeric::dense::select_rows(x, rows.iter().map(|&row| row as u32)), y.select(Axis(0), rows))
        };
        let folds: Vec<_> =
            folds(&rows, ENOUGH_HELD_BACK).iter().map(|parts| parts.each_ref().map(select)).collect();
        let loss = |step: i32| {
            let of_fold = |[(x, y), (held_x, held_y)]: &[(Array2<f32>, Array2<bool>); 2]| {
                Ok(log_loss(&self.train_with(x.view(), y.view(), FACTOR.powi(step))?.predict(held_x), held_y))
            };
            Ok(folds.par_iter().map(of_fold).collect::<Result<Vec<f64>>>()?.iter().sum::<f64>()
                / folds.len() as f64)
        };
        Ok(FACTOR.powf(lowest(loss)?))
    }
}

/// The mean over the rows. A label that the training rows lacked can't favour any C.
fn log_loss(odds: &Array2<f32>, truth: &Array2<bool>) -> f64 {
    let learnt = odds.iter().zip(truth).filter(|(odds, _)| odds.abs() < CERTAIN);
    let against = learnt.map(|(&odds, &has)| if has { -odds } else { odds });
    against.map(|against| f64::from(against.max(0.0) + (-against.abs()).exp().ln_1p())).sum::<f64>()
        / odds.nrows() as f64
}

/// Walks downhill in whole steps, and then to the bottom of a parabola through the last three.
fn lowest(loss: impl Fn(i32) -> Result<f64> + Sync) -> Result<f64> {
    let (first, second) = rayon::join(|| loss(FIRST_STEP), || loss(FIRST_STEP + 1));
    let (first, second) = (first?, second?);
    let (mut step, direction) = if second < first { (FIRST_STEP + 1, 1) } else { (FIRST_STEP, -1) };
    let (mut behind, mut here) = (first.max(second), first.min(second));
    while STEPS.contains(&(step + direction)) {
        let ahead = loss(step + direction)?;
        if ahead > here - LEAST_GAIN {
            let bend = behind - 2.0 * here + ahead;
            let offset =
                if bend > LEAST_GAIN { (0.5 * (behind - ahead) / bend).clamp(-1.0, 1.0) } else { 0.0 };
            return Ok(f64::from(step) + f64::from(direction) * offset);
        }
        (step, behind, here) = (step + direction, here, ahead);
    }
    Ok(step.into())
}
