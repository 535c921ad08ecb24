use itertools::Itertools;
use tne_io::read;
use tne_pipeline::methods::{self, Origin};
use tne_pipeline::topic_models;

use crate::{Place, repository};

#[test]
fn every_method_finds_planted_communities_with_the_same_bytes_on_any_threads() {
    let place = Place::new().with_planted_graph();
    let walks = [
        "--method node2vec -q 2",
        "--method mixture",
        "--method bfs",
        "--method dfs",
        "--topics lda -k 4",
        "--topics hmm -k 8 --set batches=200",
    ];
    let others = [
        "",
        "--method spectral",
        "--method latent-space",
        "--method netmf --topics bigclam -k 8",
        "--method rolx --topics louvain --set levels=2 --set weigh_topics=true",
    ];
    for method in walks.iter().chain(&others) {
        let files = [1, 2, 7].map(|threads| {
            place.ok(&format!("embed g.csv -o e.parquet --dim 12 --walks 20 --threads {threads} {method}"));
            place.bytes("e.parquet")
        });
        assert!(files.iter().all_equal(), "{method}");
        assert!(
            place.number("eval classify e.parquet --labels labels.csv --repeats 2", "/macro_f1") > 0.9,
            "{method}"
        );
    }
}

#[test]
fn every_method_takes_every_topic_model() {
    let place = Place::new();
    let own = methods::all().into_iter().filter(|method| method.origin() == Origin::Computed);
    let models = topic_models::all().into_iter().map(|model| model.name());
    for (method, topics) in own.map(|method| method.name()).cartesian_product(models) {
        place.ok(&format!(
            "embed karate -o e.csv --method {method} --topics {topics} --dim 3 -k 2 --set batches=20"
        ));
        assert_eq!(
            read::embedding(&place.path("e.csv")).unwrap().vectors().dim(),
            (34, 6),
            "{method} {topics}"
        );
    }
}

#[test]
fn every_method_copes_with_tiny_and_odd_graphs() {
    let place = Place::new();
    for edges in ["a b", "a a", "a b 1e-30\nb c 1e30\nd e 0", "1 2\n2 3\n3 1\n4 5"] {
        place.write("g.txt", edges);
        let topics = ["lda", "hmm", "bigclam", "louvain"]
            .map(|model| format!("--topics {model} -k 2 --dim 3 --fusion wmean"));
        let methods = [
            "default",
            "node2vec",
            "dfs",
            "latent-space",
            "rolx",
            "rolx --set reduction=nmf",
            "rolx --set reduction=robust-pca",
        ];
        for (method, flag) in methods
            .map(|method| format!("--method {method}"))
            .iter()
            .chain(&topics)
            .cartesian_product(["", "--directed"])
        {
            place.ok(&format!("embed g.txt -o e.csv {method} {flag}"));
            assert_eq!(
                read::embedding(&place.path("e.csv")).unwrap().names().len() as f64,
                place.number("info g.txt", "/nodes")
            );
        }
    }
}

#[test]
fn names_stay_exact_and_stay_text_in_every_format() {
    let place = Place::new();
    place
        .write("g.csv", std::fs::read(repository().join("crates/io/tests/inputs/markup-names.csv")).unwrap());
    let read = ["parquet", "csv", "npz"].map(|format| {
        place.ok(&format!("embed g.csv -o e.{format} --method deepwalk --dim 5"));
        read::embedding(&place.path(&format!("e.{format}"))).unwrap()
    });
    assert!(read.iter().all_equal());
    assert_eq!(read[0].names().to_vec(), ["<b>bold</b>", "=1+1", "a \"quoted\" name"]);
    assert!(place.text("e.csv").contains("\n'=1+1,"));
    assert!(place.exits(2, "embed g.csv -o e.emb").contains(".parquet, .csv or .npz"));
    assert!(place.exits(2, "embed g.csv -o g.csv").contains("is an input"));

    place.write("labels.csv", "node,label\n=1+1,<script>x</script>\n<b>bold</b>,y\n");
    place.ok("plot e.csv --labels labels.csv -o map.svg");
    assert!(place.text("map.svg").contains("&lt;script&gt;"));
    place.ok("walk g.csv -o walks.txt");
    place.ok("embed g.csv -o w.csv --walk-file walks.txt --dim 5");
    place.exits(2, "walk g.csv -o walks.txt --walk-file walks.txt");
    place.exits(2, "predict g.csv --walk-file walks.txt");
    assert_eq!(read::embedding(&place.path("w.csv")).unwrap().names(), read[0].names());
}

#[test]
fn communities_clusters_and_neighbours_follow_the_planted_ones() {
    let place = Place::new().with_planted_graph();
    for model in ["lda", "hmm", "bigclam", "louvain"] {
        place.ok(&format!("communities g.csv --model {model} -k 4 -o c.csv"));
        assert_eq!(
            place.text("c.csv").lines().skip(1).map(|line| line.split(',').next()).unique().count(),
            400,
            "{model}"
        );
    }
    place.ok("embed g.csv -o e.emb --topics louvain --dim 8 --save-topics topics");
    assert_eq!(read::embedding(&place.path("topics/topic_vectors.csv")).unwrap().vectors().dim(), (4, 8));
    assert!(place.number("eval cluster e.emb --labels labels.csv --graph g.csv", "/nmi") > 0.9);
    let labels = place.text("labels.csv");
    let label = |node: &str| {
        labels.lines().find_map(|line| line.strip_prefix(&format!("{node},"))).unwrap().to_owned()
    };
    assert!(
        place.ok("similar e.emb 7").lines().all(|line| label(line.split('\t').next().unwrap()) == label("7"))
    );

    place.write("some.csv", labels.lines().take(101).join("\n"));
    let predicted = place.ok("predict g.csv --labels some.csv --quiet");
    assert!(
        predicted
            .lines()
            .skip(1)
            .map(|line| line.split(',').collect_vec())
            .filter(|row| label(row[0]) == row[1])
            .count()
            > 290
    );
}

#[test]
fn predicted_links_are_often_the_hidden_ones() {
    let place = Place::new().with_planted_graph();
    place.ok("split g.csv -o split --test-ratio 0.2");
    let (hidden, predicted) =
        (place.text("split/test_pairs.csv"), place.ok("predict split/train.edgelist --top 50 --quiet"));
    let is_hidden = |line: &&str| hidden.contains(&format!("\n{},1\n", line.rsplit_once(',').unwrap().0));
    // Fewer than 1 in 100 of the candidates is a hidden edge.
    assert!(predicted.lines().filter(is_hidden).count() >= 10);
}

#[test]
fn link_scores_are_high_with_structure_and_chance_without() {
    let place = Place::new().with_planted_graph();
    assert!(place.number("eval links g.csv", "/auc/combined") > 0.85);
    assert!(place.number("eval links g.csv --method latent-space", "/auc/probability") > 0.7);
    // On a graph with no structure, any leak of the test edges would show as a score above chance.
    place.ok("generate --nodes 500 --edges 6000 --mixing 1 --exponent 100 -o random.txt");
    for operator in ["hadamard", "l2", "combined"] {
        assert!(
            (place.number("eval links random.txt --dim 32", &format!("/auc/{operator}")) - 0.5).abs() < 0.04,
            "{operator}"
        );
    }
}

#[test]
fn roles_tell_hubs_from_leaves() {
    let place = Place::new();
    place.write(
        "g.txt",
        (0..60).map(|leaf| format!("hub{} {leaf}\nhub{0} hub{}\n", leaf % 5, (leaf + 1) % 5)).join(""),
    );
    place.ok("roles g.txt -k 2");
    let roles = place.text("roles.csv");
    let kinds = roles
        .lines()
        .skip(1)
        .map(|line| (line.starts_with("hub"), line.split(',').nth(1).unwrap()))
        .unique()
        .collect_vec();
    assert!(kinds.len() == 2 && kinds[0].1 != kinds[1].1, "{kinds:?}");
    assert!(
        place.text("roles-meaning.csv").starts_with("role,nodes,degree")
            && place.bytes("roles-meaning.png").starts_with(b"\x89PNG")
    );
}

#[test]
fn a_job_that_cannot_fit_is_refused_with_its_estimate() {
    let error = Place::new()
        .with_planted_graph()
        .exits(2, "embed g.csv -o e.csv --topics lda --walks 100000 --length 100000");
    assert!(error.contains("TB of memory") && error.contains("`walks`"), "{error}");
}

/// These files were written in format 1, and every later release must read them.
#[test]
fn stored_files_of_format_1_still_open() {
    let stored = repository().join("crates/cli/tests/format-1");
    let read = ["parquet", "npz", "csv", "emb"]
        .map(|format| read::embedding(&stored.join(format!("karate.{format}"))).unwrap());
    assert!(read.iter().all_equal() && read[0].vectors().dim() == (34, 2));
    let run = tne_experiment::Folder::open(&stored.join("run")).unwrap();
    assert_eq!((run.scores().unwrap().0.len(), run.spec().unwrap().seeds), (8, vec![0, 1]));
}
