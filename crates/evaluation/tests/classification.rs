//! The classifier, the metrics and the statistics.

use linfa::traits::Predict;
use ndarray::{Array2, Axis, array};
use tne_evaluation::classify::{Classify, Protocol, f1};
use tne_evaluation::cluster::{Agreement, Cluster};
use tne_evaluation::logistic::{OneVsRest, Solver};
use tne_evaluation::stats::Estimate;
use tne_numeric::{Rows, Seed, unit};

#[test]
fn the_joint_solver_agrees_with_linfa_on_rare_common_and_constant_labels() {
    for (rows, dim, scale) in [(300, 21, 1.0), (40, 70, 3.0), (500, 5, 0.05)] {
        let (x, mut stream) =
            (Rows::uniform(rows, dim, scale, Seed::new(1)).into_array() + 0.3, Seed::new(2).stream(0));
        let y = Array2::from_shape_fn((rows, 5), |(i, label)| {
            (x[(i, label)] - 0.3) / scale + unit(&mut stream) > [1.2, 0.5, -0.2, 9.0, -9.0][label]
        });
        let [joint, linfa] = [Solver::Joint, Solver::Linfa].map(|solver| {
            let odds: Array2<f32> =
                OneVsRest { c: 2.0.into(), solver }.train(x.view(), y.view()).unwrap().predict(&x);
            odds.mapv(|odds| 1.0 / (1.0 + (-odds).exp()))
        });
        assert!((&joint - &linfa).iter().all(|error| error.abs() < 0.02), "{rows} by {dim}");
        // With a free intercept, the mean probability is the label's frequency.
        let shares = y.mapv(f32::from).mean_axis(Axis(0)).unwrap();
        assert!((joint.mean_axis(Axis(0)).unwrap() - shares).iter().all(|error| error.abs() < 0.003));
    }
}

#[test]
fn f1_and_the_protocols_match_a_worked_example() {
    let odds = array![-1.0, 2.0, -3.0, -1.0];
    assert_eq!(
        (Protocol::TopK.decide(odds.view(), 2), Protocol::Threshold.decide(odds.view(), 2)),
        (vec![1, 0], vec![1])
    );
    let scores = f1([(vec![0], &[0][..]), (vec![0, 1], &[1, 2]), (vec![2], &[0])].into_iter(), 4);
    assert_eq!((scores.micro, scores.macro_average), (0.5, (0.5 + 1.0) / 4.0));
}

#[test]
fn validation_stays_inside_each_repeats_training_nodes() {
    let task = Classify { train_ratio: 0.29, ..Classify::default() };
    for repeat in 0..5 {
        let (train, test) = task.split(100, Seed::new(0), repeat).unwrap();
        let (inner, held_back) =
            Classify { validation: true, ..task.clone() }.split(100, Seed::new(0), repeat).unwrap();
        assert_eq!((train.len(), test.len()), (29, 71));
        assert!(!train.iter().any(|node| test.contains(node)));
        assert_eq!([inner, held_back].concat(), train);
    }
}

#[test]
fn agreement_matches_scikit_learn() {
    let agreement = Agreement::of(&[(0, 0), (0, 0), (0, 1), (1, 1), (1, 1), (1, 2), (2, 2), (2, 2)]);
    assert!(
        (agreement.nmi - 0.558873).abs() < 1e-6 && (agreement.ari - 0.238095).abs() < 1e-6,
        "{agreement:?}"
    );
}

#[test]
fn k_means_separates_distant_groups() {
    let mut points = Rows::uniform(90, 2, 1.0, Seed::new(0)).into_array();
    points.indexed_iter_mut().for_each(|((row, _), x)| *x += 10.0 * (row % 3) as f32);
    let partition = Cluster::default().partition(points.view(), 3, Seed::new(0)).unwrap();
    assert_eq!(Agreement::of(&partition.into_iter().zip((0..3).cycle()).collect::<Vec<_>>()).ari, 1.0);
}

#[test]
fn intervals_are_students() {
    let estimate = Estimate::of([1.0, 2.0, 3.0]).unwrap();
    assert!(estimate.mean == 2.0 && (estimate.margin.unwrap() - 4.302_653 / 3f64.sqrt()).abs() < 1e-4);
    assert_eq!(Estimate::of([1.0]).unwrap().margin, None);
}
