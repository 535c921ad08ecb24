"""What the caller knows of the nodes, in any shape, as the compiled half takes it."""

import csv
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tne import _native
from tne._listing import is_a, is_sparse, is_table, to_pandas
from tne._nodes import Nodes, as_index, names_of
from tne._session import warn


def is_path(thing: object) -> bool:
    return isinstance(thing, str | os.PathLike)


def node_attribute(graph: Any, name: Any) -> dict[Any, Any] | None:
    """The nodes' values of the attribute `name`, if `graph` is an object that has it."""
    if is_a(graph, "networkx", "Graph") and isinstance(name, str):
        return {node: value for node, value in graph.nodes(data=name) if value is not None} or None
    if is_a(graph, "igraph", "Graph") and isinstance(name, str) and name in graph.vs.attributes():
        nodes = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
        return dict(zip(nodes, graph.vs[name], strict=True))
    return None


def refuse_unknown(graph: Any, name: Any) -> None:
    """Raises if `name` is a bare word that names no attribute of the nodes, no file and no data set."""
    is_word = isinstance(name, str) and not {".", "/", os.sep} & set(name)
    if is_word and not (node_attribute(graph, name) or os.path.exists(name) or name in _native.dataset_names()):
        advice = "; for an attribute of the nodes, pass the graph too, or a dict" if graph is None else ""
        raise ValueError(f"{name!r} is no attribute of the nodes, no file and no data set{advice}")


def _is_missing(value: Any) -> bool:
    return value == "" if isinstance(value, str) else bool(pd.api.types.is_scalar(value) and pd.isna(value))


def may_count_rows(index: pd.Index, nodes: Nodes) -> bool:
    """Whether `index` is pandas' default, and would mean something else if it counted the nodes' rows."""
    is_default = isinstance(index, pd.RangeIndex) and index.name is None and index.equals(pd.RangeIndex(len(nodes)))
    return is_default and nodes.names != [str(row) for row in index]


def _warn_of_default(what: str, index: pd.Index, nodes: Nodes) -> None:
    if may_count_rows(index, nodes):
        warn(f"the {what} are joined by their index, which counts from 0; if they go by position, pass an array")


def _node_frame(what: str, table: Any) -> pd.DataFrame:
    """A table whose index holds its nodes: the column `node`, or else the index that it has."""
    frame = to_pandas(table)
    if "node" in frame.columns:
        return frame.drop(columns="node").set_axis(as_index(frame["node"].tolist()))
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None and {"id", "name"} & set(frame.columns):
        raise ValueError(
            f"it is unclear which column of the {what} holds the nodes; call it `node`, or make it the index"
        )
    return frame


def by_node(what: str, given: Any, nodes: Nodes) -> list[tuple[Any, Any]]:
    """Pairs of a node and its value, without missing values, from a mapping, a table, or a value for each node."""
    if is_table(given):
        frame = _node_frame(what, given)
        if frame.shape[1] != 1:
            raise ValueError(f"a table of {what} needs one column besides its nodes; pass that column as a Series")
        given = frame.iloc[:, 0]
    if isinstance(given, pd.Series):
        _warn_of_default(what, given.index, nodes)
    if is_a(given, "networkx.classes.reportviews", "NodeDataView", "DiDegreeView"):
        given = dict(given)
    if isinstance(given, Mapping | pd.Series):
        pairs = list(given.items())
    elif is_path(given) or not hasattr(given, "__len__"):
        raise TypeError(f"{what} can't be a {type(given).__name__}")
    elif len(given) != len(nodes):
        raise ValueError(f"there are {len(given)} {what} for {len(nodes)} nodes; a dict can leave some out")
    else:
        pairs = list(zip(nodes.items, given.tolist() if hasattr(given, "tolist") else given, strict=True))
    return [(node, value) for node, value in pairs if not _is_missing(value)]


def label_pairs(labels: Any, nodes: Nodes) -> tuple[list[tuple[str, str]], dict[str, Any]]:
    """Pairs of a node's name and a label's, and the caller's label for each such name."""
    if is_sparse(labels) or (isinstance(labels, np.ndarray) and labels.ndim == 2):
        labels = _of_indicators(labels)
    pairs = [
        (node, label)
        for node, own in by_node("labels", labels, nodes)
        for label in (own if isinstance(own, list | set | np.ndarray) else [own])
    ]
    classes = list(dict.fromkeys(label for _, label in pairs))
    name_of = dict(zip(classes, names_of(classes), strict=True))
    if pairs and all(nodes.get(node) is None for node, _ in pairs):
        raise ValueError(f"the labels are for nodes like {pairs[0][0]!r}, and the nodes are like {nodes.items[0]!r}")
    names = nodes.name_all(node for node, _ in pairs)
    named = [(name, name_of[label]) for name, (_, label) in zip(names, pairs, strict=True)]
    return named, {name: label for label, name in name_of.items()}


def _of_indicators(matrix: Any) -> list[Any]:
    """Each row's labels, from one column of labels or a column of 0s and 1s for each."""
    matrix = matrix.toarray() if is_sparse(matrix) else np.asarray(matrix)
    if matrix.shape[1] == 1:
        return list(matrix[:, 0].tolist())
    if not np.isin(matrix, [0, 1]).all():
        raise ValueError("a matrix of labels has a column of 0s and 1s for each label")
    return [np.flatnonzero(row).tolist() for row in matrix]


def _csv(frame: pd.DataFrame, nodes: Nodes) -> str:
    named = frame.set_axis(pd.Index(nodes.name_all(frame.index), dtype=object, name="node"))
    return str(named.to_csv(quoting=csv.QUOTE_NONNUMERIC))


def split_table(split: Any, nodes: Nodes) -> str:
    """CSV from `{"train": nodes, "test": nodes}`, from each node's part, or from a list of either."""
    if is_table(split):
        return _csv(_node_frame("split", split), nodes)
    if isinstance(split, tuple):
        raise TypeError('name the parts of a split, as in {"train": nodes, "test": nodes}')
    is_several = isinstance(split, list) and all(isinstance(one, Mapping | pd.Series) for one in split)
    rows = [
        (node, part, repeat)
        for repeat, one in enumerate(split if is_several else [split])
        for node, part in _parts(one, nodes)
    ]
    frame = pd.DataFrame([row[1:] for row in rows], as_index([row[0] for row in rows]), ["part", "repeat"])
    return _csv(frame, nodes)


def _parts(split: Any, nodes: Nodes) -> list[tuple[Any, Any]]:
    if not isinstance(split, Mapping) or all(isinstance(part, str) for part in split.values()):
        return by_node("parts", split, nodes)
    pairs = []
    for part, members in split.items():
        is_mask = len(members) > 0 and all(isinstance(member, bool | np.bool_) for member in members)
        chosen = [node for node, is_in in by_node("marks", members, nodes) if is_in] if is_mask else members
        pairs += [(node, part) for node in chosen]
    return pairs


def feature_argument(features: Any, graph: Any, nodes: Nodes) -> Any:
    """Features as arrays in the canonical order, or as a table in CSV."""
    wanted = [features] if isinstance(features, str) else features
    if isinstance(wanted, list) and wanted and all(isinstance(name, str) for name in wanted):
        if len(wanted) != len(nodes) or node_attribute(graph, wanted[0]):
            return _csv(_of_attributes(graph, wanted, nodes), nodes)
        features = dict(zip(nodes.items, wanted, strict=True))
    if is_a(features, "networkx.classes.reportviews", "NodeDataView", "DiDegreeView"):
        features = dict(features)
    if hasattr(features, "vectors"):
        features = features.to_pandas()
    if isinstance(features, Mapping):
        features = pd.Series(list(features.values()), as_index(list(features)))
    if isinstance(features, pd.Series) and len(features) and all(isinstance(row, Mapping) for row in features):
        features = pd.DataFrame(features.tolist(), features.index)
    if isinstance(features, pd.Series):
        features = features.to_frame("feature" if features.name is None else features.name)
    if is_table(features):
        frame = _node_frame("features", features)
        _warn_of_default("features", frame.index, nodes)
        return _csv(_with_plain_lists(frame), nodes)
    matrix = features.tocsr() if is_sparse(features) else np.asarray(features, np.float32)
    if matrix.ndim not in (1, 2) or matrix.shape[0] != len(nodes):
        raise ValueError(f"features of shape {matrix.shape} don't have a row for each of {len(nodes)} nodes")
    ordered: Any = matrix[nodes.positions]
    if is_sparse(ordered):
        return (
            np.diff(ordered.indptr).astype(np.uint32),
            ordered.indices.astype(np.uint32),
            ordered.data.astype(np.float32),
        )
    return ordered.ravel()


def _of_attributes(graph: Any, names: list[str], nodes: Nodes) -> pd.DataFrame:
    columns = {}
    for name in names:
        if (values := node_attribute(graph, name)) is None:
            raise ValueError(f"the graph's nodes have no attribute {name!r}")
        columns[name] = [values.get(node) for node in nodes.items]
    return _with_plain_lists(pd.DataFrame(columns, nodes.index))


def _with_plain_lists(frame: pd.DataFrame) -> pd.DataFrame:
    """NumPy would print a long array in a cell with most of it left out."""
    frame = frame.copy()
    for position in np.flatnonzero(frame.dtypes == np.dtype(object)):
        cells = frame.iloc[:, position]
        frame.isetitem(position, [_plain_cell(cell) for cell in cells])
    return frame


def _plain_cell(cell: Any) -> Any:
    return str(np.asarray(cell).tolist()) if isinstance(cell, np.ndarray | list | tuple) else cell
