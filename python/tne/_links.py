"""Predicting links, and scoring that on held-out edges."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from tne import _native
from tne._data import load_data
from tne._embedding import in_callers_order
from tne._graph import Graph
from tne._session import count, take, take_session, to_json


def predict_links(
    graph: Any, *, top: int = 20, per_node: int | None = None, node: Hashable | list[Any] = None, **settings: Any
) -> pd.DataFrame:
    """The likeliest missing links as `source`, `target` and `log_odds`, the best first.

    They are the `top` of the whole graph, or of the given `node` or list of nodes, or else `per_node` for every node.
    With two sides, such as users and items, `source` is on the first.

    >>> links = tne.predict_links(nx.karate_club_graph(), node=0, top=3)
    >>> links["source"].tolist()
    [0, 0, 0]
    """
    session = take_session(settings)
    data = load_data(graph, settings, session)
    asked = [] if node is None else node if isinstance(node, list | np.ndarray | pd.Series | pd.Index) else [node]
    if node is not None and not len(asked):
        raise ValueError("`node` is an empty list")
    names = [data.nodes.names[data.nodes.find(one)] for one in asked]
    each = None if per_node is None else count("per_node", per_node)
    sources, targets, odds = data.native.predict_links(session, to_json(settings), names, count("top", top), each)
    table = pd.DataFrame({"source": data.own_ids(sources), "target": data.own_ids(targets), "log_odds": odds})
    return in_callers_order(table, data.nodes, sources) if per_node is not None and node is None else table


def evaluate_links(graph: Any, *, ranking: bool = True, **settings: Any) -> pd.DataFrame:
    """Holds out edges, embeds the rest, and scores each way to predict them: a row for each, baselines included.

    It holds out `test_ratio` of the edges at random, or the latest by `time_column`, or the `test_edges` that you give.
    Without `ranking` it measures only the `auc`, which is faster.

    >>> scores = tne.evaluate_links("karate", test_ratio=0.2)
    >>> bool(scores.loc["combined", "recall_at_20"] > 0)
    True
    """
    session = take_session(settings)
    task = take(settings, _native.link_settings()) | {"ranking": ranking}
    data = load_data(graph, settings, session)
    scores = data.native.evaluate_links(session, to_json(settings), to_json(task))
    return pd.DataFrame(
        [dict(measures) for _, measures in scores], pd.Index([name for name, _ in scores], name="scorer")
    )


def split_links(graph: Any, **settings: Any) -> tuple[Graph, pd.DataFrame]:
    """The split of `evaluate_links`: the graph to train on, and the test pairs as `source`, `target` and `is_edge`.

    >>> train, test = tne.split_links("karate", test_ratio=0.1)
    >>> len(train.edges) + int(test["is_edge"].sum())
    78
    """
    session = take_session(settings)
    data = load_data(graph, settings, session)
    edges, (sources, targets, marks) = data.native.split_links(session, to_json(settings))
    nodes = data.nodes.among(edges.names())
    pairs = pd.DataFrame({"source": nodes.at(sources), "target": nodes.at(targets), "is_edge": marks > 0})
    return Graph._of(edges, nodes), pairs
