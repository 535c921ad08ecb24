//! Nothing is lost, and nothing is left behind.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::Place;

/// A spec whose one method is the shell script `script`.
fn with_program(script: &str, settings: &str) -> Place {
    let place = Place::new();
    place.write("run.sh", script);
    let method =
        format!("command = 'sh run.sh {{graph}} {{output}} {}'\n{settings}", env!("CARGO_BIN_EXE_tne"));
    place.write("s.toml", format!("datasets = ['karate']\n[classify]\nrepeats = 2\n[[methods]]\n{method}"));
    place
}

fn wait_until(is_so: impl Fn() -> bool) {
    assert!((0..6000).any(|_| is_so() || {
        std::thread::sleep(Duration::from_millis(10));
        false
    }));
}

fn signal(name: &str, process: &str) -> bool {
    Command::new("sh")
        .args(["-c", &format!("kill -{name} {process}")])
        .stderr(Stdio::null())
        .status()
        .unwrap()
        .success()
}

fn start(place: &Place, arguments: &str) -> Child {
    place.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn names_that_the_user_did_not_type_replace_nothing() {
    let place = Place::new();
    place.ok("embed karate -o e.csv");
    for (file, command) in [
        ("labels.csv", "generate -o edges.csv --labels labels.csv"),
        ("e.png", "plot e.csv"),
        ("roles.csv", "roles karate"),
        ("r-meaning.csv", "roles karate -o r.csv"),
        ("topic_vectors.csv", "embed karate -o t.csv --topics louvain --save-topics ."),
    ] {
        place.write(file, "mine");
        assert!(place.exits(2, command).contains("--force") && place.text(file) == "mine", "{command}");
        assert!(!place.path("edges.csv").exists() || file != "labels.csv");
        place.ok(&format!("{command} --force"));
        place.ok(command);
    }
}

#[test]
fn replacing_a_file_follows_its_link_and_keeps_its_permissions() {
    let place = Place::new();
    place.write("private.csv", "old");
    std::fs::set_permissions(place.path("private.csv"), Permissions::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink("private.csv", place.path("link.csv")).unwrap();
    place.ok("embed karate -o link.csv");
    assert!(place.path("link.csv").is_symlink() && place.text("private.csv").starts_with("node,d0"));
    assert_eq!(place.path("private.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_program_runs_every_time_unless_its_inputs_are_listed() {
    let script = "echo >> runs; $3 embed $1 -o $2 --method spectral --dim $(cat lib/dim)";
    for (settings, runs) in [("", 3), ("inputs = ['lib']", 2)] {
        let place = with_program(script, settings);
        std::fs::create_dir(place.path("lib")).unwrap();
        for dim in ["1", "1", "9"] {
            place.write("lib/dim", dim);
            place.ok("run s.toml --out out");
        }
        assert_eq!(place.text("runs").len(), runs);
        assert!(
            place.bytes("out/earlier/1/scores.parquet") != place.bytes("out/scores.parquet")
                && !place.path("out/earlier/2").exists()
        );
    }
}

#[test]
fn a_signal_or_a_timeout_ends_a_program_and_its_children_and_a_folder_takes_one_run() {
    let script = "(while :; do echo >> beats; sleep 0.02; done) & wait";
    let has_stopped = |place: &Place| {
        let before = place.text("beats");
        std::thread::sleep(Duration::from_millis(200));
        place.text("beats") == before
    };
    let place = with_program(script, "timeout = 0.5");
    assert!(place.exits(1, "run s.toml").contains("`timeout`") && has_stopped(&place));

    let place = with_program(script, "");
    let mut run = start(&place, "run s.toml");
    wait_until(|| place.path("beats").exists());
    assert!(place.exits(2, "run s.toml").contains("another run is writing"));
    assert!(signal("TERM", &run.id().to_string()));
    assert!(run.wait().unwrap().signal() == Some(15) && has_stopped(&place));
}

#[test]
fn a_signal_while_writing_leaves_no_file() {
    let place = Place::new();
    let mut walk = start(&place, "walk karate -o walks.txt --walks 100000 --length 1000");
    let files = || place.path("").read_dir().unwrap().flatten();
    wait_until(|| files().any(|file| file.metadata().is_ok_and(|file| file.len() > 0)));
    assert!(signal("TERM", &walk.id().to_string()));
    assert!(walk.wait().unwrap().signal() == Some(15) && files().count() == 0);
}

#[test]
fn a_cache_that_cannot_be_written_loses_no_work_and_a_new_build_no_scores() {
    let place = Place::new();
    place.write("s.toml", "datasets = ['karate']\n[classify]\nrepeats = 2");
    place.write("cache", "a file, where a folder should be");
    assert!(place.ok("run s.toml --out out").contains("kept in memory"));
    let manifest = place.text("out/manifest.json");
    place.write("out/manifest.json", manifest.replace("\"code\": \"", "\"code\": \"another build "));
    place.ok("run s.toml --out out");
    place.ok("check out --against out/earlier/1 --exact");
}

#[test]
fn the_memory_budget_holds_for_every_command() {
    let place = Place::new().with_planted_graph();
    place.ok("embed g.csv -o e.npz");
    for command in [
        "info g.csv",
        "embed karate -o x.csv",
        "walk karate -o x.txt",
        "roles karate",
        "communities karate -o x.csv",
        "split karate -o x",
        "predict karate",
        "eval links karate",
        "eval classify e.npz --labels labels.csv",
        "eval cluster e.npz --labels labels.csv",
        "plot e.npz",
        "similar e.npz 1",
    ] {
        assert!(
            place.exits(2, &format!("{command} --memory 1kB")).contains("there is 1.0 kB; raise --memory"),
            "{command}"
        );
    }
    let limited = format!(
        "ulimit -v 3000000; exec {} embed g.csv -o x.csv --topics lda --walks 100000 --length 20",
        env!("CARGO_BIN_EXE_tne")
    );
    let refusal = Command::new("sh").args(["-c", &limited]).current_dir(place.path("")).output().unwrap();
    assert!(
        refusal.status.code() == Some(2) && String::from_utf8_lossy(&refusal.stderr).contains("of memory")
    );
}
