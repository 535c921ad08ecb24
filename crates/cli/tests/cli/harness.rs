//! What a paper needs: given splits, times, tables, and comparisons of runs.

use itertools::Itertools;

use crate::Place;

const DATA: &str = "datasets = [{ graph = 'g.csv', labels = 'labels.csv' }]\n";
const TWO_METHODS: &str = "[classify]\nrepeats = 4\n[[methods]]\nmethod = ['spectral', 'rolx']\ndim = 4\n";

/// A split in which every fourth node from `first` trains.
fn split(first: usize) -> impl Iterator<Item = (usize, &'static str)> {
    (0..400).map(move |node| (node, if node % 4 == first { "train" } else { "test" }))
}

fn manifest(place: &Place, folder: &str) -> serde_json::Value {
    serde_json::from_str(&place.text(&format!("{folder}/manifest.json"))).unwrap()
}

#[test]
fn given_splits_are_repeats_in_any_layout_and_in_a_spec() {
    let place = Place::new().with_planted_graph();
    place.ok("embed g.csv -o e.parquet --method rolx");
    let rows =
        |first: usize, more: &str| split(first).map(|(node, part)| format!("{node},{part}{more}\n")).join("");
    place.write("a.csv", format!("node,part\n{}", rows(0, "")));
    place.write("b.csv", rows(1, "").replace("train", "Training").replace(',', "\t"));
    place.write("long.csv", format!("node,part,repeat\n{}{}", rows(0, ",0"), rows(1, ",1")));
    let wide = split(0).zip(split(1)).map(|((node, a), (_, b))| format!("{a},{node},{b}\n")).join("");
    place.write("wide.csv", format!("first,id,second\n{wide}"));
    let command = "eval classify e.parquet --labels labels.csv";
    let accuracy = |files: &str| place.number(&format!("{command} --split {files}"), "/accuracy");
    let mean = (accuracy("a.csv") + accuracy("b.csv")) / 2.0;
    assert_ne!(accuracy("a.csv"), mean);
    assert_eq!(["a.csv --split b.csv", "long.csv", "wide.csv"].map(accuracy), [mean; 3]);

    let data = DATA.replace(" }", ", split = ['a.csv', 'b.csv'] }");
    place.write(
        "s.toml",
        data + "[classify]\nmetrics = ['accuracy']\ntrain_ratio = [0.1, 0.5]\n[[methods]]\nmethod = 'rolx'",
    );
    assert!(place.ok("run s.toml").contains("has its own split, so `train_ratio`"));
    let summary = place.text("results/s/summary.csv");
    assert!(summary.lines().count() == 2 && summary.contains(&format!("{mean:.6}")), "{summary}");
    assert!(place.text("results/s/tables/s.tex").contains("a given part"));

    for (row, problem) in
        [("0,test", "in both the training and the test"), ("0,tset", "unknown part"), ("x,test", "no node")]
    {
        place.write("bad.csv", format!("{}{row}\n", place.text("a.csv")));
        let message = place.exits(2, &format!("{command} --split bad.csv"));
        assert!(message.contains("bad.csv, line 402") && message.contains(problem), "{message}");
    }
}

#[test]
#[cfg(unix)]
fn a_cached_stage_keeps_what_it_took_and_a_program_goes_by_its_name() {
    let place = Place::new().with_planted_graph();
    let own = format!("{} embed {{graph}} -o {{output}} --method deepwalk", env!("CARGO_BIN_EXE_tne"));
    place.write(
        "s.toml",
        format!("{DATA}{TWO_METHODS}[[methods]]\nname = 'mine'\ninputs = []\ncommand = '{own}'"),
    );
    assert!(place.ok("run s.toml --dry-run").contains("node vectors: mine on g"));
    place.ok("run s.toml --out first");
    place.ok("run s.toml --out second");
    let timings = &manifest(&place, "first")["timings"];
    assert_eq!(timings, &manifest(&place, "second")["timings"]);
    assert_eq!(timings[2]["run"]["method"], "mine");
    // A table of 400 nodes, and a whole process.
    assert!(timings[0]["peak_bytes"].as_u64().unwrap() > 400 * 4 * 16);
    assert!(timings[2]["peak_bytes"].as_u64().unwrap() > 3_000_000);
    assert_eq!(place.text("second/tables/times.csv").lines().count(), 4);
    assert!(place.bytes("second/plots/s-micro-f1-against-run-time.pdf").starts_with(b"%PDF"));
}

#[test]
fn a_timed_run_repeats_what_had_only_a_share_of_the_threads() {
    let place = Place::new().with_planted_graph();
    place.write("s.toml", format!("{DATA}{TWO_METHODS}"));
    place.ok("run s.toml --out shared --threads 2");
    assert_eq!(manifest(&place, "shared")["timings"][0]["threads"], 1);
    place.ok("run s.toml --out timed --threads 2 --set timed=true");
    assert_eq!(manifest(&place, "timed")["timings"][0]["threads"], 2);
    assert!(
        place.ok("run s.toml --out again --threads 2 --set timed=true").contains("\n0 stages to compute")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_programs_peak_memory_counts_after_it_is_freed() {
    let place = Place::new().with_planted_graph();
    place.write(
        "own.sh",
        "block=$(head -c 20000000 /dev/zero | tr '\\0' x); block=; sleep 0.5; seq -f %g,0.5 0 399 > $1",
    );
    place.write(
        "s.toml",
        format!("{DATA}[classify]\nrepeats = 1\n[[methods]]\ncommand = 'sh own.sh {{output}}'"),
    );
    place.ok("run s.toml --out out");
    assert!(manifest(&place, "out")["timings"][0]["peak_bytes"].as_u64().unwrap() > 20_000_000);
}

#[test]
fn a_table_explains_what_it_cannot_test_and_sets_greek_as_mathematics() {
    let place = Place::new().with_planted_graph();
    place.write("a.csv", split(0).map(|(node, part)| format!("{node},{part}\n")).join(""));
    place.ok("embed g.csv -o good.csv --dim 8");
    place.ok("embed g.csv -o poor.csv --method rolx");
    let methods = [("α≤1", "good"), ("Ω", "poor")]
        .map(|(name, file)| format!("[[methods]]\nname = '{name}'\nembedding = '{file}.csv'\n"));
    let data = DATA.replace(" }", ", split = 'a.csv' }");
    place.write("s.toml", format!("seeds = [0, 1]\n{data}[classify]\n{}", methods.concat()));
    place.ok("run s.toml --out out");
    let table = place.text("out/tables/s-micro-f1.tex");
    assert!(
        table.is_ascii() && table.contains("$\\alpha$$\\leq$1") && table.contains("$\\Omega$"),
        "{table}"
    );
    assert!(table.contains("the same for every seed can't be tested"), "{table}");
}

#[test]
fn a_long_table_goes_on_over_pages_and_keeps_columns_under_their_heading() {
    let place = Place::new().with_planted_graph();
    let methods = "[[methods]]\nmethod = ['spectral', 'netmf']\ndim = { from = 1, to = 40, step = 1 }";
    let table = "[[tables]]\ntitle = 'Long'\ncolumns = ['metric', 'method']";
    place.write("s.toml", format!("{DATA}[classify]\nrepeats = 1\nc = 1\n{methods}\n{table}"));
    place.ok("run s.toml --out out");
    let table = place.text("out/tables/s.tex");
    let counts =
        ["\\begin{table}", "\\label", "Long, continued", "\ndim = ", "\\multicolumn{2}{c}{micro-F1}"];
    assert_eq!(counts.map(|part| table.matches(part).count()), [2, 1, 1, 40, 2], "{table}");
}

#[test]
fn a_table_has_the_best_in_bold_stars_ranks_choices_and_its_protocol() {
    let place = Place::new().with_planted_graph();
    let data = "datasets = [{ graph = 'g.csv', labels = 'labels.csv' }, { generate = { nodes = 300, mixing = 0.1, communities = 3 } }]";
    let rest = "[links]\noperator = 'hadamard'\n[classify]\nrepeats = 4\n[[methods]]\nmethod = 'rolx'\n\
                [[methods]]\nname = 'tuned'\nmethod = 'spectral'\ndim = [1, 4]\nselect = ['dim']";
    place.write("s.toml", format!("seeds = [0, 1, 2]\n{data}\n{rest}"));
    place.ok("run s.toml --out out");
    let table = place.text("out/tables/s-all-tasks.tex");
    let row = |name: &str| table.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(row("tuned").starts_with("tuned & \\textbf{") && row("tuned").contains("}$^{*}$"), "{table}");
    assert!(row("(chosen)").contains("dim=4") && !row("RolX").contains("}$^{*}$"), "{table}");
    for part in ["\\toprule", "\\cmidrule", "\\label{tab:s-all-tasks}", "50\\% of the labelled", "Holm"] {
        assert!(table.contains(part), "{part}\n{table}");
    }
    // A heuristic can't classify, so it has no rank, and every column counts for the others.
    let overview = place.text("out/tables/s-all-tasks.md");
    assert!(
        overview.lines().any(|line| line.starts_with("| degree product") && line.ends_with("|  |")),
        "{overview}"
    );
    let ranked = place.text("out/tables/s-micro-f1.md");
    // The second data set is so easy that both methods share its first rank.
    assert!(ranked.contains("| 1.75 |\n") && ranked.contains("| **1.25** |\n"), "{ranked}");
    assert!(place.ok("run s.toml --out one --seed 0").contains("no test is possible"));
}

#[test]
fn a_comparison_says_what_differs_and_tells_noise_from_a_drop() {
    let place = Place::new().with_planted_graph();
    place.write("s.toml", format!("seeds = [0, 1, 2]\n{DATA}{TWO_METHODS}"));
    place.ok("run s.toml --out old");
    place.ok("run s.toml --out reseeded --set seeds=3,4,5");
    let said = place.ok("check reseeded --against old");
    assert!(
        said.starts_with("differs: seeds") && said.contains("within noise") && !said.contains("DROP"),
        "{said}"
    );

    place.ok("run s.toml --out worse --set seeds=3,4,5 --set dim=1");
    let said = place.exits(1, "check worse --against old");
    assert!(said.starts_with("differs: settings: dim was 4 and is 1") && said.contains(" ± "), "{said}");
    let markdown = place.exits(1, "check worse --against old --markdown");
    assert!(markdown.starts_with("### tne check: ") && markdown.contains("| DROP | dataset=g"), "{markdown}");

    place.ok("run s.toml --out swept --set dim=2,4");
    let said = place.exits(1, "check old --against swept");
    assert!(said.contains("4 of 8 cells fail") && !said.contains("dim=4"), "{said}");

    place.ok("run s.toml --out zero --seed 0");
    place.ok("check zero --against old --exact");
    place.ok("run s.toml --out nine --seed 9");
    assert!(place.exits(2, "check nine --against zero").contains("no test is possible"));
}

#[test]
fn a_check_notices_new_expected_values_and_counts_cells() {
    let place = Place::new().with_planted_graph();
    let expect = |value: f64| {
        let expected = format!("[expected]\ncolumns = ['metric', 'value']\nrows = [['micro_f1', {value:?}]]");
        place.write("s.toml", format!("{DATA}{TWO_METHODS}{expected}"));
    };
    expect(0.0);
    place.ok("run s.toml");
    assert!(!place.ok("check results/s").contains("have changed"));
    expect(2.0);
    assert!(place.ok("check results/s").contains("s.toml have changed since this run"));
    place.ok("run s.toml");
    assert!(place.exits(1, "check results/s").contains("2 of 2 cells fail"));
}

#[test]
fn kept_embeddings_say_which_run_they_are_in_any_script() {
    let place = Place::new().with_planted_graph();
    let methods =
        ["方法", "हिन्दी"].map(|name| format!("[[methods]]\nname = '{name}'\nmethod = 'rolx'\n")).concat();
    place.write("s.toml", format!("keep_embeddings = true\n{DATA}[classify]\nrepeats = 2\n{methods}"));
    assert!(place.ok("run s.toml --out out").contains("a PNG can't show or shape letters such as 方法"));
    assert!(place.path("out/embeddings/g-हिन्दी-seed-0.parquet").exists());
    assert!(place.text("out/embeddings/index.csv").contains("g-方法-seed-0.parquet,whole,0,g,方法,none"));
}

#[test]
#[cfg(unix)]
fn a_submission_that_fails_midway_names_the_jobs_that_are_queued() {
    use std::os::unix::fs::PermissionsExt;
    let place = Place::new().with_planted_graph();
    place.write("s.toml", format!("{DATA}{TWO_METHODS}"));
    let sbatch = "#!/bin/sh\ncase \"$*\" in *afterok*) echo over the quota >&2; exit 1;; esac\necho \"$*\" > asked\necho 41\n";
    place.write("sbatch", sbatch);
    std::fs::set_permissions(place.path("sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut submit =
        place.command("submit s.toml --out out --qos long --max-array 1 --sbatch --mem-per-cpu=2G");
    let said = String::from_utf8(submit.env("PATH", place.path("")).output().unwrap().stderr).unwrap();
    assert!(said.contains("over the quota") && said.contains("scancel 41"), "{said}");
    let asked = place.text("out/asked");
    assert!(["--qos=long", "--array=0-0", "--mem-per-cpu=2G"].iter().all(|option| asked.contains(option)));
    assert!(!asked.contains("--mem="));
}

#[test]
fn a_download_goes_through_the_proxy_of_its_scheme() {
    use std::io::{BufRead, BufReader};
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let place = Place::new();
    let mut fetch = place.command("data fetch cora");
    fetch.env_clear().env("TNE_CACHE_DIR", place.path("cache")).env("ALL_PROXY", "socks5://127.0.0.1:1");
    fetch.env("HTTPS_PROXY", format!("http://{}", proxy.local_addr().unwrap()));
    let heard = std::thread::spawn(move || BufReader::new(proxy.accept().unwrap().0).lines().next());
    assert!(!fetch.output().unwrap().status.success());
    assert!(heard.is_finished() && heard.join().unwrap().unwrap().unwrap().starts_with("CONNECT "));
}
