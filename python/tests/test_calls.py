"""Each call agrees with its command."""

import io
import json
import logging
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from common import command, planted
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import tne


@pytest.fixture
def graph():
    graph = planted()
    nx.write_edgelist(graph, "edges.txt", data=False)
    pd.Series(dict(graph.nodes(data="group")), name="label").rename_axis("node").to_csv("labels.csv")
    return graph


def test_labels_are_scored_and_predicted_as_by_the_command(graph):
    embedding, groups = tne.embed(graph, method="rolx"), dict(graph.nodes(data="group"))
    embedding.save("e.parquet")
    theirs = json.loads(command("eval classify e.parquet --labels labels.csv --repeats 3 --json"))
    for labels in [groups, pd.Series(groups), list(groups.values()), np.eye(3)[list(groups.values())], "labels.csv"]:
        for vectors in [embedding, embedding.to_pandas()]:
            assert tne.evaluate_labels(vectors, labels, repeats=3)["roc_auc"].mean() == pytest.approx(theirs["roc_auc"])
    assert tne.evaluate_labels("e.parquet", groups, repeats=3)["macro_f1"].mean() == pytest.approx(theirs["macro_f1"])

    is_train = np.array(embedding.nodes) % 3 == 0
    pd.DataFrame({"node": embedding.nodes, "part": np.where(is_train, "train", "test")}).to_csv("s.csv", index=False)
    theirs = json.loads(command("eval classify e.parquet --labels labels.csv --split s.csv --json"))["roc_auc"]
    by_nodes = {"train": range(0, 90, 3), "test": [node for node in graph if node % 3]}
    for split in [by_nodes, [by_nodes] * 2, {"train": is_train, "test": ~is_train}, "s.csv", pd.read_csv("s.csv")]:
        assert tne.evaluate_labels(embedding, groups, split=split)["roc_auc"].mean() == pytest.approx(theirs)

    predicted = tne.predict_labels(graph, {node: ("g", group) for node, group in groups.items() if node % 2}, dim=8)
    assert predicted["node"].tolist() == [node for node in graph if node % 2 == 0]
    assert predicted["label"].tolist() == [("g", groups[node]) for node in predicted["node"]]
    with pytest.raises(ValueError, match="repeats the labels"):
        tne.predict_labels(graph, {node: groups[node] for node in range(0, 90, 2)}, features="group")
    assert tne.evaluate_clusters(tne.embed(graph, dim=8), "group", graph=graph).loc[0, "ari"] == 1


def test_links_are_scored_and_predicted_as_by_the_command(graph):
    theirs = pd.read_csv(io.StringIO(command("predict edges.txt --node 7 --top 4 --dim 8")))
    pd.testing.assert_frame_equal(tne.predict_links(graph, node=7, top=4, dim=8), theirs, check_dtype=False)
    theirs = json.loads(command("eval links edges.txt --test-ratio 0.2 --dim 8 --json"))
    scores = tne.evaluate_links(graph, test_ratio=0.2, dim=8)
    assert scores["auc"].to_dict() == theirs["auc"] and scores.loc["combined", "mrr"] == theirs["mrr"]["combined"]

    train, test = tne.split_links(graph, test_ratio=0.2)
    held = list(test[test["is_edge"]][["source", "target"]].itertuples(index=False, name=None))
    assert all(graph.has_edge(*edge) and not train.to_networkx().has_edge(*edge) for edge in held)
    given = tne.evaluate_links(train, test_edges=held, dim=8)
    assert given.loc["resource_allocation", "mrr"] == scores.loc["resource_allocation", "mrr"]
    dated = nx.to_pandas_edgelist(graph).sample(frac=1, random_state=0)
    dated["day"] = pd.date_range("2020-01-01", periods=len(dated))
    train, _ = tne.split_links(dated, time_column="day", test_ratio=0.25)
    assert train.to_networkx().has_edge(*dated.iloc[0, :2]) and not train.to_networkx().has_edge(*dated.iloc[-1, :2])


def test_extend_keeps_old_vectors_even_when_a_new_node_takes_an_old_name():
    graph = planted(str)
    old = tne.embed(graph, dim=8)
    graph.add_edges_from([(1, "60"), (1, "61")])
    graph.remove_node("5")
    grown = tne.extend(graph, old, dim=8)
    assert grown.nodes == [*graph, "5"] and np.array_equal(grown[old.nodes], old.vectors)
    assert int(grown.similar(1, 1)["node"][0]) >= 60
    aligned = tne.embed(graph, align=old, dim=8)
    assert aligned.nodes == list(graph) and np.corrcoef(aligned["7"], old["7"])[0, 1] > 0.9


def test_neighbours_maps_and_gensim_agree(graph):
    embedding = tne.embed(graph, dim=8)
    embedding.save("e.npz")
    nearest = embedding.similar(7, 3)["node"].tolist()
    assert embedding.all_similar(3).query("node == 7")["neighbour"].tolist() == nearest
    assert [int(key) for key, _ in embedding.to_gensim().most_similar("7", topn=3)] == nearest
    command("plot e.npz -o map.csv")
    drawn = embedding.plot("map.svg", values=dict(graph.degree))
    theirs = pd.read_csv("map.csv", dtype={"x": "f4", "y": "f4"}).set_index("node").loc[list(graph)].reset_index()
    pd.testing.assert_frame_equal(drawn.to_pandas(), theirs, check_exact=True)
    assert drawn._repr_html_().startswith("<iframe") and "<script" not in drawn._repr_html_()


def test_a_function_is_scored_on_the_same_splits_and_never_sees_a_test_edge(graph):
    seen = []

    def twin(own, seed):
        seen.append((own.nodes, len(own.edges)))
        embedding = tne.embed(own, method="spectral", dim=4, seed=seed)
        return {node: embedding[node] for node in reversed(own.nodes)}

    spec = {
        "datasets": [{"graph": graph, "labels": "group"}],
        "methods": [twin, {"method": "spectral", "dim": 4}],
        "classify": {"repeats": 3},
        "links": {"operator": "l2"},
    }
    scores = tne.run(spec, out="out", seeds=[0, 1])
    values = scores.groupby("method")["value"].agg(list)
    assert values["twin"] == values["spectral"] and len(values["twin"]) == 14
    assert scores["value"].tolist() == pd.read_parquet("out/scores.parquet")["value"].tolist()
    assert all(nodes == list(graph) for nodes, _ in seen)
    assert sorted(edges < graph.number_of_edges() for _, edges in seen) == [False, False, True, True]
    assert "pass" in tne.check("out", against="out")

    with pytest.raises(ZeroDivisionError):
        tne.run(spec | {"methods": [lambda own, seed: 1 / 0]})
    with pytest.raises(ValueError, match="don't fit"):
        tne.run(spec | {"methods": [lambda own, seed: np.ones((3, 2))]})


def test_a_spec_from_a_path_has_the_commands_scores_and_a_check_raises():
    command("init")
    command("run quickstart.toml --set datasets=karate --set walks=5 --out theirs")
    scores = tne.run("quickstart.toml", datasets="karate", walks=5)
    assert scores["value"].tolist() == pd.read_parquet("theirs/scores.parquet")["value"].tolist()
    tne.run("quickstart.toml", out="worse", datasets="karate", walks=5, dim=1, epochs=1)
    with pytest.raises(AssertionError, match="DROP"):
        tne.check("worse", against="theirs")


def test_the_estimator_is_cloned_and_tuned_in_a_pipeline():
    graph = planted("n{}".format)
    nodes, groups = zip(*graph.nodes(data="group"), strict=True)
    embedder = tne.NodeEmbedder(graph, method="spectral")
    assert clone(embedder).get_params()["method"] == "spectral"
    search = GridSearchCV(make_pipeline(embedder, LogisticRegression()), {"nodeembedder__dim": [1, 2]}, cv=2)
    search.fit(pd.DataFrame({"node": nodes}), groups)
    assert search.best_params_ == {"nodeembedder__dim": 2} and search.best_score_ > 0.95


def test_a_caveat_is_a_warning_at_the_callers_line_and_news_is_logged(caplog):
    with caplog.at_level(logging.INFO, "tne"), pytest.warns(tne.Note, match="ignores the edges' weights") as caught:
        tne.embed(nx.karate_club_graph(), method="rolx")
    assert [note.filename for note in caught] == [__file__] and "34 nodes" in caplog.text


def test_what_could_be_read_in_two_ways_is_not_guessed(graph):
    embedding, groups = tne.embed(graph, dim=8), graph.nodes(data="group")
    assert np.array_equal(embedding[np.arange(90) < 3], embedding.vectors[:3])
    assert tne.evaluate_labels(embedding, groups, repeats=2)["accuracy"].min() > 0.9
    with pytest.warns(tne.Note, match="joined by their index"):
        tne.evaluate_labels(embedding, pd.Series([group for _, group in groups]), repeats=1)
    with pytest.raises(ValueError, match="one type"):
        tne.embed(nx.to_pandas_edgelist(graph).astype({"source": str}))

    datasets = [{"graph": own, "labels": "group"} for own in [graph, graph.subgraph(range(60))]]
    spec = {"datasets": datasets, "classify": {"repeats": 1}}
    scores = tne.run(spec | {"methods": [lambda own, seed: embedding, lambda own, seed: embedding[own.nodes]]})
    assert scores["method"].nunique() == 2 and scores["value"].min() > 0.9
    with pytest.raises(ValueError, match="default index"):
        tne.run(spec | {"methods": [lambda own, seed: pd.DataFrame(embedding[own.nodes])]})


def test_features_mean_the_same_in_every_shape():
    graph = planted()
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), list(graph), ["a", "b"])
    table["day"] = [f"2020-01-{1 + node % 3:02}" for node in graph]

    def embedded(features):
        return tne.embed(graph, dim=8, features=features).vectors.tobytes()

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert embedded(table.to_dict("index")) == embedded(table)
    assert embedded(table["day"].tolist()) == embedded(table["day"])
    with pytest.raises(ValueError, match="no attribute of the nodes"):
        embedded("gruop")


def test_a_node_that_leaves_and_returns_keeps_its_stored_vector():
    graph = planted()
    old = tne.embed(graph, dim=8)
    old.save("old.parquet")
    between = tne.extend(graph.subgraph(set(graph) - {5}), "old.parquet")
    assert tne.extend(graph, between).vectors.tobytes() == old.vectors.tobytes()


def test_a_function_gets_each_data_sets_own_nodes():
    graphs, seen = [planted(), planted(lambda node: str(89 - node))], []

    def own(graph, seed):
        seen.append(graph.nodes)
        return graph.to_scipy().toarray()

    tne.run({"datasets": [{"graph": graph, "labels": "group"} for graph in graphs], "methods": [own], "classify": {}})
    assert seen == [list(graph) for graph in graphs]


def test_a_map_of_some_nodes_takes_the_whole_graph_but_not_another():
    graph = planted()
    some = list(graph)[:20]
    part = tne.Embedding(some, tne.embed(graph, dim=8)[some])
    assert len(part.plot(graph=graph).to_pandas()) == 20
    with pytest.raises(ValueError, match="20 of 20 vectors are for no node of the graph"):
        part.plot(graph=nx.path_graph("abc"))
