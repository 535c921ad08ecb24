//! What the program makes of other tools' files, and whether its advice works.

use itertools::Itertools;

use crate::{Place, repository};

fn with_exports() -> Place {
    let place = Place::new();
    for entry in repository().join("crates/io/tests/exports").read_dir().unwrap().map(Result::unwrap) {
        std::os::unix::fs::symlink(entry.path(), place.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    place
}

#[test]
fn each_export_has_its_expected_counts_or_is_refused() {
    let place = with_exports();
    let rows = csv::Reader::from_path(place.path("expected.csv"))
        .unwrap()
        .into_records()
        .map(Result::unwrap)
        .collect_vec();
    assert_eq!(rows.len(), 34);
    for row in rows {
        let mut command = place.command(&format!("info {} --json", &row[0]));
        let output = command.args(shlex::split(&row[1]).unwrap()).output().unwrap();
        let found = serde_json::from_slice::<serde_json::Value>(&output.stdout).ok();
        let counts = ["nodes", "edges", "total_weight"]
            .map(|field| Some(format!("{:.3}", found.as_ref()?[field].as_f64()?)));
        let expected = [2, 3, 4].map(|column| Some(format!("{:.3}", row[column].parse::<f64>().ok()?)));
        assert_eq!(counts, expected, "{}: {}", &row[0], String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.status.code(), Some(if found.is_some() { 0 } else { 2 }));
    }
}

#[test]
fn advice_works_when_followed() {
    let place = with_exports();
    place.write("lists.txt", "0 1 2 3\n1 2\n2 3 4\n");
    for (file, advice, edges) in [
        ("correlation-signed.csv", "--min-weight 0", 100..300),
        ("correlation-signed.csv", "--unweighted", 300..301),
        ("time-years.txt", "--unweighted", 3..4),
        ("time-ms.txt", "--time-column 3", 3..4),
        ("lists.txt", "--format adjlist", 6..7),
    ] {
        assert!(place.exits(2, &format!("info {file}")).contains(advice), "{file}");
        assert!(
            edges.contains(&(place.number(&format!("info {file} {advice}"), "/edges") as usize)),
            "{file}"
        );
    }
    assert!(!place.exits(2, "info lists.txt").contains("--unweighted"));
    place.exits(2, "info lists.txt --unweighted");
    assert!(
        place.exits(2, "info complex.mat").contains("complex")
            && place.exits(2, "info cube.mat").contains("three dimensions")
    );

    place.ok("embed time-ms.txt --unweighted -o e.csv");
    assert!(place.exits(2, "plot e.csv --graph time-ms.txt").contains("--unweighted"));
    place.ok("plot e.csv --graph time-ms.txt --unweighted");
}

#[test]
fn labels_are_predicted_from_vectors_too_and_sum_to_one() {
    let place = Place::new().with_planted_graph();
    place.write("some.csv", place.text("labels.csv").lines().take(101).join("\n"));
    let from_graph = place.ok("predict g.csv --labels some.csv --all-labels --quiet");
    for format in ["parquet", "csv", "npz", "emb"] {
        place.ok(&format!("embed g.csv -o e.{format}"));
        assert!(
            place.ok(&format!("predict e.{format} --labels some.csv --all-labels --quiet")) == from_graph,
            "{format}"
        );
        assert!(place.exits(2, &format!("info e.{format}")).contains("vectors, not a graph"));
    }
    let chances = from_graph
        .lines()
        .skip(1)
        .map(|line| line.rsplit(',').next().unwrap().parse::<f64>().unwrap())
        .collect_vec();
    assert!(
        chances.len() == 4 * 300 && chances.chunks(4).all(|own| (own.iter().sum::<f64>() - 1.0).abs() < 1e-5)
    );
}

#[test]
fn a_split_spells_each_name_one_way_and_numbers_need_no_guard() {
    let place = Place::new();
    let name = |node: usize| if node < 6 { format!("@u{node}") } else { format!("-{node}") };
    place.write(
        "g.txt",
        (0..24).flat_map(|u| [1, 2].map(|step| format!("{} {}\n", name(u), name((u + step) % 24)))).join(""),
    );
    place.ok("split g.txt -o split --test-ratio 0.2");
    let (edges, pairs) = (place.text("split/train.edgelist"), place.text("split/test_pairs.csv"));
    assert!(
        pairs
            .lines()
            .skip(1)
            .flat_map(|line| line.split(',').take(2))
            .all(|name| edges.split_whitespace().contains(&name))
    );
    place.ok("embed split/train.edgelist -o e.csv --dim 2");
    assert!(place.text("e.csv").contains("\n-7,") && place.text("e.csv").contains("\n'@u0,"));
}
