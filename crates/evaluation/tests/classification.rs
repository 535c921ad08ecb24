//! The classifier, the metrics and the statistics.

use linfa::traits::Predict;
use ndarray::{Array2, Axis, array};
use tne_evaluation::classify::{Classify, NodeSplit, Parts, Predictions, Protocol};
use tne_evaluation::cluster::{Agreement, Cluster};
use tne_evaluation::logistic::{OneVsRest, Solver};
use tne_evaluation::stats::{Estimate, holm, ranks};
use tne_graph::{JoinedLabels, Labels, Names};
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
    let odds = array![[3.0, -1.0, -2.0, -9.0], [2.0, 1.0, -3.0, -9.0], [-1.0, -2.0, 1.0, -9.0]];
    let truths = [&[0][..], &[1, 2], &[0]];
    let scores = Predictions::new(odds.view(), &truths, Protocol::TopK);
    assert_eq!((scores.micro_f1(), scores.macro_f1()), (0.5, (0.5 + 1.0) / 4.0));
    assert_eq!((scores.accuracy(), scores.roc_auc()), (1.0 / 3.0, (0.5 + 1.0 + 0.0) / 3.0));
}

/// A hundred nodes, of which the first ten are a class of their own.
fn two_classes() -> JoinedLabels {
    let labels: Labels =
        (0..100).map(|node| (node.to_string(), if node < 10 { "rare" } else { "usual" })).collect();
    labels.join(&Names::numbered(100)).unwrap()
}

#[test]
fn random_splits_score_as_the_same_splits_do_when_given() {
    let labels: Labels = (0..900).map(|node| (node.to_string(), (node % 3).to_string())).collect();
    let (labels, seed) = (labels.join(&Names::numbered(900)).unwrap(), Seed::new(0));
    let mut x = Rows::uniform(900, 120, 1.0, seed).into_array();
    for ((node, column), x) in x.indexed_iter_mut() {
        *x = (*x + f32::from(node % 3 == column)) * if column < 10 { 1.0 } else { 0.05 };
    }
    for (c, train_ratio) in [(1.0, 0.5), (1.0, 0.03), (100.0, 0.03), (1e3, 0.03)] {
        let classifier = OneVsRest { c: c.into(), ..OneVsRest::default() };
        let task = Classify { train_ratio, repeats: 4, classifier, ..Classify::default() };
        let given = |repeat: usize| {
            let Parts { train, scored } = task.split(&labels, seed, repeat).unwrap();
            let [train, test] = [train, scored].map(|part| part.iter().map(|&i| labels.nodes[i]).collect());
            NodeSplit { train, test, validation: Vec::new() }
        };
        let apart = task.clone().on_splits((0..4).map(given).collect());
        let [shared, apart] = [task, apart].map(|task| task.measures(x.view(), &labels, seed).unwrap());
        assert!(shared.iter().zip(apart).all(|(a, b)| (a.value - b.value).abs() < 0.005), "c = {c}");
    }
}

#[test]
fn validation_stays_inside_each_repeats_training_nodes() {
    let (labels, task) = (two_classes(), Classify { train_ratio: 0.29, ..Classify::default() });
    for repeat in 0..5 {
        let Parts { train, scored } = task.split(&labels, Seed::new(0), repeat).unwrap();
        let inner =
            Classify { validation: true, ..task.clone() }.split(&labels, Seed::new(0), repeat).unwrap();
        assert_eq!((train.len(), scored.len()), (29, 71));
        assert!(!train.iter().any(|node| scored.contains(node)));
        assert_eq!([inner.train, inner.scored].concat(), train);
    }
}

#[test]
fn each_class_gives_the_same_number_of_training_nodes() {
    let split = |count: usize| {
        Classify { train_per_class: count.into(), ..Classify::default() }.split(
            &two_classes(),
            Seed::new(0),
            0,
        )
    };
    let Parts { train, scored } = split(7).unwrap();
    assert_eq!((train.iter().filter(|&&node| node < 10).count(), train.len(), scored.len()), (7, 14, 86));
    let validating = Classify { train_per_class: 2.into(), validation: true, ..Classify::default() };
    for repeat in 0..20 {
        let Parts { train, scored } = validating.split(&two_classes(), Seed::new(0), repeat).unwrap();
        assert!([train, scored].iter().all(|part| part.len() == 2 && (part[0] < 10) != (part[1] < 10)));
    }
    assert!(split(10).unwrap_err().to_string().contains("\"rare\" has 10 nodes"));
}

#[test]
fn a_given_split_validates_on_its_own_nodes_and_never_on_its_test_nodes() {
    let validating = |validation: Vec<u32>| {
        let given = NodeSplit { train: (5..35).collect(), validation, test: (50..100).collect() };
        let task = Classify { validation: true, ..Classify::default() }.on_splits([given].into());
        task.split(&two_classes(), Seed::new(0), 0).unwrap()
    };
    assert_eq!(validating(vec![1, 40]), Parts { train: (5..35).collect(), scored: vec![1, 40] });
    let Parts { train, scored } = validating(Vec::new());
    assert!(scored.len() == 10 && train.iter().chain(&scored).all(|node| (5..35).contains(node)));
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

/// In so many dimensions, a start seldom gives each group a centre.
#[test]
fn k_means_mends_a_poor_start() {
    let centres = Rows::uniform(40, 100, 1.0, Seed::new(0)).into_array();
    let mut points = Rows::uniform(2000, 100, 1.0, Seed::new(1)).into_array();
    points.indexed_iter_mut().for_each(|((row, column), x)| *x += centres[(row % 40, column)]);
    let once = Cluster { restarts: 1, ..Cluster::default() };
    let partition = once.partition(points.view(), 40, Seed::new(0)).unwrap();
    assert_eq!(Agreement::of(&partition.into_iter().zip((0..40).cycle()).collect::<Vec<_>>()).ari, 1.0);
}

#[test]
fn intervals_are_students() {
    let estimate = Estimate::of([1.0, 2.0, 3.0]).unwrap();
    assert!(estimate.mean == 2.0 && (estimate.margin.unwrap() - 4.302_653 / 3f64.sqrt()).abs() < 1e-4);
    assert_eq!(Estimate::of([1.0]).unwrap().margin, None);
}

#[test]
fn tests_and_ranks_match_closed_forms() {
    // With two degrees of freedom, the two-sided p-value of t is 1 - t / sqrt(2 + t^2).
    let p_of = |t: f64| 1.0 - t / (2.0 + t * t).sqrt();
    assert!((Estimate::of([1.0, 2.0, 3.0]).unwrap().p.unwrap() - p_of(12f64.sqrt())).abs() < 1e-9);
    let unpaired = Estimate::of_difference(&[4.0, 6.0], &[0.0, 2.0]);
    assert!(unpaired.mean == 4.0 && (unpaired.p.unwrap() - p_of(8f64.sqrt())).abs() < 1e-9);
    assert_eq!([Estimate::of([1.0]).unwrap().p, Estimate::of([0.1; 3]).unwrap().p], [None, None]);
    assert_eq!(
        holm([Some(0.25), None, Some(0.0625), Some(0.078125), Some(0.75)]),
        [Some(0.5), None, Some(0.25), Some(0.25), Some(0.75)]
    );
    assert_eq!(ranks(&[0.2, 0.9, 0.2, 0.5]), [3.5, 1.0, 3.5, 2.0]);
}
