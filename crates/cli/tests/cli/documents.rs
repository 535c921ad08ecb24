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
