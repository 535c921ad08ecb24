"""A graph of any kind, with all that comes with it, as a data set of the compiled half."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tne import _native
from tne._columns import feature_argument, is_path, label_pairs, node_attribute, refuse_unknown, split_table
from tne._listing import Listing, listing_of
from tne._nodes import Nodes, as_index, names_of
from tne._session import take, to_json


@dataclass
class Data:
    native: _native.Data
    nodes: Nodes
    listed: dict[str, Any]
    """The caller's node for each name that it was listed under, before any side's prefix."""

    def own_ids(self, rows: NDArray[np.uint32]) -> pd.Index:
        """The nodes in these rows, with those of a second side under the ids that the caller gave them."""
        nodes = self.nodes
        sides = nodes.canonical.sides()
        if sides is None or not sides[0]:
            return nodes.at(rows)
        prefix, is_second = sides
        ids = [
            name.removeprefix(prefix) if is_second[row] else name for row, name in enumerate(nodes.canonical.texts())
        ]
        return as_index([self.listed.get(name, name) for name in ids]).take(rows)


def take_reading(keywords: dict[str, Any]) -> dict[str, Any]:
    """Removes the keywords that say how a graph is read, and spells them as a spec does."""
    reading = take(keywords, set(_native.data_settings()) - {"graph", "generate"})
    if "weight" in keywords:
        weight = keywords.pop("weight")
        reading |= {"unweighted": True} if weight is None else {"weight_column": weight}
    if reading.get("directed") is False:
        reading["undirected"] = True
    for name in {"weight_column", "time_column"} & set(reading):
        reading[name] = None if reading[name] is None else str(reading[name])
    if isinstance(reading.get("columns"), list | tuple):
        reading["columns"] = [str(column) for column in reading["columns"]]
    return {name: value for name, value in reading.items() if value is not None}


def load_data(graph: Any, keywords: dict[str, Any], session: _native.Session) -> Data:
    """Reads `graph`, and removes the keywords that are about it."""
    reading = take_reading(keywords)
    for name in ["features", "labels"]:
        refuse_unknown(graph, reading.get(name))
    held = take(
        reading,
        [name for name in ["features", "labels", "split", "test_edges"] if _is_held(graph, name, reading.get(name))],
    )
    nodes = keywords.pop("nodes", None)
    reading.setdefault("name", None if is_path(graph) else "graph")
    if is_path(graph):
        if nodes is not None:
            raise TypeError("`nodes` goes with an array or a table of edges, not with a file")
        reading["graph"] = os.fspath(graph)
        opened = _native.Opened.read(session, to_json(reading))
        own, listed = Nodes.of_file(opened.names()), dict[str, Any]()
    else:
        opened, own, listed = _opened(_listing(graph, reading, nodes), reading, session)

    features = feature_argument(held["features"], graph, own) if "features" in held else None
    labels = held.get("labels")
    pairs = None if labels is None else label_pairs(node_attribute(graph, labels) or labels, own)[0]
    split = split_table(held["split"], own) if "split" in held else None
    tested = _test_edges(held["test_edges"], own, reading, session) if "test_edges" in held else None
    native = opened.complete(session, to_json(reading), features, pairs, split, tested)
    if len(native.names()) != len(own):
        own = _with_featured(own, held.get("features"), native.names())
    return Data(native, own, listed)


def _is_held(graph: Any, name: str, given: Any) -> bool:
    """Whether it is in memory, rather than the name of a file or, for a split, of several."""
    if name == "split" and isinstance(given, list) and given and all(map(is_path, given)):
        return not any(map(os.path.exists, given))
    return bool(node_attribute(graph, given)) if is_path(given) else given is not None


def _listing(graph: Any, reading: dict[str, Any], nodes: Any) -> Listing:
    listing: Listing = graph._listing() if hasattr(graph, "_listing") else listing_of(graph, reading)
    if nodes is None:
        return listing
    nodes = nodes.tolist() if hasattr(nodes, "tolist") else list(nodes)
    if len(set(nodes)) < len(nodes):
        raise ValueError("`nodes` lists a node twice")
    if listing.is_nameless:
        return _named(listing, nodes)
    position = {node: index for index, node in enumerate(listing.nodes)}
    if unlisted := position.keys() - set(nodes):
        raise ValueError(f"the graph has a node that `nodes` lacks: {unlisted.pop()!r}")
    listing.order = [position.setdefault(node, len(position)) for node in nodes]
    listing.firsts = np.append(listing.firsts, np.arange(len(listing.nodes), len(position), dtype=np.uint32))
    listing.nodes = list(position)
    return listing


def _named(matrix: Listing, nodes: list[Any]) -> Listing:
    """Gives names to a matrix's rows and, if it isn't square, then to its columns."""
    height, width = len(matrix.firsts), len(matrix.seconds)
    offset = height if matrix.two_sided else 0
    if len(nodes) != offset + width:
        wanted = f"{height} rows and then its {width} columns" if matrix.two_sided else f"{height} rows"
        raise ValueError(f"`nodes` must name the matrix's {wanted}, but has {len(nodes)} names")
    return replace(matrix, nodes=nodes, targets=matrix.targets + offset, seconds=matrix.seconds + offset)


def _opened(
    listing: Listing, reading: dict[str, Any], session: _native.Session
) -> tuple[_native.Opened, Nodes, dict[str, Any]]:
    items, names = listing.nodes, names_of(listing.nodes)
    opened = _native.Opened.of_listing(session, to_json(reading), names, listing)
    sides = opened.names().sides()
    order, listed = listing.order, {}
    if sides and sides[0]:
        # The second side follows the first, in the same order.
        listed, seconds = dict(zip(names, items, strict=True)), [sides[0] + name for name in names]
        order = None if order is None else np.concatenate([order, np.asarray(order) + len(names)])
        items, names = items + seconds, names + seconds
    return opened, Nodes(opened.names(), items, names, is_typed=True, order=order), listed


def _test_edges(edges: Any, nodes: Nodes, reading: dict[str, Any], session: _native.Session) -> _native.Opened:
    sides = nodes.canonical.sides()
    shares_ids = bool(sides and sides[0])
    own = {"columns": reading["columns"]} if "columns" in reading else {}
    own |= {"unweighted": True, "bipartite": shares_ids, "directed": True}
    listing = _listing(edges, own, None)
    listing.two_sided = shares_ids
    return _native.Opened.of_listing(session, to_json(own), nodes.name_all(listing.nodes), listing)


def _with_featured(nodes: Nodes, features: Any, canonical: _native.NodeNames) -> Nodes:
    """The nodes of the whole data set, in which a row of features can add one."""
    if hasattr(features, "columns") and "node" in features.columns:
        candidates = list(features["node"])
    else:
        candidates = list(
            features.index if isinstance(features, pd.DataFrame | pd.Series) else getattr(features, "nodes", [])
        )
        candidates += list(features) if isinstance(features, dict) else []
    added = [node for node in dict.fromkeys(candidates) if nodes.is_typed and nodes.get(node) is None]
    return Nodes(canonical, nodes.items + added, nodes.names + nodes.name_all(added), nodes.is_typed)
