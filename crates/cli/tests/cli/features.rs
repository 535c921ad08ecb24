//! Node features, and vectors that stay put.

use super::Place;

/// A planted graph, and a class for each node that has nothing to do with it.
fn with_hidden_classes(row: impl Fn(usize, usize) -> String, header: &str) -> Place {
    let place = Place::new().with_planted_graph();
    let class = |node: usize| node * 7 % 3;
    place.write("y.csv", (0..400).map(|node| format!("{node},c{}\n", class(node))).collect::<String>());
    place.write("f.csv", (0..400).fold(header.to_owned(), |text, node| text + &row(node, class(node))));
    place
}

fn accuracy(place: &Place, flags: &str) -> f64 {
    place.ok(&format!("embed g.csv --dim 16 -o v.npz {flags}"));
    place.number("eval classify v.npz --labels y.csv --repeats 2", "/micro_f1")
}

#[test]
fn numbers_text_and_long_tables_each_carry_what_the_graph_lacks() {
    let numbers = |node, class| {
        let size =
            if node % 50 == 0 { "NA".into() } else { format!("{}", class as f64 / 1e3 + node as f64 / 1e7) };
        format!("{node},{size},{}\n", node * 1_000_003 % 977 * 1000)
    };
    let place = with_hidden_classes(numbers, "node,size,noise\n");
    assert!(accuracy(&place, "") < 0.5 && accuracy(&place, "--features f.csv") > 0.85);
    assert!(accuracy(&place, "--features f.csv --feature-columns noise") < 0.5);
    let text = |node, class: usize| {
        format!("{node},\"About {}, part {}\"\n", ["ants", "BEES", "cats"][class], node % 11)
    };
    assert!(accuracy(&with_hidden_classes(text, "id,title\n"), "--features f.csv --method rolx") > 0.95);
    let list =
        |node, class| format!("{node},\"[{class}.5, 0.{}]\",{}\n", node % 7, ["True", "False"][node % 2]);
    let place = with_hidden_classes(list, "member,code,flag\n");
    assert!(accuracy(&place, "--features f.csv") > 0.85);
    assert!(place.ok("embed g.csv --features f.csv -o v.npz").contains("code of 2 numbers, flag (numbers)"));
    let long = |node, class| format!("{node},tag{class},2\n{node},other{},1\n", node % 11);
    assert!(accuracy(&with_hidden_classes(long, "node,tag,count\n"), "--features f.csv") > 0.95);
}

#[test]
fn a_node_without_edges_is_placed_by_its_features() {
    let place =
        with_hidden_classes(|node, class| format!("{node},kind{class}\n"), "node,kind\nalone,kind1\n");
    place.ok("embed g.csv --dim 16 --features f.csv -o v.npz");
    let nearest = place.ok("similar v.npz alone -n 1 --quiet");
    let node = nearest.split(|c: char| !c.is_ascii_digit()).find(|word| !word.is_empty()).unwrap();
    assert_eq!(node.parse::<usize>().unwrap() * 7 % 3, 1, "{nearest}");
}

#[test]
fn features_are_in_the_cache_key_and_may_not_repeat_the_labels() {
    let place = with_hidden_classes(
        |node, class| format!("{node},{},{}\n", 9 - class, node % 5),
        "node,code,other\n",
    );
    let spec = |more: &str| {
        format!(
            "datasets = [{{ graph = 'g.csv', labels = 'y.csv', features = 'f.csv'{more} }}]\n[[methods]]\ndim = 16\n[classify]\nrepeats = 2"
        )
    };
    place.write("s.toml", spec(""));
    assert!(place.exits(2, "run s.toml").contains("`code` repeats the labels"));
    assert!(
        place.exits(2, "predict g.csv --labels y.csv --features f.csv").contains("`code` repeats the labels")
    );
    place.write("s.toml", spec(", feature_columns = ['other']"));
    place.ok("run s.toml --out a");
    place.write("f.csv", place.text("f.csv").replace(",4\n", ",40\n"));
    place.ok("run s.toml --out b");
    assert_ne!(place.text("a/summary.csv"), place.text("b/summary.csv"));
}

#[test]
fn a_slip_in_the_features_is_an_error_with_its_line() {
    let place = with_hidden_classes(|node, _| format!("{node},{node}\n"), "node,age\n");
    let clean = place.text("f.csv");
    for (last, problem) in
        [("400,old\n", "column of numbers"), ("3,4\n", "two rows"), ("400,1,2\n", "more than")]
    {
        place.write("f.csv", clean.clone() + last);
        let error = place.exits(2, "embed g.csv --features f.csv -o v.npz");
        assert!(error.contains(problem) && error.contains("402"), "{error}");
    }
}

#[test]
fn old_vectors_stay_and_new_nodes_join_their_communities() {
    let place = Place::new().with_planted_graph();
    let graph = place.text("g.csv");
    let is_old = |line: &&str| !line.split(',').any(|node| node.ends_with('7'));
    place.write(
        "old.csv",
        graph.lines().filter(is_old).map(|line| format!("{line}\n")).collect::<String>() + "0,gone\n",
    );
    place.ok("embed old.csv --method deepwalk --dim 16 --walks 10 -o before.csv");
    place.ok("embed g.csv --extend before.csv -o after.csv");
    let after = place.text("after.csv");
    assert!(place.text("before.csv").lines().all(|line| after.lines().any(|other| other == line)));
    assert_eq!(after.lines().count(), 402);

    // Only old nodes are labelled, so the new ones are classified in the old coordinates.
    let labels = place.text("labels.csv");
    place
        .write("some.csv", labels.lines().filter(is_old).map(|line| format!("{line}\n")).collect::<String>());
    let predicted = place.ok("predict after.csv --labels some.csv --quiet");
    let is_right = |line: &&str| labels.lines().any(|known| line.starts_with(&format!("{known},")));
    assert!(predicted.lines().filter(is_right).count() >= 38, "{predicted}");

    assert!(place.exits(2, "embed g.csv --align before.csv -o x.csv").contains("16 dimensions"));
    assert!(place.exits(2, "embed g.csv --extend before.csv --dim 8 -o x.csv").contains("16 dimensions"));
    place.write("other.txt", "a b\nb c\nc 0\n");
    assert!(place.exits(2, "embed other.txt --extend before.csv -o x.csv").contains("shares 1 nodes"));
}
