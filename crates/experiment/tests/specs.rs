//! Specs become the right plans, or errors with a line.

use anyhow::Result;
use itertools::Itertools;
use tne_experiment::schedule::{self, Limits};
use tne_experiment::{Folder, Plan, Scores, Spec, Summary};
use tne_pipeline::Store;
use tne_pipeline::settings::assignment;
use tne_pipeline::stages::in_order;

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

fn run(plan: &Plan) -> Scores {
    let (store, out) = (Store::in_memory(), tempfile::tempdir().unwrap());
    let outcomes = schedule::run(
        &in_order(plan.goals(), &|_| false),
        &store,
        Limits { threads: 2, memory: u64::MAX },
        &|_, _| (),
    );
    let (mut folder, _) = Folder::create(out.path(), plan).unwrap();
    let scores = tne_experiment::save(plan, &store, &outcomes, &mut folder).unwrap();
    assert_eq!(folder.scores().unwrap(), scores);
    scores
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
        (karate("dim = 'big'"), "line 5: `dim`: invalid type"),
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
        ["validation=false", "validation=true"].map(|set| run(&plan(&karate(methods), &[set]).unwrap()).0);
    let selected = run(&plan(&karate(&format!("{methods}\nselect = ['dim']")), &[]).unwrap()).0;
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
    let scores = run(&plan);
    let differs = |trial: u32| {
        let summary = Summary::new(
            &Scores(scores.0.iter().filter(|row| row.seed / 3 == trial).cloned().collect()),
            &plan.spec,
        );
        let group = summary.groups.last().unwrap();
        group.minus(summary.baseline_of(group).unwrap()).unwrap().differs_from_zero()
    };
    assert!((0..100).filter(|&trial| differs(trial)).count() <= 10);
}
