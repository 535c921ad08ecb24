use std::process::Stdio;
use std::time::Duration;

use itertools::Itertools;

use crate::Place;

const SPEC: &str = "datasets = [{ graph = 'g.csv', labels = 'labels.csv' }]
seeds = [0, 1]
[classify]
repeats = 3
[links]
operator = 'l2'
[[methods]]
topics = ['none', 'lda']
dim = 8
walks = 10
k = 4
";

fn with_spec() -> Place {
    let place = Place::new().with_planted_graph();
    place.write("s.toml", SPEC);
    place
}

#[test]
fn threads_the_cache_and_damage_to_it_change_no_byte() {
    let place = with_spec();
    let scores = |arguments: &str| {
        (place.ok(&format!("run {arguments} --out out")), place.bytes("out/scores.parquet"))
    };
    let (_, first) = scores("s.toml --threads 1");
    assert!(scores("s.toml").0.contains("\n0 stages to compute"));
    for (index, entry) in place.path("cache/stages").read_dir().unwrap().enumerate() {
        let (path, mut bytes) =
            entry.map(|entry| (entry.path(), std::fs::read(entry.path()).unwrap())).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(path, &bytes[..if index % 2 == 0 { bytes.len() } else { 10 }]).unwrap();
    }
    assert!(scores("s.toml").1 == first);
    for arguments in ["s.toml --threads 2", "s.toml --threads 7", "out/spec.toml"] {
        place.forget();
        assert!(scores(arguments).1 == first, "{arguments}");
    }
    place.forget();
    assert!(
        place
            .command("run s.toml --out tight")
            .env("TNE_CACHE_LIMIT", "20kB")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(place.bytes("tight/scores.parquet") == first && !place.path("out/earlier").exists());
}

#[test]
fn killed_runs_and_runs_side_by_side_end_with_the_same_bytes() {
    let place = with_spec();
    place.ok("run s.toml --out whole");
    place.forget();
    let start = |out: &str| {
        place
            .command(&format!("run s.toml --out {out}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for kill in 0..20 {
        let mut run = start("killed");
        std::thread::sleep(Duration::from_millis(10 + kill * 37 % 90));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    assert!([start("killed"), start("beside")].iter_mut().all(|run| run.wait().unwrap().success()));
    assert!(
        ["whole", "killed", "beside"]
            .map(|out| place.bytes(&format!("{out}/scores.parquet")))
            .iter()
            .all_equal()
    );
}

#[test]
fn results_and_other_files_are_never_lost() {
    let place = with_spec();
    place.ok("run s.toml --out out");
    let first = place.bytes("out/scores.parquet");
    place.write("other.toml", SPEC);
    assert!(place.exits(2, "run other.toml --out out").contains("results of the spec `s`"));

    place.write("g.csv", place.text("g.csv") + "0,399\n");
    assert!(place.ok("run s.toml --dry-run").contains(": 0 cached"));
    assert!(place.ok("run s.toml --out out --quiet").contains("earlier results"));
    assert!(
        place.bytes("out/earlier/1/scores.parquet") == first && place.bytes("out/scores.parquet") != first
    );

    place.write("report.html", "mine");
    assert!(place.exits(2, "run s.toml --out .").contains("didn't write it"));
    assert_eq!(place.text("report.html"), "mine");
}

#[test]
fn check_fails_on_a_drop_or_a_missing_cell() {
    let place = with_spec();
    let expecting = |topics: &str, value: f64| {
        place.write("s.toml", format!("{SPEC}[expected]\ntolerance = 0.01\ncolumns = ['topics', 'metric', 'value']\nrows = [['{topics}', 'auc', {value}]]"));
        place.ok("run s.toml");
    };
    expecting("lda", 0.1);
    assert!(place.ok("check results/s").contains("rise"));
    expecting("lda", 0.999);
    assert!(place.exits(1, "check results/s").contains("DROP"));
    expecting("hmm", 0.1);
    assert!(place.exits(1, "check results/s").contains("missing"));

    place.ok("run s.toml --out same");
    place.ok("check same --against results/s --exact");
    place.ok("run s.toml --out worse --set dim=1");
    assert!(place.exits(1, "check worse --against results/s --tolerance 0.05").contains("DROP"));
}

#[test]
#[cfg(unix)]
fn other_programs_are_scored_on_the_same_splits_and_one_failure_loses_nothing() {
    let place = with_spec();
    let own = format!(
        "command = '{} embed {{graph}} -o {{output}} --seed {{seed}} --method deepwalk --dim 8 --walks 10'",
        env!("CARGO_BIN_EXE_tne")
    );
    place.write("s.toml", format!("{SPEC}[[methods]]\nname = 'twin'\n{own}\n[[methods]]\nname = 'broken'\ncommand = 'false {{output}}'"));
    assert!(place.exits(1, "run s.toml").contains("`false` ended with"));
    let summary = place.text("results/s/summary.csv");
    let rows = |method: &str| {
        summary
            .lines()
            .filter_map(|line| line.strip_prefix(&format!("g,{method},none,")))
            .map(|row| row.split(',').take(8).join(","))
            .collect_vec()
    };
    assert!(
        rows("twin").len() == 3 && rows("twin") == rows("deepwalk") && rows("broken").is_empty(),
        "{summary}"
    );
    place.exits(1, "check results/s --against results/s");
}

#[test]
fn a_ready_made_file_predicts_links_only_for_its_own_split() {
    let place = with_spec();
    let checksum = place.ok("split g.csv -o split --quiet");
    place.ok("embed split/train.edgelist -o e.npz --method deepwalk --dim 8");
    let spec = |split: &str| {
        place.write(
            "s.toml",
            format!("datasets = ['g.csv']\n[links]\n[[methods]]\nembedding = 'e.npz'\nsplit = '{split}'"),
        )
    };
    spec("");
    assert!(place.exits(2, "run s.toml").contains("may have seen the test edges"));
    spec(checksum.trim());
    place.exits(2, "run s.toml --seed 1");
    let auc = place.number("eval links g.csv --method deepwalk --dim 8", "/auc/hadamard");
    assert!(place.ok("run s.toml").contains(&format!("{auc:.4}")));
}

#[test]
fn the_report_is_remade_from_the_folder_alone_and_keeps_text_as_text() {
    let place = with_spec();
    place.write(
        "s.toml",
        format!("title = '<i>T</i>'\nkeep_embeddings = true\ndraw = true\n{SPEC}name = '=<b>&_'\n[[methods]]\nmethod = 'rolx'"),
    );
    place.ok("run s.toml --out out --seed 0");
    place.ok("embed g.csv -o e.parquet --method deepwalk --dim 8 --walks 10");
    assert!(place.bytes("e.parquet") == place.bytes("out/embeddings/g-b-_-seed-0.parquet"));
    let page = place.text("out/report.html");
    ["g.csv", "s.toml", "out/report.html"]
        .into_iter()
        .for_each(|name| std::fs::remove_file(place.path(name)).unwrap());
    place.forget();
    place.ok("report out");
    assert!(
        page == place.text("out/report.html") && page.contains("=&lt;b&gt;&amp;_") && !page.contains("<i>")
    );
    assert!(
        place.text("out/summary.csv").contains(",'=<b>")
            && place.text("out/tables/s-micro-f1.tex").contains("=$<$b$>$\\&\\_")
    );
}
