//! Files as people save them give the right graph, or an error that names the cause.

use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use rand::seq::SliceRandom;
use tne_context::{Error, Result};
use tne_graph::generate::Planted;
use tne_graph::{Graph, Labels, Names};
use tne_io::read::{self, Loaded, Options, Source, limits};
use tne_numeric::{Seed, below};

fn inputs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs")
}

fn file(name: &str) -> Result<Loaded> {
    read::graph(&inputs().join(name), &Options::default())
}

fn text(name: &str, content: &str) -> Result<Loaded> {
    read::parse(&Source::new(name, content), &Options::default())
}

fn labels(source: &Source, nodes: &Names) -> Result<Labels> {
    Ok(read::labels(source, nodes, &Default::default())?.0)
}

fn edges(graph: &Graph) -> String {
    let edge = |(u, v, w): (u32, u32, f32)| {
        format!("{}-{}:{w}", graph.names()[u as usize], graph.names()[v as usize])
    };
    graph.edges().map(edge).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_awkward_file_has_its_expected_counts() {
    let mut checked = 0;
    for row in csv::Reader::from_path(inputs().join("expected.csv")).unwrap().records().map(Result::unwrap) {
        let loaded = read::graph(
            &inputs().join(&row[0]),
            &Options { directed: Some(&row[1] == "--directed"), ..Options::default() },
        );
        let counts = loaded.ok().map(|loaded| (loaded.graph.node_count(), loaded.graph.edge_count()));
        assert_eq!(counts, row[2].parse().ok().zip(row[3].parse().ok()), "{}", &row[0]);
        checked += 1;
    }
    assert_eq!(checked, 21);
}

#[test]
fn names_weights_and_labels_survive() {
    for (name, expected) in [
        ("spreadsheet.csv", "Portland; OR-Zürich:2 São Paulo-Zürich:1.5"),
        ("long-ids.txt", "7-1234567890123456789012:1 7-007:1 1234567890123456789012-007:1"),
        ("both-directions.txt", "a-b:2 b-c:1"),
        ("zero-weight.txt", "b-c:1"),
        ("networkx-dicts.edgelist", "a-b:3 a-c:1 b-c:1.5"),
        ("labels-differ.gml", "0-9:1 0-A & B:1"),
        ("markup-names.csv", "<b>bold</b>-=1+1:1 <b>bold</b>-a \"quoted\" name:1"),
        ("networkx.graphml", "a & b-c:2.5 c-d:1"),
        ("networkx.gml", "a & b-c:2.5 c-d:1"),
        ("scipy-sparse.mat", "0-1:2.5 1-2:1"),
        ("scipy-dense.mat", "0-1:2.5 1-2:1"),
    ] {
        assert_eq!(edges(&file(name).unwrap().graph), expected, "{name}");
    }
    let labels = |name| file(name).unwrap().labels.unwrap();
    assert_eq!(
        labels("labels-differ.gml"),
        [("9", "1"), ("0", "0"), ("0", "1"), ("A & B", "0")].into_iter().collect()
    );
    assert_eq!(labels("networkx.graphml"), [("a & b", "x"), ("c", "y"), ("d", "x")].into_iter().collect());
    assert_eq!(
        labels("scipy-sparse.mat"),
        [("0", "0"), ("1", "0"), ("1", "1"), ("2", "1")].into_iter().collect()
    );
    let directed = read::graph(
        &inputs().join("columns-reordered.csv"),
        &Options { directed: Some(true), ..Options::default() },
    );
    assert_eq!(edges(&directed.unwrap().graph), "a-b:1 b-c:1");
}

#[test]
fn ordinary_spellings_give_one_graph() {
    for content in [
        "a b 2\nb c 0.5",
        "a,b,2\r\nb,c,0.5\r\n",
        "a\tb\t2\rb\tc\t.5\r",
        "a b 2\nb c 0,5\n",
        "Weight, TARGET, Source\n2, \"b\", a\n0.5, c, b\n",
        "sep=;\nMy edges;;\n;;\nfrom;to;weight\na;b;2\nb;c;0,5\n",
        ",source,target,weight\n0,a,b,2.0\n1,b,c,5e-1\n",
        "source,target,weight\na,b,2\nsource,target,weight\nb,c,0.5\n",
        "\"from\" \"to\" \"weight\"\n\"1\" \"a\" \"b\" 2\n\"2\" \"b\" \"c\" 0.5\n",
        "id,from_user,to_user,weight\n1,a,b,2\n2,b,c,0.5\n",
        ",a,b,c\na,0,2,0\nb,2,0,0.5\nc,0,0.5,0\n",
        "year,exporter,importer,weight\n1999,a,b,2\n2000,b,c,0.5\n",
        "source,target,note,weight\na,b,\"two\nlines\",2\nb,c,5\" nail,0.5\n",
        "# weight target source\n2 b a\n0.5 c b\n",
        "% comment\nb a 1.5\nb a 0.5\nc b 0.5\nb c 0.5\n",
        "a b {'colour': 'red', 'weight': 2}\nb c {'weight': np.float64(0.5)}\n",
    ] {
        assert_eq!(edges(&text("f", content).unwrap().graph), "a-b:2 b-c:0.5", "{content:?}");
    }
    assert_eq!(
        edges(&text("f", "from;to;w\na;b;1.200,25\nb;c;1,200.5\n").unwrap().graph),
        "a-b:1200.25 b-c:1200.5"
    );
    for content in [
        "\"from\" \"to\"\n\"1\" 7 8\n\"2\" 8 9\n",
        ",0,1\n0,7,8\n1,8,9\n2,7,8\n",
        "source,target\n7,8.0\n8,9.0\n",
    ] {
        assert_eq!(edges(&text("f", content).unwrap().graph), "7-8:1 8-9:1", "{content:?}");
    }
    assert_eq!(edges(&text("f", "% bip unweighted\n1 1\n2 1\n").unwrap().graph), "1-right-1:1 2-right-1:1");
    let names = Names::new(["Zo\u{eb}", "bob", "zoe\u{308}"].map(Into::into).into());
    assert_eq!(names.lookalikes(), Some(("Zo\u{eb}", "zo\u{eb}")));
    let accents = text("f", "source,target\nZo\u{eb},a\nZoe\u{308},b\n").unwrap().graph;
    assert_eq!(edges(&accents), "Zo\u{eb}-a:1 Zo\u{eb}-b:1");
    let labels = labels(&Source::new("f", "Zoe\u{308},e\u{301}\na,\u{e9}\n"), accents.names());
    let joined = labels.unwrap().join(accents.names()).unwrap();
    assert_eq!((joined.nodes, joined.classes.len()), (vec![0, 1], 1));
    assert_eq!(edges(&text("f", "source,target\n#rust,#go\n#go,c\n").unwrap().graph), "#go-#rust:1 #go-c:1");
    assert_eq!(
        edges(&text("f", "New York\tBoston\nBoston\tLa Paz\n").unwrap().graph),
        "Boston-La Paz:1 Boston-New York:1"
    );
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let deep = "graph [ ".repeat(limits::NESTING + 1);
    for (loaded, line, cause) in [
        (file("negative-weight.txt"), Some(2), "weight -1"),
        (file("nan-weight.txt"), Some(2), "NaN"),
        (file("short-line.txt"), Some(3), "two nodes"),
        (file("missing-node.gml"), Some(4), "node 2"),
        (file("empty.txt"), None, "no edges"),
        (text("f", "writer,essay\nalice,graphs\nbob,graphs\n"), Some(1), "`header = false`"),
        (text("f", "1 2 5 1700000000\n2 3 1 1700000050\n"), Some(1), "`weight_column`"),
        (text("f", "source;target;weight\na;b;1,234\n"), Some(2), "thousands"),
        (text("f", "1 2 1082040961\n2 3 1082155839\n"), Some(1), "times"),
        (text("f", "code,exporter,importer\n1999,a,b\n2000,b,c\n"), Some(1), "`columns`"),
        (text("f", "from to\n1 7 8\n2 8 9\n3 9 7\n"), Some(1), "row numbers"),
        (text("f", "1 2\n2 3\n3 4 5\n"), Some(1), "3 fields"),
        (text("f", "source,target,note\na,b,\"open\nb,c,x\n"), Some(2), "never closes"),
        (text("f", "source,target\nann,bob\n#bob,cy\nbob,di\n"), Some(3), "comment"),
        (text("f", "1700000000 1 2\n1700000020 2 3\n"), Some(1), "times"),
        (text("f", ",0,1\n0,7,8\n1,8,9\n"), Some(1), "matrix"),
        (text("f.gml", &deep), Some(1), "limit"),
        (text("f.graphml", &"<a>".repeat(limits::NESTING + 1)), Some(1), "limit"),
        (text("f.mtx", "9999999999 9999999999 1\n1 2\n"), Some(1), "limit"),
        (text("f.mtx", "3 3 2\n1 2\n"), None, "declares 2"),
        (text("f", &"x".repeat(limits::LINE + 1)), Some(1), "limit"),
        (read::parse(&Source::new("f", *b"a b\nS\xe3o b\n"), &Options::default()), Some(2), "UTF-8"),
    ] {
        let error = loaded.unwrap_err();
        let is_there = matches!(error, Error::Input { line: own, .. } if own == line);
        assert!(is_there && error.to_string().contains(cause), "{error} should be {cause} at {line:?}");
    }
}

#[test]
fn gzip_is_undone_up_to_a_limit() {
    let folder = tempfile::tempdir().unwrap();
    let read = |content: &[u8], copies: usize| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
        gzip.write_all(content).unwrap();
        std::fs::write(folder.path().join("f.gz"), gzip.finish().unwrap().repeat(copies)).unwrap();
        read::graph(&folder.path().join("f.gz"), &Options::default())
    };
    assert_eq!(edges(&read(b"1 2\n", 1).unwrap().graph), "1-2:1");
    assert!(read(&vec![b'\n'; 1 << 20], 70).unwrap_err().to_string().contains("limit"));
}

#[test]
fn labels_are_joined_by_name() {
    let nodes = Names::new(["a", "b c", "d"].map(Into::into).into());
    let read = |content: &str| labels(&Source::new("f", content), &nodes).unwrap();
    for content in [
        "a,x\nb c,x,y z\n",
        "node,label\nb c,y z\na,x\nb c,x\nd,\n",
        "Class\tage\tName\nx\t3\ta\nx\t4\tb c\ny z\t4\tb c\n",
        "id,labels\na,x\nb c,x;y z\nd,NA\n",
        ",0\na,['x']\nb c,\"['x', 'y z']\"\n",
        "node,x,y z\na,1,0\nb c,1,1\nd,0,0\n",
        "a x\n\"b c\" x \"y z\"\n",
    ] {
        assert_eq!(
            read(content),
            [("a", "x"), ("b c", "x"), ("b c", "y z")].into_iter().collect(),
            "{content:?}"
        );
    }
    let joined = read("d,y\na,x\nzz,x\n").join(&nodes).unwrap();
    assert_eq!(
        (joined.nodes, joined.sets.items(), joined.unmatched),
        (vec![0, 2], &[0, 1][..], vec!["zz".to_owned()])
    );
    assert!(read("a,x\n1,x\n2,y\n").join(&nodes).unwrap_err().to_string().contains("2 of 3"));
}

#[test]
fn row_numbers_and_display_names_are_not_mistaken_for_nodes_or_labels() {
    let pairs = || (0..12).map(|row| (row, 11 - row, ["x", "y"][row % 2]));
    let expected = pairs().map(|(_, node, label)| (node.to_string(), label)).collect();
    for (header, row) in [
        ("", "ROW,NODE,LABEL"),
        ("Unnamed: 0,user,label\n", "ROW,NODE,LABEL"),
        (",user,dept\n", "ROW,NODE,LABEL"),
        ("\"node\" \"label\"\n", "\"ROW\" NODE LABEL"),
        ("Id,Label,timeset,modularity_class\n", "NODE,NODE,,LABEL"),
    ] {
        let rows = pairs().map(|(i, node, label)| {
            row.replace("ROW", &i.to_string()).replace("NODE", &node.to_string()).replace("LABEL", label)
                + "\n"
        });
        let source = Source::new("f", header.to_owned() + &rows.collect::<String>());
        assert_eq!(labels(&source, &Names::numbered(12)).unwrap(), expected, "{header}");
    }
}

/// Set `TNE_FUZZ_ROUNDS` for a longer search.
#[test]
fn damaged_files_never_panic() {
    const PIECES: [&str; 14] = ["\n", "\"", ",", ";", " ", "#", "[", "]", "<", "{", "-1", "é", "99999", "\t"];
    let rounds = std::env::var("TNE_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let (mut stream, mut outcomes) = (Seed::new(0).stream(0), [0, 0]);
    let mut paths: Vec<_> = inputs().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        let original = std::fs::read(&path).unwrap();
        for _ in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..=below(&mut stream, 3) {
                let at = below(&mut stream, bytes.len() + 1);
                let end = bytes.len().min(at + below(&mut stream, 3));
                match below(&mut stream, 8) {
                    0 => bytes.truncate(at),
                    1 | 2 if at < bytes.len() => bytes[at] = below(&mut stream, 256) as u8,
                    3 => drop(bytes.drain(at..end)),
                    _ => drop(bytes.splice(at..end, PIECES[below(&mut stream, PIECES.len())].bytes())),
                }
            }
            let source = Source::new(path.to_string_lossy(), bytes);
            let loaded = read::parse(&source, &Options::default());
            assert!(
                loaded
                    .iter()
                    .flat_map(|loaded| loaded.graph.edges())
                    .all(|(_, _, w)| w > 0.0 && w.is_finite())
            );
            outcomes[usize::from(loaded.is_ok())] += 1;
            let _ = labels(&source, &Names::numbered(3));
        }
    }
    assert!(outcomes.iter().all(|&count| count > rounds));
}

#[test]
fn neither_the_order_of_rows_nor_the_threads_change_a_graph() {
    let (graph, _) =
        Planted { nodes: 20_000, edges: 200_000, ..Planted::default() }.generate(Seed::new(1)).unwrap();
    let name = |node: u32| if node.is_multiple_of(3) { format!("n{node}") } else { node.to_string() };
    let mut lines: Vec<_> =
        graph.edges().map(|(u, v, _)| format!("{} {} 0.{}1\n", name(u), name(v), u % 7)).collect();
    let mut read = |threads: usize| {
        lines.shuffle(&mut Seed::new(2).stream(threads));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| read::parse(&Source::new("f", lines.concat()), &Options::default()).unwrap().graph)
    };
    let first = read(1);
    assert_eq!((first.node_count(), first.edge_count()), (20_000, 200_000));
    assert!(first == read(3));
}

#[test]
fn a_comment_mark_after_empty_fields_is_no_panic() {
    let source = tne_io::read::Source::new("test", &b"1\n\t\t\t%3245\t6\nor \"\t3\t4\t5\n"[..]);
    assert!(tne_io::read::parse(&source, &Default::default()).is_err());
}

#[test]
fn names_that_end_in_numbers_are_whole_under_a_header() {
    let graph =
        text("t.csv", "source,target,weight\nRoom B 1,Room B 2,1.5\nRoom B 2,Room C 7,2\n").unwrap().graph;
    assert_eq!(graph.names().join("|"), "Room B 1|Room B 2|Room C 7");
}
