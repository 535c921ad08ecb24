"""Predicting labels, and scoring vectors against them."""

import os
from typing import Any

import pandas as pd

from tne._columns import is_path, label_pairs, node_attribute, refuse_unknown, split_table
from tne._data import load_data
from tne._embedding import Embedding, as_embedding, in_callers_order
from tne._nodes import Nodes, as_index
from tne._session import only_session, take_session, to_json


def label_argument(labels: Any, graph: Any, nodes: Nodes, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The labels for the compiled half, and the caller's own label for each name. Removes a file's keywords."""
    refuse_unknown(graph, labels)
    labels = node_attribute(graph, labels) or labels
    if is_path(labels):
        return (os.fspath(labels), keywords.pop("node_column", None), keywords.pop("label_column", None)), {}
    return label_pairs(labels, nodes)


def _by_repeat(measures: list[tuple[str, int, float]]) -> pd.DataFrame:
    table = pd.DataFrame(measures, columns=["metric", "repeat", "value"])
    wide = table.pivot(index="repeat", columns="metric", values="value")
    return wide[table["metric"].unique().tolist()].rename_axis(columns=None)


def evaluate_labels(embedding: Any, labels: Any, *, split: Any = None, **settings: Any) -> pd.DataFrame:
    """How well logistic regression on the vectors predicts the labels: a row for each split of the nodes.

    `labels` is a dict, a Series, a value for each node in order, or a file; a list or a set is several labels.
    The settings are those of `[classify]`, such as `train_ratio`, `train_per_class`, `repeats` and `c`.
    Your own `split` is `{"train": nodes, "test": nodes}`, a list of those, or a file.

    >>> graph = nx.karate_club_graph()
    >>> scores = tne.evaluate_labels(tne.embed(graph, dim=8), dict(graph.nodes(data="club")), repeats=5)
    >>> scores.columns.tolist(), bool(scores["accuracy"].mean() > 0.8)
    (['micro_f1', 'macro_f1', 'accuracy', 'roc_auc'], True)
    """
    session, embedding = take_session(settings), as_embedding(embedding)
    given, _ = label_argument(labels, None, embedding._nodes, settings)
    parts = split if isinstance(split, list) else [split]
    files = [os.fspath(part) for part in parts] if all(is_path(part) and os.path.isfile(part) for part in parts) else []
    if is_path(split):
        files = [os.fspath(split)]
    table = None if split is None or files else split_table(split, embedding._nodes)
    return _by_repeat(embedding._compiled(session).evaluate_labels(session, given, to_json(settings), table, files))


def evaluate_clusters(embedding: Any, labels: Any, *, graph: Any = None, **settings: Any) -> pd.DataFrame:
    """One row with the `nmi` and `ari` of k-means on the vectors and, given the `graph`, its `modularity`.

    >>> tne.evaluate_clusters(tne.embed("karate", dim=8), "karate", restarts=3).columns.tolist()
    ['nmi', 'ari']
    """
    session, embedding = take_session(settings), as_embedding(embedding)
    given, _ = label_argument(labels, graph, embedding._nodes, settings)
    data = None if graph is None else load_data(graph, settings, session).native
    return _by_repeat(embedding._compiled(session).evaluate_clusters(session, given, to_json(settings), data))


def predict_labels(graph: Any, labels: Any, *, all_labels: bool = False, **settings: Any) -> pd.DataFrame:
    """Each unlabelled `node` with its likely `label` and that one's `probability`, or with `all_labels`.

    In place of the graph, it takes its `Embedding`. `labels` may also name an attribute of the graph's nodes.

    >>> tne.predict_labels(nx.karate_club_graph(), {0: "A", 1: "A", 3: "A", 30: "B", 32: "B", 33: "B"}).shape
    (28, 3)
    """
    session = take_session(settings)
    if isinstance(graph, Embedding):
        embedding = graph
        given, own_labels = label_argument(labels, None, embedding._nodes, settings)
        only_session(settings)
    else:
        columns = {name: settings.pop(name, None) for name in ["node_column", "label_column"]}
        data = load_data(graph, settings, session)
        given, own_labels = label_argument(labels, graph, data.nodes, columns)
        data.native.refuse_labels(session, given)
        embedding = Embedding._of(data.native.embed(session, to_json(settings), None), data.nodes)
    nodes, vectors = embedding._nodes, embedding._compiled(session)
    (rows, found, probabilities), classes = vectors.predict_labels(session, given, all_labels)
    predicted = as_index([own_labels.get(name, name) for name in classes]).take(found)
    table = pd.DataFrame({"node": nodes.at(rows), "label": predicted, "probability": probabilities})
    return in_callers_order(table, nodes, rows)
