//! The kernels against scalar code and closed forms.

use bytemuck::cast_slice;
use ndarray::{Array2, array};
use tne_numeric::kernel::{self, Coefficients, Level, dispatch};
use tne_numeric::{Alias, LANES, Lanes, Ragged, Rows, Seed, Sparse, Stratified, dense, vectorised};

fn random(rows: usize, dim: usize) -> Rows {
    Rows::uniform(rows, dim, 1.0, Seed::new((rows * 1000 + dim) as u64))
}

fn assert_close(actual: &Array2<f32>, expected: &Array2<f32>) {
    assert_eq!(actual.dim(), expected.dim());
    assert!((actual - expected).iter().all(|x| x.abs() < 1e-3), "{actual} is not {expected}");
}

fn tiles(level: Level, left: &Rows, right: &Rows) -> (Vec<f32>, Rows) {
    let (a, b): (Vec<_>, Vec<_>) = (left.iter().collect(), right.iter().collect());
    let stride = b.len().next_multiple_of(kernel::COLUMNS);
    let (mut dots, mut sums) = (vec![0.0; a.len() * stride], Rows::zeros(a.len(), left.dim()));
    dispatch!(level, simd => {
        kernel::dots(simd, &a, &b, &mut dots);
        let by = Coefficients::rows(&dots, a.len(), stride);
        kernel::combine::<_, false>(simd, by, &b, sums.lanes_mut(), left.width());
    });
    (dots, sums)
}

#[test]
fn tiles_match_scalar_products_at_awkward_sizes() {
    for (rows, columns, dim) in [(1, 1, 1), (2, 5, 15), (3, 4, 17), (7, 9, 80), (10, 13, 100), (5, 3, 257)] {
        let (left, right) = (random(rows, dim), random(columns, dim));
        let (dots, sums) = tiles(Level::new(), &left, &right);
        let expected = left.view().dot(&right.view().t());
        let stride = dots.len() / rows;
        assert_close(&Array2::from_shape_fn((rows, columns), |(i, j)| dots[i * stride + j]), &expected);
        assert_close(&sums.into_array(), &expected.dot(&right.view()));
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn avx2_gives_the_same_bits_as_the_best_instruction_set() {
    let Some(avx2) = Level::new().as_avx2() else { return };
    let (left, right) = (random(7, 150), random(9, 150));
    assert_eq!(tiles(Level::Avx2(avx2), &left, &right), tiles(Level::new(), &left, &right));
}

#[test]
fn exp_matches_the_standard_library() {
    for step in -590..590 {
        let x = step as f32 / 10.0;
        let lanes =
            [vectorised!(simd => kernel::store(kernel::exp(simd, kernel::load(simd, &Lanes([x; LANES])))))];
        assert!((cast_slice::<_, f32>(&lanes)[3] / x.exp() - 1.0).abs() < 2e-6, "exp({x})");
    }
}

#[test]
fn tall_products_match_ndarray() {
    let (a, b, c) = (random(700, 150), random(150, 19), random(700, 33));
    assert_close(&dense::product(&a, &b).into_array(), &a.view().dot(&b.view()));
    assert_close(&dense::inner(&a, &c).mapv(|x| x as f32), &a.view().t().dot(&c.view()));
    let mut basis = c.clone();
    dense::orthonormalise(&mut basis);
    assert_close(&dense::inner(&basis, &basis).mapv(|x| x as f32), &Array2::eye(33));
}

#[test]
fn sparse_products_match_dense_ones() {
    let sparse = Sparse(Ragged::from_iter([vec![(1, 2.0)], vec![], vec![(0, -1.0), (2, 0.5)]]));
    let full = array![[0.0, 2.0, 0.0], [0.0, 0.0, 0.0], [-1.0, 0.0, 0.5]];
    let x = random(3, 101);
    assert_close(&sparse.times(&x).into_array(), &full.dot(&x.view()));
    assert_close(&sparse.transposed(3).times(&x).into_array(), &full.t().dot(&x.view()));
}

#[test]
fn alias_tables_draw_in_proportion() {
    let weights = [0.0, 1.0, 5.0, 0.5, 3.5];
    let (table, mut stream) = (Alias::table(weights.into_iter()), Seed::new(1).stream(0));
    let mut counts = [0.0; 5];
    (0..200_000).for_each(|_| counts[Alias::draw(&table, &mut stream)] += 1.0 / 20_000.0);
    assert_eq!(counts[0], 0.0);
    assert!(counts.iter().zip(weights).all(|(count, weight)| (count - weight).abs() < 0.05), "{counts:?}");
}

#[test]
fn stratified_draws_keep_the_proportions_and_repeat_less() {
    let (weights, mut stream) = ([0.0, 1.0, 5.0, 0.5, 3.5], Seed::new(1).stream(0));
    let table = Stratified::new(weights.into_iter(), &mut stream);
    let mut counts = [0.0; 5];
    for _ in 0..12_500 {
        table.draw(16, &mut stream).for_each(|index| counts[index] += 1.0 / 20_000.0);
    }
    assert!(counts.iter().zip(weights).all(|(count, weight)| (count - weight).abs() < 0.05), "{counts:?}");
    let mut drawn: Vec<_> =
        Stratified::new([1.0; 16].into_iter(), &mut stream).draw(16, &mut stream).collect();
    assert!(!drawn.is_sorted());
    drawn.sort();
    assert!(drawn.into_iter().eq(0..16));
}

#[test]
fn the_vector_logarithm_matches_the_scalar_one() {
    use tne_numeric::kernel::{ln, load, store};
    for power in -30..30 {
        let values =
            tne_numeric::Lanes(std::array::from_fn(|lane| (1.0 + lane as f32 / 16.0) * 2f32.powi(power)));
        let logs = tne_numeric::vectorised!(simd => store(ln(simd, load(simd, &values))));
        assert!(
            values.0.iter().zip(logs.0).all(|(x, log)| (x.ln() - log).abs() <= 1e-6 * x.ln().abs()),
            "{power}"
        );
    }
}

#[test]
fn whitening_turns_a_gram_matrix_into_the_identity() {
    use tne_numeric::dense::{inner, whitening};
    for size in [1, 5, 37] {
        let rows = Rows::uniform(200, size, 1.0, Seed::new(0));
        let gram = inner(&rows, &rows);
        let white = whitening(&gram);
        let error = white.t().dot(&gram).dot(&white) - ndarray::Array2::<f64>::eye(size);
        assert!(error.iter().all(|error| error.abs() < 1e-5), "{size}");
    }
}
