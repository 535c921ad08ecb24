//! The shipped specs and the manual stay true.

use crate::{Place, repository};

fn document(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

#[test]
fn every_shipped_spec_is_valid() {
    let place = Place::new();
    let specs: Vec<_> =
        repository().join("experiments").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(specs.len() >= 10);
    for path in specs {
        let text = std::fs::read_to_string(path).unwrap();
        let spec: toml::Table = text.parse().unwrap();
        let known = |name: &str| tne_pipeline::DataSpec::known_names().any(|known| known == name);
        assert!(spec["datasets"].as_array().unwrap().iter().filter_map(toml::Value::as_str).all(known));
        place.write("s.toml", text);
        assert!(place.ok("run s.toml --dry-run --set datasets=karate").contains("to run"));
    }
}

#[test]
fn the_starter_specs_run_in_an_empty_folder() {
    let place = Place::new();
    place.ok("init");
    assert_eq!(
        place.text("quickstart.toml").split_once('\n').unwrap().1,
        document("experiments/quickstart.toml").split_once('\n').unwrap().1
    );
    place.ok("run . --out all");
    assert!(
        place.text("all/README.md").contains("selected q")
            && place.bytes("all/quickstart/plots/quickstart-micro-f1.png").starts_with(b"\x89PNG")
    );
}

#[test]
fn the_examples_of_the_spec_reference_run() {
    let reference = document("docs/specs.md");
    let examples: Vec<_> =
        reference.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 5);
    for example in examples {
        let place = Place::new().with_planted_graph();
        std::fs::copy(place.path("g.csv"), place.path("edges.csv")).unwrap();
        place.ok("embed g.csv -o theirs.emb --method spectral --dim 4");
        place.write("s.toml", example.replace("\"tne ", &format!("\"{} ", env!("CARGO_BIN_EXE_tne"))));
        assert!(place.ok("run s.toml").contains("mean"), "{example}");
        place.ok("run results/s/spec.toml --out again");
        assert!(place.bytes("results/s/scores.parquet") == place.bytes("again/scores.parquet"), "{example}");
    }
}

/// A guide's blocks of shell commands run in turn. Any other block is a file, which its first line names.
#[test]
#[cfg(unix)]
fn every_guide_runs_as_it_is_written() {
    let guides: Vec<_> =
        repository().join("docs/guides").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(guides.len() >= 6);
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_tne"));
    let search_path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    for guide in guides {
        let place = Place::new();
        std::os::unix::fs::symlink(repository().join("experiments"), place.path("experiments")).unwrap();
        let mut script = String::new();
        for block in std::fs::read_to_string(&guide).unwrap().split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("sh", commands) => script += commands,
                (_, content) => {
                    place.write(content.lines().next().unwrap().trim_start_matches("# "), content)
                }
            }
        }
        let mut shell = std::process::Command::new("sh");
        shell.args(["-exc", &script]).current_dir(place.path("")).env("PATH", &search_path);
        let ended = shell.env("TNE_CACHE_DIR", place.path("cache")).output().unwrap();
        assert!(
            script.contains("tne ") && ended.status.success(),
            "{guide:?}: {}",
            String::from_utf8_lossy(&ended.stderr)
        );
    }
}
