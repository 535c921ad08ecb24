"""From a graph to vectors."""

import re
from os import PathLike
from typing import Any

import numpy as np

from tne import _native
from tne._data import load_data
from tne._embedding import Embedding, as_embedding
from tne._nodes import Nodes
from tne._session import take_session, to_json


def embed(
    graph: Any, method: str | None = None, *, save_topics: str | PathLike[str] | None = None, **settings: Any
) -> Embedding:
    """Gives each node of `graph` a vector, by the default recipe unless a `method` is named.

    Any setting of docs/settings.md is a keyword, such as `dim`, `p`, `q` or `topics`. So is any that says how a graph
    is read, such as `directed`, `weight` or `columns`. `features` appends what is known of the nodes. `extend=old`
    and `align=old` do what the functions of those names do.

    >>> edges = [("ann", "bob"), ("bob", "cy"), ("cy", "ann"), ("cy", "dee")]
    >>> tne.embed(edges, method="node2vec", p=4, dim=8, seed=1)
    Embedding(4 nodes, 8 dimensions; nodes 'ann', 'bob', 'cy', ...)
    """
    settings["method"] = method
    olds = [(old, name == "extend") for name in ["extend", "align"] if (old := settings.pop(name, None)) is not None]
    if len(olds) + (save_topics is not None) > 1:
        raise TypeError("give only one of `extend`, `align` and `save_topics`")
    if olds:
        return _anchored(graph, *olds[0], settings)
    session = take_session(settings)
    data = load_data(graph, settings, session)
    return Embedding._of(data.native.embed(session, to_json(settings), save_topics), data.nodes)


def extend(graph: Any, old: Any, **settings: Any) -> Embedding:
    """Keeps every vector of the `old` embedding, bit for bit, and places the other nodes of `graph` among them.

    >>> graph = nx.karate_club_graph()
    >>> old = tne.embed(graph, dim=8)
    >>> graph.add_edge("new", 0)
    >>> bool((tne.extend(graph, old).vectors[:34] == old.vectors).all())
    True
    """
    return _anchored(graph, old, True, settings)


def align(graph: Any, old: Any, **settings: Any) -> Embedding:
    """Embeds `graph` afresh, in the coordinates of the `old` embedding. Give the settings that made that."""
    return _anchored(graph, old, False, settings)


def _anchored(graph: Any, old: Any, keeps: bool, settings: dict[str, Any]) -> Embedding:
    session, old = take_session(settings), as_embedding(old)
    data = load_data(graph, settings, session)
    nodes, before = data.nodes, old._nodes
    # A node's name can depend on the others, as with 1 and "1", so the old nodes take the graph's.
    if before.is_typed and (names := nodes.name_all(before.items)) != before.names:
        before = Nodes(_native.NodeNames(names), before.items, names, is_typed=True)
    placed = data.native.anchored(session, to_json(settings), old._compiled(session, before), keeps)
    gone = np.flatnonzero(nodes.canonical.rows(before.names) < 0)
    departed = [before.items[i] for i in gone]
    if not before.is_typed and all(isinstance(node, int | np.integer) for node in nodes.items):
        # A file holds texts, but these nodes were numbers like the others.
        departed = [int(name) if re.fullmatch("0|-?[1-9][0-9]*", name) else name for name in departed]
    items, names = nodes.items + departed, nodes.names + [before.names[i] for i in gone]
    return Embedding._of(placed, Nodes(placed.names(), items, names, nodes.is_typed))


def walks(graph: Any, **settings: Any) -> list[list[Any]]:
    """The walks that a method such as `deepwalk` or `node2vec` trains on, as lists of nodes.

    >>> [len(walk) for walk in tne.walks([(1, 2)], walks=1, length=5)]
    [5, 5]
    """
    session = take_session(settings)
    data = load_data(graph, settings, session)
    rows, lengths = data.native.walks(session, to_json(settings))
    visited = data.nodes.at(rows).tolist()
    return [visited[end - length : end] for end, length in zip(np.cumsum(lengths).tolist(), lengths, strict=True)]
