//! Files as other tools export them.

use std::path::PathBuf;

use itertools::Itertools;
use proptest::prelude::*;
use tne_context::Result;
use tne_embedding::Embedding;
use tne_graph::{EdgeList, Graph, Names, Weight};
use tne_io::read::{self, LabelColumns, Options, Source};
use tne_io::write::tables::{self, Style};
use tne_io::{DataSpec, write};

fn export(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/exports").join(name)
}

fn pairs(source: &Source, nodes: &Names) -> Result<String> {
    let (labels, _) = read::labels(source, nodes, &LabelColumns::default())?;
    Ok(labels.pairs().iter().map(|(node, label)| format!("{node}:{label}")).join(" "))
}

#[test]
fn labels_come_from_the_right_column() {
    let labels = |name: &str| pairs(&Source::open(&export(name)).unwrap(), &Names::numbered(12));
    for (name, expected) in [
        ("labels-list.parquet", "1:a 2:a 2:b 3:b"),
        ("labels-continents.csv", "1:EU 2:NA 3:AS 4:NA 5:EU 6:AS"),
        ("labels-by-line.cmty.txt", "1:0 2:0 2:2 3:0 3:2 4:1 4:2 5:1 5:2 6:1"),
        ("gephi12.graphml", "0:0 1:0 2:0"),
        ("nx-nan-class.graphml", "0:1.0 1:2.0 3:1.0"),
    ] {
        let found = labels(name).unwrap();
        assert!(found.starts_with(expected), "{name}: {found}");
    }
    assert!(labels("labels-no-nodes.csv.gz").unwrap_err().to_string().contains("no column names the nodes"));
    let shifted = DataSpec {
        labels: Some(export("igraph-shift-labels.csv").display().to_string()),
        ..DataSpec::named(export("igraph-shift.gml").to_str().unwrap())
    };
    assert_eq!(shifted.load().unwrap().required_labels().unwrap().nodes.len(), 8);
}

#[test]
fn unclear_labels_are_refused_with_the_setting_that_settles_them() {
    for (content, cause) in [
        ("node,class,group\n1,a,x\n2,b,x\n", "`label_column`"),
        ("node,age,town\n1,30,x\n2,40,x\n", "`label_column`"),
        ("id,name,label\n1,2,x\n2,3,y\n", "`node_column`"),
        ("1 a 0.9\n2 b 0.5\n", "`label_column`"),
        ("1 2 3\n4 5 6\n", ".cmty"),
    ] {
        let error = pairs(&Source::new("f", content), &Names::numbered(7)).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("as tne sees them"), "{content:?}: {error}");
    }
    let strangers = DataSpec::labels_for(
        export("labels-cjk.csv").to_str().unwrap(),
        &LabelColumns::default(),
        &Names::new(vec!["a".into()]),
    );
    assert!(strangers.unwrap_err().to_string().contains("match no node"));
}

#[test]
fn vectors_come_from_the_right_columns_and_are_no_graph() {
    let expected = read::embedding(&export("vectors-list.parquet")).unwrap();
    assert_eq!(expected.vectors().dim(), (6, 4));
    for name in ["vectors-half.parquet", "vectors-range-index.parquet", "vectors-word2vec.bin"] {
        let own = read::embedding(&export(name)).unwrap();
        assert!(
            own.names() == expected.names()
                && (&own.vectors() - &expected.vectors()).iter().all(|gap| gap.abs() < 1e-3),
            "{name}"
        );
        assert!(
            read::graph(&export(name), &Options::default())
                .unwrap_err()
                .to_string()
                .contains("vectors, not a graph"),
            "{name}"
        );
    }
    let indexed = read::embedding(&export("vectors-index.parquet")).unwrap();
    assert_eq!(indexed.vectors().row(indexed.names().find("9").unwrap() as usize), expected.vectors().row(0));
    let labelled = read::embedding_of(&Source::new("f", "label,paper,x,y\n0,a,0.5,1\n1,b,2,3.5\n")).unwrap();
    assert_eq!(labelled.vectors(), ndarray::array![[0.5, 1.0], [2.0, 3.5]]);
    for unsound in ["0.5 0.25\n0.125 2\n", "node,d0,d1,d2\na,n/a,1,2\nb,1,2,3\n"] {
        assert!(read::embedding_of(&Source::new("f", unsound)).is_err(), "{unsound}");
    }
}

#[test]
fn two_sides_are_found_and_kept_apart() {
    let graph =
        |content: &str, options: Options| read::parse(&Source::new("f", content), &options).unwrap().graph;
    let ratings = graph("movie,user\n1,1\n2,1\n", Options::default());
    assert_eq!(ratings.names().join(" "), "1 right-1 right-2");
    assert_eq!(ratings.nodes().map(|node| ratings.names().own_id(node)).join(" "), "1 1 2");
    assert_eq!(
        graph("user,item\n1,1\n1,2\n", Options { bipartite: Some(false), ..Options::default() }).node_count(),
        2
    );
    // Every even node links to every odd one, and the columns are mixed.
    let mixed = (0..14)
        .array_combinations()
        .filter(|[u, v]| (u + v) % 2 == 1)
        .map(|[u, v]| format!("{u} {v}\n"))
        .join("");
    for bipartite in [None, Some(true)] {
        let names = graph(&mixed, Options { bipartite, ..Options::default() }).names().clone();
        assert!(names.len() == 14 && (0..14).all(|node| names.is_second(node) == (node % 2 == 1)));
    }
    assert!(graph(&(mixed + "0 2\n"), Options::default()).names().sides().is_none());
    assert!(graph("1 2\n2 3\n3 4\n4 1\n", Options::default()).names().sides().is_none());
}

fn name() -> impl Strategy<Value = String> {
    prop_oneof!["[0-9]{1,3}", "-[0-9]", "['=@+#%]{0,2}[a-cé]{1,2}", "[a-c][ ,;|\"<&]{1,2}[a-c]"]
}

fn graphs() -> impl Strategy<Value = Graph> {
    (prop::collection::vec((name(), name(), 1..5u8), 3..30), any::<bool>()).prop_map(|(edges, weighted)| {
        let mut list = EdgeList::default();
        for (source, target, weight) in edges {
            list.add_edge(
                &source,
                &target,
                weighted.then(|| Weight::new(f64::from(weight) / 4.0 + 0.1).unwrap()),
            );
        }
        list.build(false).0
    })
}

fn escaped(name: &str) -> String {
    html_escape::encode_double_quoted_attribute(name).into()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_graph_written_in_each_format_reads_back_the_same(graph in graphs()) {
        let listed = |style| {
            let mut bytes = Vec::new();
            tables::edges(&graph, style, &mut bytes).unwrap();
            String::from_utf8(bytes).unwrap()
        };
        let names = || graph.names().iter().map(|name| escaped(name)).enumerate();
        let gml = format!(
            "graph [ {} {} ]",
            names().map(|(id, name)| format!("node [ id {id} label \"{name}\" ]")).join(" "),
            graph.edges().map(|(u, v, weight)| format!("edge [ source {u} target {v} weight {weight} ]")).join(" "),
        );
        let graphml = format!(
            "<graphml><graph>{}{}</graph></graphml>",
            names().map(|(id, name)| format!("<node id=\"n{id}\"><data key=\"name\">{name}</data></node>")).join(""),
            graph.edges().map(|(u, v, w)| format!("<edge source=\"n{u}\" target=\"n{v}\"><data key=\"weight\">{w}</data></edge>")).join(""),
        );
        for (content, header) in [(listed(Style::Csv), None), (listed(Style::SpacedLikeCsv), Some(false)), (gml, None), (graphml, None)] {
            let read = read::parse(&Source::new("f", content.clone()), &Options { header, ..Options::default() });
            prop_assert!(read.as_ref().is_ok_and(|read| read.graph == graph), "{content}\n{read:?}");
        }
        let entries = graph.edges().map(|(u, v, weight)| format!("{} {} {weight}\n", u + 1, v + 1)).join("");
        let matrix = format!("{0} {0} {1}\n{entries}", graph.node_count(), graph.edge_count());
        prop_assert!(read::parse(&Source::new("f.mtx", matrix), &Options::default()).unwrap().graph.edges().eq(graph.edges()));
    }

    #[test]
    fn an_embedding_written_in_each_format_reads_back_the_same(graph in graphs(), dim in 1..5usize) {
        let vectors = ndarray::Array2::from_shape_fn((graph.node_count(), dim), |(row, column)| ((row * 7 + column) as f32).sin());
        let embedding = Embedding::new(graph.names().clone(), vectors).unwrap();
        let folder = tempfile::tempdir().unwrap();
        for format in ["parquet", "csv", "npz"] {
            let path = folder.path().join("e").with_extension(format);
            write::embedding::write(&embedding, &path).unwrap();
            prop_assert_eq!(&read::embedding(&path).unwrap(), &embedding);
        }
    }
}
