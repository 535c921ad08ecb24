"""Graphs that tne hands to the caller."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tne import _native
from tne._data import load_data
from tne._listing import Listing
from tne._nodes import Nodes, as_index
from tne._session import count, only_session, take_session, to_json


@dataclass(frozen=True, repr=False, eq=False)
class Graph:
    """A graph as arrays. Every function of tne takes one, and a method of your own is given one.

    >>> graph, _ = tne.generate(nodes=100, edges=300)
    >>> graph
    Graph(100 nodes, 300 undirected edges)
    >>> graph.to_scipy().shape, graph.to_networkx().number_of_edges()
    ((100, 100), 300)
    """

    nodes: list[Any]
    """The nodes, in the order of a matrix's rows."""
    edges: NDArray[np.int64]
    """A row for each edge, with the positions of its two ends among the nodes."""
    weights: NDArray[np.float32] | None
    directed: bool
    is_second: NDArray[np.bool_] | None = None
    """If it has two sides, which nodes are on the second."""

    @staticmethod
    def _of(edges: _native.Edges, nodes: Nodes) -> "Graph":
        ends, sides = nodes.positions[edges.ends()].reshape(-1, 2), nodes.canonical.sides()
        is_second = None if sides is None else np.array(sides[1])[nodes.rows]
        return Graph(list(nodes.items), ends, edges.weights(), edges.is_directed(), is_second)

    def _listing(self) -> Listing:
        everyone = np.arange(len(self.nodes))
        listing = Listing(
            self.nodes, self.edges[:, 0], self.edges[:, 1], self.weights, firsts=everyone, directed=self.directed
        )
        if self.is_second is not None and not self.is_second[listing.sources].any():
            listing.firsts, listing.seconds = listing.firsts[~self.is_second], listing.firsts[self.is_second]
            listing.two_sided = True
        return listing

    def __repr__(self) -> str:
        return f"Graph({len(self.nodes)} nodes, {len(self.edges)} {'' if self.directed else 'un'}directed edges)"

    def to_pandas(self) -> pd.DataFrame:
        """The edges, as the columns `source`, `target` and, if there are weights, `weight`."""
        index = as_index(self.nodes)
        table = pd.DataFrame({"source": index.take(self.edges[:, 0]), "target": index.take(self.edges[:, 1])})
        return table if self.weights is None else table.assign(weight=self.weights)

    def to_scipy(self) -> Any:
        """The adjacency matrix as a `csr_array`, which is symmetric unless the graph is directed."""
        from scipy import sparse

        weights = np.ones(len(self.edges), np.float32) if self.weights is None else self.weights
        matrix = sparse.csr_array((weights, tuple(self.edges.T.astype(np.int32))), shape=(len(self.nodes),) * 2)
        return matrix if self.directed else matrix.maximum(matrix.T).tocsr()

    def to_networkx(self) -> Any:
        """A `networkx.Graph` or `DiGraph`."""
        import networkx as nx

        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.nodes)
        add = graph.add_edges_from if self.weights is None else graph.add_weighted_edges_from
        add(self.to_pandas().itertuples(index=False, name=None))
        return graph


def generate(**settings: Any) -> tuple[Graph, pd.Series]:
    """A random graph with planted communities, and each node's community.

    The settings are those of `tne generate`: `nodes`, `edges` (ten a node), `communities`, `mixing` and `exponent`.

    >>> graph, labels = tne.generate(nodes=200, communities=4, seed=1)
    >>> labels.nunique()
    4
    """
    session = take_session(settings)
    if "nodes" in settings:
        settings.setdefault("edges", 10 * count("nodes", settings["nodes"]))
    edges, labels = _native.generate(session, to_json(settings))
    numbers = list(range(len(labels)))
    nodes = Nodes(edges.names(), numbers, edges.names().texts(), is_typed=True)
    return Graph._of(edges, nodes), pd.Series(labels, name="label").astype(int)


def info(graph: Any, **settings: Any) -> dict[str, Any]:
    """How a graph is read: its nodes, edges, components, and whether it has weights, direction or two sides.

    >>> tne.info("karate")["edges"]
    78
    """
    session = take_session(settings)
    data = load_data(graph, settings, session)
    only_session(settings)
    return dict(json.loads(data.native.info(session)))
