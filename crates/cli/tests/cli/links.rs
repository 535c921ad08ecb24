//! Link lists, and the edges that they are tested on.

use std::collections::HashSet;

use super::Place;

/// A graph without structure whose users and items both count from 0.
fn with_purchases() -> Place {
    let place = Place::new();
    let mut state = 1u64;
    let mut draw = |count: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % count
    };
    let rows: String = (0..4000).map(|_| format!("{},{}\n", draw(400), draw(100))).collect();
    place.write("g.csv", format!("user,item\n{rows}"));
    place
}

fn pairs(table: &str) -> Vec<(u32, u32)> {
    let pair = |line: &str| {
        let mut numbers = line.split(',').map(|field| field.parse().unwrap());
        (numbers.next().unwrap(), numbers.next().unwrap())
    };
    table.lines().skip(1).map(pair).collect()
}

#[test]
fn a_random_two_sided_graph_cannot_be_predicted() {
    let auc = with_purchases().number("eval links g.csv --dim 16 --no-ranking", "/auc/combined");
    assert!((auc - 0.5).abs() < 0.04, "{auc}");
}

#[test]
fn each_user_gets_new_items_by_their_own_ids_on_any_number_of_threads() {
    let place = with_purchases();
    place.ok("predict g.csv --dim 16 --per-node 3 -o a.csv");
    place.ok("predict g.csv --dim 16 --per-node 3 -o b.csv --threads 1");
    assert_eq!(place.text("a.csv"), place.text("b.csv"));
    let (known, listed) = (pairs(&place.text("g.csv")), pairs(&place.text("a.csv")));
    let users: HashSet<u32> = known.iter().map(|pair| pair.0).collect();
    assert_eq!(listed.iter().collect::<HashSet<_>>().len(), 3 * users.len());
    assert!(listed.iter().all(|pair| pair.1 < 100 && !known.contains(pair)));
    let asked = pairs(&place.ok("predict g.csv --dim 16 --node 7 --node 9 -n 2 --quiet"));
    assert_eq!(asked.iter().map(|pair| pair.0).collect::<Vec<_>>(), [7, 7, 9, 9]);
}

#[test]
fn given_and_latest_test_edges_leave_the_training_graph() {
    let place = Place::new().with_planted_graph();
    let graph = place.text("g.csv");
    let mut edges: Vec<&str> = graph.lines().skip(1).collect();
    edges.sort_by_key(|line| {
        line.bytes().fold(7u32, |hash, byte| hash.wrapping_mul(2_654_435_761) ^ u32::from(byte))
    });
    let timed: String = edges.iter().zip(1..).map(|(edge, time)| format!("{edge},{time}\n")).collect();
    place.write("timed.csv", format!("source,target,when\n{timed}"));
    place.write("test.csv", format!("source,target\n{}\n", edges[2700..].join("\n")));
    place.ok("split g.csv --test-edges test.csv -o given");
    place.ok("split timed.csv --time-column when --test-ratio 0.1 -o latest");
    assert_eq!(place.text("given/train.edgelist"), place.text("latest/train.edgelist"));
    assert_eq!(place.text("given/train.edgelist").lines().count(), 2700);

    let recall = place.number("eval links g.csv --test-edges test.csv --dim 16", "/recall_at_20/combined");
    assert!(recall > 0.3, "{recall}");
    place.write(
        "s.toml",
        "datasets = [{ graph = 'g.csv', test_edges = 'test.csv' }]\n[[methods]]\ndim = 16\n[links]\nranking = true\noperator = 'combined'",
    );
    place.ok("run s.toml --out run");
    let summary = place.text("run/summary.csv");
    let row = summary.lines().find(|row| row.contains("recall_at_20") && row.contains("combined")).unwrap();
    assert!(
        row.split(',').any(|cell| cell.parse().is_ok_and(|own: f64| (own - recall).abs() < 1e-4)),
        "{row}"
    );
}

#[test]
fn directed_links_are_predicted_in_their_direction() {
    // Each node points to the next four, but node 50 misses one of them.
    let arcs =
        (0..200).flat_map(|u| (1..=4).map(move |step| (u, (u + step) % 200))).filter(|&arc| arc != (50, 52));
    let place = Place::new();
    place.write("g.txt", arcs.map(|(u, v)| format!("{u} {v}\n")).collect::<String>());
    assert_eq!(pairs(&place.ok("predict g.txt --directed --dim 16 -n 1 --quiet")), [(50, 52)]);
}
