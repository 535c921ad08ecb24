//! Specs become the right plans, or errors with a line.

use anyhow::Result;
use itertools::Itertools;
use proptest::prelude::*;
use tne_evaluation::stats::is_significant;
use tne_experiment::stages::in_order;
use tne_experiment::{Batch, Plan, Row, Scores, Spec, Store, Summary};
use tne_numeric::{Seed, unit};
use tne_pipeline::recipe::catalogue::{self, Owner};
use tne_pipeline::settings::{Choice, Field, Form, assignment};
use tne_pipeline::task::TaskKind;
use tne_pipeline::{Context, Task};
use toml::Value;

fn plan(text: &str, overrides: &[&str]) -> Result<Plan> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("s.toml"), text)?;
    let overrides = overrides.iter().map(|text| assignment(text).unwrap()).collect_vec();
    Ok(Plan::all(vec![Spec::read(&folder.path().join("s.toml"), &overrides)?])?.remove(0))
}

fn karate(methods: &str) -> String {
    format!("datasets = ['karate']\n[classify]\nrepeats = 4\n[[methods]]\n{methods}")
}

fn keys(plan: &Plan, kind: &str) -> Vec<String> {
    in_order(plan.goals(), &|_| false)
        .iter()
        .filter(|job| job.describe().starts_with(kind))
        .map(|job| job.key().into())
        .collect()
}

fn run(plan: Plan) -> Scores {
    let out = tempfile::tempdir().unwrap();
    let batch = Batch { plans: vec![(plan, out.path().into())] };
    batch.run(&Store::default(), &Context::default(), &|_, _| ()).unwrap()[0].scores().unwrap()
}

#[test]
fn sweeps_have_the_right_size() {
    for (methods, overrides, runs) in [
        ("method = ['deepwalk', 'node2vec']\np = [1, 2, 4]", &[][..], 4),
        ("method = 'node2vec'\np = [1, 2]\nq = [3, 4]\npaired = [['p', 'q']]", &[], 2),
        ("method = 'node2vec'\np = [1, 2]\nq = [3, 4]\nexclude = [{ p = 1, q = 4 }]", &[], 3),
        ("topics = ['none', 'lda']\nk = { from = 2, to = 9, step = 3 }", &[], 4),
        ("method = 'node2vec'\nq = { from = 0.1, to = 10, log = true }\nrandom = 7", &[], 7),
        ("p = { from = 1, to = 4, count = 7 }", &[], 7),
        ("method = ['deepwalk', 'mixture']\nreturn_chance = 0.7\nshared_chance = 0.1", &[], 2),
        ("method = ['default', 'netmf', 'spectral']\nwindow = 0\ntopics = ['lda', 'louvain']", &[], 6),
        ("method = 'deepwalk'\ndim = 8", &["dim=4,8,16", "seeds=1,2", "train_ratio=0.3,0.6"], 12),
    ] {
        assert_eq!(keys(&plan(&karate(methods), overrides).unwrap(), "score").len(), runs, "{methods}");
    }
}

#[test]
fn a_key_depends_on_what_matters_and_on_nothing_else() {
    let stages = |methods: &str| {
        ["node vectors", "topics:"].map(|kind| keys(&plan(&karate(methods), &[]).unwrap(), kind))
    };
    let base = stages("topics = 'lda'\nk = 2");
    assert_eq!(
        base,
        stages("# a comment\nk = 2\np = 9\nfusion = 'min'\ntopics = 'lda'\nmethod = 'deepwalk'")
    );
    let (more_k, other_dim) =
        (stages("topics = 'lda'\nk = [2, 3]"), stages("topics = 'lda'\nk = 2\ndim = 8"));
    assert!(
        more_k[0] == base[0] && more_k[1].len() == 2 && other_dim[0] != base[0] && other_dim[1] == base[1]
    );
}

/// Another valid value of a setting.
fn changed(field: &Field) -> Value {
    match &field.value {
        Value::Integer(whole) => (whole + 1).into(),
        Value::Float(0.0) => 0.25.into(),
        Value::Float(number) => (number * 0.75).into(),
        Value::Boolean(flag) => (!flag).into(),
        Value::Array(items) => items[1..].to_vec().into(),
        value => field
            .choices
            .iter()
            .find(|&&other| Some(other) != value.as_str())
            .map_or(2.into(), |&other| other.into()),
    }
}

#[test]
fn every_setting_changes_the_key_of_a_score() {
    let key = |spec: &str| keys(&plan(spec, &[]).unwrap(), "score").remove(0);
    let mut checked = 0;
    for (owner, fields) in catalogue::fields() {
        let context = match owner {
            Owner::Method("walk-file" | "file" | "command") => continue,
            Owner::Method(name) => format!("method = '{name}'"),
            Owner::TopicModel(name) => format!("topics = '{name}'"),
            Owner::Topics => "topics = 'lda'\ntopic_context = 'fresh'".into(),
            Owner::Finish => "method = 'rolx'\npropagate = 5\nrow_length = 5".into(),
        };
        for field in fields.iter().filter(|field| field.applies || *owner == Owner::Finish) {
            let others =
                context.lines().filter(|line| !line.starts_with(&format!("{} ", field.name))).join("\n");
            let with = |value: &Value| key(&karate(&format!("{others}\n{} = {value}", field.name)));
            assert_ne!(with(&field.value), with(&changed(field)), "{} of {owner:?}", field.name);
            checked += 1;
        }
    }
    for kind in [TaskKind::Classify, TaskKind::Links, TaskKind::Cluster] {
        for field in Form::fields(&mut Task::new(kind)) {
            let spec = format!(
                "datasets = ['karate']\n[[methods]]\ntopics = 'lda'\n[{}]\n{}",
                kind.name(),
                field.name
            );
            let with = |value: &Value| key(&format!("{spec} = {value}"));
            assert_ne!(with(&field.value), with(&changed(&field)), "{}", field.name);
            checked += 1;
        }
    }
    assert!(checked >= 100, "{checked}");
}

#[test]
fn a_key_follows_the_content_of_files_and_not_their_spelling() {
    let folder = tempfile::tempdir().unwrap();
    let key = |graph: &str, vectors: &str| {
        let [graph, vectors] = [("g", graph), ("e", vectors)].map(|(name, content)| {
            std::fs::write(folder.path().join(name), content).unwrap();
            folder.path().join(name)
        });
        let data = format!("datasets = [{{ graph = {graph:?}, labels = {graph:?} }}]");
        keys(
            &plan(&format!("{data}\n[classify]\n[[methods]]\nembedding = {vectors:?}"), &[]).unwrap(),
            "node vectors",
        )
    };
    let first = key("1 2\n2 3\n", "1,0\n2,1\n3,1\n");
    assert_eq!(first, key("3,2\r\n2,1\r\n", "1,0\n2,1\n3,1\n"));
    assert_ne!(first, key("1 2\n1 3\n", "1,0\n2,1\n3,1\n"));
    assert_ne!(first, key("1 2\n2 3\n", "1,0\n2,1\n3,2\n"));
}

#[test]
fn a_method_named_like_an_operator_is_no_heuristic() {
    let plan = plan(
        "datasets = ['karate']\n[links]\ntest_ratio = 0.2\n[[methods]]\nname = 'combined'\ndim = 4",
        &[],
    )
    .unwrap();
    let spec = plan.spec.clone();
    let summary = Summary::new(&run(plan), &spec);
    let own = summary.groups.iter().filter(|group| group.cell.text("method") == "combined").collect_vec();
    assert!(own.len() == 5 && own.iter().all(|group| !group.is_heuristic()));
}

#[test]
fn mistakes_are_reported_with_their_line_and_the_nearest_name() {
    for (text, expected) in [
        (karate("metod = 'deepwalk'"), "line 5: unknown setting `metod`; did you mean `method`?"),
        (karate("dim = 8\nmethod = 'node2vc'"), "line 6: unknown method `node2vc`; did you mean `node2vec`?"),
        (
            karate("topics = 'lda'\nfusion = 'mx'"),
            "line 6: `fusion`: unknown value `mx`; did you mean `max`?",
        ),
        (karate("method = 'deepwalk'\nq = -1"), "line 6: `q` must be from"),
        (
            karate("name = 'x'\nmethod = 'bfs'\n[[methods]]\nname = 'x'\nmethod = 'bfs'\nselect = ['walks']"),
            "own `name`",
        ),
        (
            karate("topics = 'lda'\nexclude = [{ topics = 'LDA' }]"),
            "line 6: unknown topic model `LDA`; did you mean `lda`?",
        ),
        (karate("[baseline]\nmethod = 'deepwak'"), "did you mean `deepwalk`?"),
        (karate("dim = [2, 3]\nselect = ['dim']").replace("repeats = 4", "validation = true"), "test part"),
        (karate("dim = 'big'"), "line 5: `dim`: expected a whole number"),
        (karate("embedding = 'absent.emb'"), "line 5: can't read"),
        (
            karate("dim = { from = 1, to = 4000, step = 1 }\nwindow = { from = 1, to = 1000, step = 1 }"),
            "4000000 combinations",
        ),
        (karate("[settings]\nepochs = 0"), "line 6: `epochs` must be from 1"),
        (
            karate("[[plots]]\nx = 'train_ration'"),
            "line 5: unknown column `train_ration`; did you mean `train_ratio`?",
        ),
        ("dataset = ['karate']".into(), "line 1: unknown key `dataset`; did you mean `datasets`?"),
        (
            "datasets = [\n'karate',\n'citseer']\n[links]".into(),
            "line 3: there is no file or data set `citseer`; did you mean `citeseer`?",
        ),
        (
            "datasets = ['karate']\n[classify]\ntrain_ratio = 1.5".into(),
            "line 3: `train_ratio` must be above 0 and below 1",
        ),
    ] {
        let error = format!("{:#}", plan(&text, &[]).err().unwrap());
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn selection_reports_the_test_score_of_the_validation_winner() {
    let methods = "method = 'spectral'\ndim = [1, 8, 30]";
    let [test, validation] =
        ["validation=false", "validation=true"].map(|set| run(plan(&karate(methods), &[set]).unwrap()).0);
    let selected = run(plan(&karate(&format!("{methods}\nselect = ['dim']")), &[]).unwrap()).0;
    assert_eq!(selected.len(), 8);
    for (index, row) in selected.iter().enumerate() {
        let winner = (0..3)
            .map(|dim| dim * 8 + index)
            .min_by(|&a, &b| validation[b].value.total_cmp(&validation[a].value))
            .unwrap();
        assert_eq!(
            (row.value, row.selected.clone()),
            (test[winner].value, Some(format!("dim={}", test[winner].cell.text("dim"))))
        );
    }
}

/// Walks of 10 and of 11 nodes are, for the test's purpose, one method with other random draws.
#[test]
fn equal_methods_are_rarely_called_different() {
    let text = karate("method = 'deepwalk'\ndim = 8\nwalks = 20\nsubsample = 0\nlength = [10, 11]");
    let seeds = format!("seeds={}", (0..300).join(","));
    let plan = plan(&text, &[&seeds]).unwrap();
    let spec = plan.spec.clone();
    let scores = run(plan);
    let differs = |trial: u32| {
        let summary = Summary::new(
            &Scores(scores.0.iter().filter(|row| row.seed / 3 == trial).cloned().collect()),
            &spec,
        );
        let group = summary.groups.last().unwrap();
        is_significant(summary.differences(&[group])[0].unwrap().corrected_p)
    };
    assert!((0..100).filter(|&trial| differs(trial)).count() <= 10);
}

/// Sixty methods whose scores differ by chance alone. Uncorrected, most such tables would have a star.
#[test]
fn a_large_table_of_equal_methods_rarely_has_any_star() {
    const TABLES: usize = 400;
    let findings = |table: usize| {
        let mut stream = Seed::new(0).stream(table);
        let row = |(method, seed): (u32, u32)| Row {
            cell: toml::toml! { method = (format!("m{method}")) }.into(),
            seed,
            repeat: 0,
            value: (0..6).map(|_| f64::from(unit(&mut stream))).sum(),
            selected: None,
        };
        let summary =
            Summary::new(&Scores((0..60).cartesian_product(0..5).map(row).collect()), &Spec::default());
        let differences = summary.differences(&summary.groups.iter().collect_vec()).into_iter().flatten();
        let found = differences.map(|own| [is_significant(own.estimate.p), is_significant(own.corrected_p)]);
        found.fold([false; 2], |any, own| [any[0] | own[0], any[1] | own[1]])
    };
    let all = (0..TABLES).map(findings).collect_vec();
    let [plain, corrected] = [0, 1].map(|kind| all.iter().filter(|own| own[kind]).count());
    // At a rate of 5%, 400 tables give more than 30 about once in a hundred.
    assert!(plain > TABLES / 2 && corrected <= 30, "{plain} {corrected}");
}

const BLOCKS: [&str; 5] = [
    "topics = ['none', 'lda']\nk = 2\nselect = ['topics']",
    "topics = 'lda'\nk = [3, 4]",
    "method = ['spectral', 'node2vec']\np = [1, 2]",
    "topics = ['none', 'lda', 'louvain']\nk = [2, 3]\nfusion = ['max', 'min']\nselect = ['topics', 'k']",
    "method = 'deepwalk'\nwindow = [2, 3]\nselect = ['window']",
];

/// The scores and choices of the block `own`, beside the `others`.
fn scores_of(own: usize, others: &[usize]) -> Vec<(f64, Option<String>)> {
    let blocks =
        others.iter().chain([&own]).unique().map(|&block| format!("name = 'b{block}'\n{}", BLOCKS[block]));
    let spec = karate(&blocks.collect_vec().join("\n[[methods]]\n"));
    let rows = run(plan(&spec, &["dim=4", "walks=5"]).unwrap()).0.into_iter();
    rows.filter(|row| row.cell.text("method").starts_with(&format!("b{own}")))
        .map(|row| (row.value, row.selected))
        .collect()
}

#[test]
fn all_candidates_of_a_selection_compete_in_one_cell() {
    assert_eq!(scores_of(0, &[1]).len(), 8);
    // Only `fusion` is swept and not selected.
    assert_eq!(scores_of(3, &[]).len(), 2 * 8);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_blocks_of_a_spec_are_independent(own in 0..BLOCKS.len(), others in prop::collection::vec(0..BLOCKS.len(), 1..4)) {
        prop_assert_eq!(scores_of(own, &others), scores_of(own, &[]));
    }
}
