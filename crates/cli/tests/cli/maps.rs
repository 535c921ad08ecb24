//! Maps, display names and neighbours. The page itself is driven in a browser, by `python/tests/test_page.py`.

use itertools::Itertools;

use crate::Place;

fn embedded() -> Place {
    let place = Place::new().with_planted_graph();
    place.ok("embed g.csv -o e.parquet --dim 32");
    let name = |node: usize| match node {
        1 | 2 => "Twin".into(),
        3 => "=<b>Turing</b>".into(),
        _ => format!("Page number {node}"),
    };
    place.write(
        "names.csv",
        format!("id,name\n{}", (0..400).map(|node| format!("{node},{}\n", name(node))).join("")),
    );
    place
}

#[test]
fn the_coordinates_keep_the_classes_apart_on_any_number_of_threads() {
    let place = embedded();
    place.ok("plot e.parquet -o one.csv --threads 1");
    place.ok("plot e.parquet -o map.csv --threads 5");
    assert!(
        place.text("map.csv").starts_with("node,x,y\n") && place.bytes("map.csv") == place.bytes("one.csv")
    );
    assert!(place.number("eval cluster map.csv --labels labels.csv", "/ari") > 0.95);
    place.ok("plot e.parquet -o pca.csv --method pca");
    assert!(place.bytes("pca.csv") != place.bytes("map.csv"));
    assert!(place.exits(2, "plot e.parquet --labels labels.csv -o labels.csv").contains("is an input"));
}

#[test]
fn tiny_and_degenerate_embeddings_have_a_map_in_every_format() {
    let place = Place::new();
    for rows in
        ["a,1,2,3\n", "a,1,2,3\nb,1,2,3\n", "a,0,0,0\nb,0,0,0\nc,0,0,0\n", "a,0,0,0\nb,1,0,0\nc,0,1,0\n"]
    {
        place.write("e.csv", format!("node,d0,d1,d2\n{rows}"));
        ["png", "svg", "pdf", "html", "csv"]
            .iter()
            .for_each(|ending| _ = place.ok(&format!("plot e.csv -o map.{ending}")));
        let numbers = place.text("map.csv").lines().skip(1).map(|line| line[2..].to_owned()).join(",");
        assert!(numbers.split(',').all(|number| number.parse::<f32>().unwrap().abs() < 1e3), "{numbers}");
    }
}

#[test]
fn the_scale_of_the_vectors_does_not_change_the_map() {
    let place = Place::new();
    let maps = [1.0, 2f32.powi(26), 2f32.powi(-30)].map(|scale| {
        let row = |node: usize| (1..5).map(|axis| ((node * node * axis % 13) as f32 - 6.0) * scale).join(",");
        place.write(
            "e.csv",
            format!("node,d0,d1,d2,d3\n{}", (0..900).map(|node| format!("n{node},{}\n", row(node))).join("")),
        );
        place.ok("plot e.csv --method pca -o map.csv");
        place.text("map.csv").lines().nth(2).unwrap().split(',').nth(1).unwrap().parse::<f32>().unwrap()
            / scale
    });
    assert!(
        maps[0].abs() > 0.1
            && (maps[1] / maps[0] - 1.0).abs() < 1e-3
            && (maps[2] / maps[0] - 1.0).abs() < 1e-3,
        "{maps:?}"
    );
}

#[test]
fn a_picture_names_its_classes_or_its_scale_and_admits_missing_letters() {
    let place = embedded();
    place.write(
        "kinds.csv",
        format!("node,label\n{}", (0..400).map(|node| format!("{node},类{}\n", node % 3)).join("")),
    );
    assert!(place.ok("plot e.parquet --labels kinds.csv -o map.png").contains("an SVG"));
    assert!(!place.ok("plot e.parquet --labels kinds.csv -o map.svg").contains("an SVG"));
    assert!(["类0", "类1", "类2"].iter().all(|name| place.text("map.svg").contains(name)));
    place.write("ages.csv", "node,age\n0,17\n1,NA\n2,93\n");
    place.ok("plot e.parquet --values ages.csv -o map.svg");
    assert!(
        ["\nage, by quartile\n", "\n17\n", "\n93\n"].iter().all(|text| place.text("map.svg").contains(text))
    );
    place.write("ages.csv", "node,age\n0,17\n1,old\n");
    assert!(place.exits(2, "plot e.parquet --values ages.csv").contains("ages.csv, line 3"));
}

#[test]
fn a_node_is_asked_for_by_either_name_and_only_a_near_one_is_suggested() {
    let place = embedded();
    let similar = |node: &str| {
        let output = place.command("similar e.parquet --names names.csv").arg(node).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(similar("7") == similar("Page number 7") && similar("7").contains("\tPage number "));
    assert!(similar("Twin").contains("2 nodes are called `Twin`; ask by an id, such as 1, 2"));
    assert!(similar("page numbr 77").contains("did you mean `Page number 77`?"));
    assert!(["Apollo 11", "4000", "2 2 4"].iter().all(|far| !similar(far).contains("did you mean")));
    let links = place.ok("predict g.csv --names names.csv --node =<b>Turing</b> --quiet");
    assert!(
        links.starts_with("source,target,log_odds,source_name,target_name\n3,")
            && links.contains(",'=<b>Turing")
    );
}

#[test]
fn all_nodes_neighbours_are_each_nodes_own() {
    let place = embedded();
    place.ok("similar e.parquet --all -n 3 -o all.csv");
    let all = place.text("all.csv");
    assert!(all.starts_with("node,neighbour,cosine\n") && all.lines().count() == 1 + 400 * 3);
    let listed = all.lines().filter_map(|line| line.strip_prefix("7,")?.split(',').next()).collect_vec();
    assert_eq!(
        listed,
        place.ok("similar e.parquet 7 -n 3").lines().filter_map(|line| line.split('\t').next()).collect_vec()
    );
}
