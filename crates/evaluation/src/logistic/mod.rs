//! One-vs-rest logistic regression. For each label it minimises
//!
//! ```text
//! sum over rows of ln(1 + exp(-y * (w . x + b)))  +  |w|^2 / (2C),
//! ```
//!
//! the objective of `linfa-logistic` and of scikit-learn's default solver.

mod joint;
mod penalty;

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use linfa_logistic::LogisticRegression;
use ndarray::{Array1, Array2, ArrayBase, ArrayView2, Data, Ix2, ShapeBuilder};
use strum::{IntoStaticStr, VariantArray};
use tne_context::{Error, Result, checkpoint};
use tne_numeric::{Auto, Rows, check, dense};

pub(crate) use self::joint::Problem;
pub(crate) use self::penalty::folds;

/// The intercept of a label that all or none of the training rows have.
const CERTAIN: f32 = 1e4;
/// For rows with a spread of 1. Under a weaker penalty, a fit stops short of the minimum unless its
/// preconditioner comes from its own rows.
const MAX_SHARED_C: f64 = 250.0;

/// How the objective is minimised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Solver {
    /// All labels together, as matrix products.
    Joint,
    /// Label by label with `linfa-logistic`. It is the reference for tests.
    Linfa,
}

/// The parameters of the classifier.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OneVsRest {
    /// The inverse strength of the penalty. Automatically, the best on rows held back from training.
    pub c: Auto<f64>,
    /// How the objective is minimised.
    pub solver: Solver,
}

impl Default for OneVsRest {
    fn default() -> Self {
        Self { c: Auto::Automatic, solver: Solver::Joint }
    }
}

/// A fitted classifier. It predicts the log-odds of each label.
#[derive(Debug, Clone)]
pub struct Classifier {
    /// Features by labels.
    pub weights: Array2<f32>,
    /// One for each label.
    pub intercepts: Array1<f32>,
}

impl OneVsRest {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        self.c.fixed().map_or(Ok(()), |c| check::positive("c", c))
    }

    /// Fits rows of features `x` to rows of labels `y`.
    pub fn train(&self, x: ArrayView2<f32>, y: ArrayView2<bool>) -> Result<Classifier> {
        self.check()?;
        if x.nrows() != y.nrows() {
            return Err(Error::unsuitable(format!(
                "{} rows don't fit {} rows of labels",
                x.nrows(),
                y.nrows()
            )));
        }
        if let Auto::Fixed(c) = self.c {
            return self.train_with(x, y, c);
        }
        let scale = penalty::spread(x).sqrt().recip() as f32;
        let scaled = &x * scale;
        let fitted = self.train_with(scaled.view(), y, self.best_c(scaled.view(), y)?)?;
        Ok(Classifier { weights: fitted.weights * scale, ..fitted })
    }

    /// Some `rows` of `vectors` made ready for fits to many subsets, if those can share their work.
    pub(crate) fn prepare(&self, vectors: ArrayView2<f32>, rows: &[u32]) -> Option<Problem> {
        let c = self.c.fixed().filter(|_| self.solver == Solver::Joint)?;
        let x = dense::select_rows(vectors, rows.iter().copied());
        (c * penalty::spread(x.view()) <= MAX_SHARED_C).then(|| Problem::new(x.view(), c))
    }

    /// Fits some `rows` of a prepared `problem` to rows of labels `y`.
    pub(crate) fn train_on(
        &self,
        problem: &Problem,
        rows: &[usize],
        y: ArrayView2<bool>,
    ) -> Result<Classifier> {
        self.train_mixed(problem.dim(), y, problem.c, |y| problem.fit(rows, y))
    }

    fn train_with(&self, x: ArrayView2<f32>, y: ArrayView2<bool>, c: f64) -> Result<Classifier> {
        self.train_mixed(x.ncols(), y, c, |y| match self.solver {
            Solver::Joint => Problem::new(x, c).fit(&Vec::from_iter(0..x.nrows()), y),
            Solver::Linfa => Ok((fit_each(x, y, c)?, true)),
        })
    }

    /// Gives `fit` the labels that some rows have and some haven't. It says whether they converged.
    fn train_mixed(
        &self,
        dim: usize,
        y: ArrayView2<bool>,
        c: f64,
        fit: impl FnOnce(ArrayView2<bool>) -> Result<(Classifier, bool)>,
    ) -> Result<Classifier> {
        let counts = y.fold_axis(ndarray::Axis(0), 0, |count, &has| count + usize::from(has));
        let intercepts = counts.mapv(|count| if count == 0 { -CERTAIN } else { CERTAIN });
        let mut all = Classifier { weights: Array2::zeros((dim, y.ncols())), intercepts };
        let mixed: Vec<usize> =
            (0..y.ncols()).filter(|&label| (1..y.nrows()).contains(&counts[label])).collect();
        if mixed.is_empty() {
            return Ok(all);
        }
        let by_label = y.t().select(ndarray::Axis(0), &mixed);
        let (fitted, converged) = fit(by_label.t())?;
        // Stopping early acts as a stronger penalty, which is wrong only if the user named the penalty.
        if !converged && self.c.fixed().is_some() {
            return Err(Error::setting(
                "c",
                format!("the classifier doesn't converge with `c` at {c}; lower it"),
            ));
        }
        for (column, &label) in mixed.iter().enumerate() {
            all.weights.column_mut(label).assign(&fitted.weights.column(column));
            all.intercepts[label] = fitted.intercepts[column];
        }
        Ok(all)
    }
}

fn fit_each(x: ArrayView2<f32>, y: ArrayView2<bool>, c: f64) -> Result<Classifier> {
    let mut by_column = Array2::zeros(x.dim().f());
    by_column.zip_mut_with(&x, |wide: &mut f64, &narrow| *wide = narrow.into());
    let mut fitted =
        Classifier { weights: Array2::zeros((x.ncols(), y.ncols())), intercepts: Array1::zeros(y.ncols()) };
    for (label, has) in y.columns().into_iter().enumerate() {
        checkpoint()?;
        let model = LogisticRegression::default().alpha(1.0 / c).max_iterations(1000);
        let model = model
            .fit(&DatasetBase::new(by_column.view(), has))
            .map_err(|error| Error::unsuitable(error.to_string()))?;
        fitted.weights.column_mut(label).assign(&model.params().mapv(|weight| weight as f32));
        fitted.intercepts[label] = model.intercept() as f32;
    }
    Ok(fitted)
}

impl<D: Data<Elem = f32>, T: Data<Elem = bool>> Fit<ArrayBase<D, Ix2>, ArrayBase<T, Ix2>, linfa::Error>
    for OneVsRest
{
    type Object = Classifier;

    fn fit(
        &self,
        data: &DatasetBase<ArrayBase<D, Ix2>, ArrayBase<T, Ix2>>,
    ) -> Result<Classifier, linfa::Error> {
        self.train(data.records.view(), data.targets.view())
            .map_err(|error| linfa::Error::Parameters(error.to_string()))
    }
}

impl<D: Data<Elem = f32>> PredictInplace<ArrayBase<D, Ix2>, Array2<f32>> for Classifier {
    fn predict_inplace(&self, x: &ArrayBase<D, Ix2>, odds: &mut Array2<f32>) {
        odds.assign(
            &dense::product(&Rows::from_array(x.view()), &Rows::from_array(self.weights.view())).view(),
        );
        *odds += &self.intercepts;
    }

    fn default_target(&self, x: &ArrayBase<D, Ix2>) -> Array2<f32> {
        Array2::zeros((x.nrows(), self.intercepts.len()))
    }
}
