"""Every kind of graph gives the command line's vectors, under the caller's own nodes."""

import copy
import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from common import command, planted
from scipy import sparse

import tne


def assert_same(embedding, path="cli.npz"):
    theirs = np.load(path)
    row = {name: row for row, name in enumerate(theirs["nodes"])}
    assert len(embedding) == len(row)
    assert embedding.vectors.tobytes() == theirs["vectors"][[row[str(node)] for node in embedding.nodes]].tobytes()


KINDS = {
    "networkx": lambda graph, table: graph,
    "igraph": lambda graph, table: igraph.Graph.TupleList(table.itertuples(index=False), weights=True),
    "pandas": lambda graph, table: table[["weight", "target", "source"]],
    "categories": lambda graph, table: table.astype({"source": "category"}),
    "polars": lambda graph, table: pl.from_pandas(table),
    "arrow": lambda graph, table: pa.Table.from_pandas(table),
    "list": lambda graph, table: list(graph.edges(data="weight")),
    "adjacency": lambda graph, table: nx.to_pandas_adjacency(graph),
    "path": lambda graph, table: "edges.csv",
}
NUMBERED = {
    "array": lambda graph, table: table.to_numpy(),
    "sparse": lambda graph, table: nx.to_scipy_sparse_array(graph, range(90)),
    "dense": lambda graph, table: nx.to_numpy_array(graph, range(90)),
}


@pytest.mark.parametrize("settings", [{}, {"method": "node2vec", "q": 0.5, "walks": 5, "topics": "louvain"}])
@pytest.mark.parametrize("name", [int, "n é {}".format])
def test_every_kind_of_graph_gives_the_bytes_of_the_command(name, settings):
    graph = planted(name)
    nx.set_edge_attributes(graph, {edge: 1.5 + index % 3 for index, edge in enumerate(graph.edges)}, "weight")
    table = nx.to_pandas_edgelist(graph)
    table.to_csv("edges.csv", index=False)
    command("embed edges.csv -o cli.npz --dim 16 --seed 3 " + " ".join(f"--set {k}={v}" for k, v in settings.items()))
    for kind, convert in (KINDS | (NUMBERED if name is int else {})).items():
        print(kind)
        assert_same(tne.embed(convert(graph, table), dim=16, seed=3, threads=3, **settings))


def test_rows_follow_the_callers_order_and_the_graph_is_left_alone():
    graph = planted()
    before = copy.deepcopy(graph)
    assert tne.embed(graph, dim=8).nodes == list(graph) == tne.communities(graph)["node"].tolist()
    assert tne.roles(graph)["node"].tolist() == list(graph) and nx.utils.graphs_equal(graph, before)
    edges = [(5, 3), (1, 5), (3, 9), (9, 1)]
    assert tne.embed(pd.DataFrame(edges, columns=["from", "to"]), dim=2).nodes == [5, 3, 1, 9]
    assert tne.embed(np.array(edges).T, dim=2).nodes == [1, 3, 5, 9]
    assert tne.embed(np.array(edges), nodes=range(10), dim=2).nodes == list(range(10))
    matrix = sparse.coo_array(([1, 1, 1, 0], ([0, 0, 1, 2], [1, 1, 2, 3])), shape=(4, 4))
    assert tne.info(matrix)["total_weight"] == 3 and matrix.nnz == 4
    assert tne.embed(matrix, nodes="dcba", dim=2).nodes == list("dcba")


def test_any_hashable_is_a_node_of_its_own():
    odd = [1, "1", "'1'", 2.5, (1, "a"), frozenset("xy"), object(), "a\nb", "", " ", "é", "e\u0301", b"1", "\ud800"]
    graph = nx.relabel_nodes(planted(lambda node: node + 100), dict(enumerate(odd, 100)))
    graph.add_node("alone")
    embedding = tne.embed(graph, dim=16)
    assert embedding.nodes == list(graph) and not np.array_equal(embedding[1], embedding["1"])
    groups = dict(graph.nodes(data="group"))
    assert all(groups[embedding.similar(node, 1)["node"][0]] == 0 for node in odd)
    assert embedding.to_pandas().index.tolist() == list(graph)
    assert tne.evaluate_labels(embedding, groups, repeats=2)["accuracy"].min() > 0.9
    with pytest.raises(ValueError, match="no node '150'; did you mean 150"):
        embedding.similar("150")


def test_direction_parallel_edges_and_attributes_count_as_in_graphml():
    graph = nx.MultiDiGraph(planted().to_directed())
    graph.remove_edges_from(list(graph.edges)[::3])
    graph.add_edges_from(list(graph.edges())[:50])
    nx.set_edge_attributes(graph, 2.0, "strength")
    nx.write_graphml(graph, "g.graphml")
    command("embed g.graphml -o cli.npz --dim 16")
    assert_same(tne.embed(graph, dim=16))
    assert tne.info(graph)["total_weight"] == 2 * graph.number_of_edges()
    plain = tne.info(graph, weight=None, directed=False)
    assert not plain["weighted"] and not plain["directed"]


def test_two_sides_keep_their_own_ids_even_when_they_share_them():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"user": rng.integers(0, 40, 400), "item": rng.integers(0, 25, 400)})
    links = tne.predict_links(table, per_node=2, dim=8)
    pairs = set(zip(links["source"], links["target"], strict=True))
    assert links["target"].max() < 25 and not pairs & set(table.itertuples(index=False, name=None))
    embedding = pickle.loads(pickle.dumps(tne.embed(table, dim=8)))
    assert all(node.startswith("right-") for node in embedding.similar("right-3")["node"])
    assert all(isinstance(node, int) for node in embedding.similar(3)["node"].tolist())
    assert tne.info(nx.davis_southern_women_graph())["bipartite"]
    assert tne.info(nx.path_graph(5), bipartite=True)["nodes"] == 5


def test_features_in_any_shape_give_the_bytes_of_their_file():
    graph = planted()
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.normal(size=90), "size": rng.integers(1, 9, 90)}, list(graph)).astype("f4")
    nx.set_node_attributes(graph, table.to_dict("index"))
    nx.write_edgelist(graph, "edges.txt", data=False)
    table.astype("f8").rename_axis("node").to_csv("features.csv")
    command("embed edges.txt --features features.csv -o cli.npz --dim 8")
    shuffled = table.astype("f8").sample(frac=1, random_state=0)
    for features in [shuffled, shuffled.reset_index(names="node"), table.to_numpy(), ["age", "size"], "features.csv"]:
        assert_same(tne.embed(graph, features=features, dim=8))
    words = sparse.csr_array(np.eye(3)[[group for _, group in graph.nodes(data="group")]])
    assert tne.embed(graph, features=words, dim=8).vectors.shape == (90, 8 + 2 * 3)
    table.loc[1000] = [1, 2]
    assert tne.embed(graph, features=table, dim=8).nodes[-1] == 1000


@pytest.mark.parametrize(
    ("graph", "settings", "error", "words"),
    [
        (3.5, {}, TypeError, "not a float"),
        (nx.empty_graph(3), {}, ValueError, "no edges"),
        (nx.Graph(), {}, ValueError, "no edges"),
        (pd.DataFrame({"source": [], "target": []}), {}, ValueError, "no edges"),
        ([(1, 2, -1.0)], {}, ValueError, "from 1 to 2.*min_weight=0"),
        ([(1, 2, "x")], {}, ValueError, "weights must be numbers"),
        ([(1, 2, None)], {}, ValueError, "from 1 to 2"),
        ([(1, 2), (None, 2)], {}, ValueError, "position 1 lacks"),
        (pd.DataFrame({"a": ["x"], "b": ["y"], "c": ["z"]}), {}, ValueError, "columns="),
        (np.ones((3, 3)), {}, ValueError, "two ways"),
        (np.ones((5, 4)), {}, ValueError, "not 4"),
        (nx.path_graph(3), {"weight": "w"}, ValueError, "unknown edge attribute"),
        ("absent.csv", {}, FileNotFoundError, "absent.csv"),
        ("karate", {"dims": 3}, ValueError, "did you mean `dim`"),
        ("karate", {"dim": -1}, ValueError, "`dim`"),
        ("karate", {"dim": object()}, TypeError, "`dim`"),
        ("karate", {"p": float("nan")}, ValueError, "`p`"),
        ("karate", {"seed": -1}, ValueError, "`seed`"),
        ("karate", {"threads": 0}, ValueError, "`threads`"),
        ("karate", {"directed": "yes"}, ValueError, "directed"),
        ("karate", {"memory": "1kB"}, ValueError, r"memory=\.\.\."),
        ("karate", {"features": np.ones((3, 2))}, ValueError, "34 nodes"),
    ],
)
def test_bad_input_raises_an_error_in_pythons_terms(graph, settings, error, words):
    with pytest.raises(error, match=words):
        tne.embed(graph, **settings)


def test_nodes_orders_an_adjacency_frame_and_names_a_matrix():
    graph = planted()
    frame, backwards = nx.to_pandas_adjacency(graph), list(graph)[::-1]
    expected = tne.embed(graph, dim=8)[backwards].tobytes()
    for table in [frame, frame.rename(columns=str)]:
        assert tne.embed(table, nodes=backwards, dim=8).vectors.tobytes() == expected

    matrix = sparse.random(30, 20, 0.3, random_state=1)
    assert tne.embed(matrix, dim=8).nodes == [*range(30), *(f"right-{column}" for column in range(20))]
    names = [f"user {row}" for row in range(30)] + [f"item {column}" for column in range(20)]
    offers = tne.predict_links(matrix, nodes=names, per_node=2)
    rows, columns = ([names.index(name) for name in offers[end]] for end in ["source", "target"])
    assert not matrix.toarray()[rows, np.array(columns) - 30].any()
    with pytest.raises(ValueError, match="30 rows and then its 20 columns"):
        tne.embed(matrix, nodes=names[:30])


def test_a_view_of_edges_is_refused():
    for view in [nx.MultiGraph(planted()).edges, nx.DiGraph(planted()).edges, planted().edges(data="weight")]:
        with pytest.raises(TypeError, match="the NetworkX graph itself"):
            tne.info(view)


@pytest.mark.parametrize(("name", "ending"), [("", "parquet"), ("", "csv"), ("a ", "csv")])
def test_a_name_that_a_format_would_lose_is_refused(name, ending):
    embedding = tne.embed([("a", "b"), ("b", name), (name, "a"), ("a", "c")], dim=2)
    with pytest.raises(ValueError, match="can't hold the name"):
        embedding.save(f"e.{ending}")
    embedding.save("e.npz")
    assert sorted(tne.load("e.npz").nodes) == sorted(embedding.nodes)
