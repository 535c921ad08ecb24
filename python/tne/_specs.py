"""Running specs, and checking their results."""

import json
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tne import _native
from tne._columns import is_path, may_count_rows
from tne._data import Data, load_data
from tne._embedding import Embedding, as_embedding
from tne._graph import Graph
from tne._listing import is_sparse
from tne._nodes import Nodes
from tne._session import only_session, take_session, to_json

_IN_MEMORY = ["graph", "labels", "features", "split", "test_edges"]


@dataclass
class Request:
    """The compiled half reads these attributes."""

    path: Any
    document: str
    overrides: str
    datasets: list[_native.Data]
    dispatch: Any
    out: Any
    reports: bool


@dataclass
class _Objects:
    """The graphs and functions of a spec, which its document only refers to."""

    session: _native.Session
    datasets: list[Data] = field(default_factory=list)
    functions: list[Callable[..., Any]] = field(default_factory=list)

    def document(self, spec: Mapping[str, Any]) -> dict[str, Any]:
        document = dict(spec)
        for key, refer in [("datasets", self._dataset), ("methods", self._method)]:
            if key in spec:
                given = spec[key] if isinstance(spec[key], list | tuple) else [spec[key]]
                document[key] = [refer(item) for item in given]
        return document

    def _dataset(self, given: Any) -> Any:
        table = dict(given) if isinstance(given, Mapping) else {"graph": given}
        parts = [table[key] for key in _IN_MEMORY if table.get(key) is not None]
        if all(is_path(part) or (isinstance(part, list) and all(map(is_path, part))) for part in parts):
            return given
        name = table.setdefault("name", f"graph {len(self.datasets) + 1}" if self.datasets else "graph")
        self.datasets.append(load_data(table.pop("graph", None), table, self.session))
        only_session(table)
        return {"name": name}

    def _method(self, given: Any) -> Any:
        block = dict(given) if isinstance(given, Mapping) else {"method": given}
        function = block.pop("function", None) or block.get("method")
        if not callable(function):
            return block
        self.functions.append(function)
        own = getattr(function, "__name__", "function")
        namesakes = sum(getattr(other, "__name__", "function") == own for other in self.functions)
        name = block.get("name", own if namesakes == 1 else f"{own} {namesakes}")
        return block | {"name": name, "method": "function", "function": len(self.functions) - 1}

    def dispatch(self, number: int, edges: _native.Edges, seed: int) -> NDArray[np.float32]:
        """Runs a function on a data set's graph, or on what a split leaves of one."""
        canonical = edges.names()
        holders = {size: data for data in reversed(self.datasets) if (size := data.native.size_if_holding(edges))}
        nodes = holders[min(holders)].nodes.among(canonical) if holders else Nodes.of_file(canonical)
        vectors = _rows_for(nodes, self.functions[number](Graph._of(edges, nodes), seed))
        return vectors[nodes.positions].ravel()


def _rows_for(nodes: Nodes, returned: Any) -> NDArray[np.float32]:
    """A row for each of `nodes`, from such rows or from vectors by node."""
    if isinstance(returned, Mapping):
        returned = Embedding(list(returned), list(returned.values()))
    if is_sparse(returned):
        returned = returned.toarray()
    if isinstance(returned, pd.DataFrame) and may_count_rows(returned.index, nodes):
        raise ValueError("the function's data frame has the default index; give it `graph.nodes`, or return an array")
    if not isinstance(returned, Embedding | pd.DataFrame):
        if not isinstance(returned, list) and not hasattr(returned, "__array__"):
            kind = type(returned).__name__
            raise TypeError(f"the function must return an array, a dict, a data frame or an Embedding, not a {kind}")
        return Embedding(nodes.items, returned).vectors
    try:
        return as_embedding(returned)[nodes.items]
    except KeyError as error:
        raise ValueError(f"the function's result lacks a vector: {error.args[0]}") from None


def run(spec: Any, out: str | PathLike[str] | None = None, **overrides: Any) -> pd.DataFrame:
    """Runs a spec, given as a path or a dict, and returns its scores: one measurement a row.

    With `out`, the tables, plots and report go to that folder. Other keywords override settings, like `--set`.
    In a dict, a data set's `graph`, `labels`, `features` and `split` may be objects. A method may be a function
    `f(graph, seed)`, which gets a `tne.Graph` and returns a row for each of `graph.nodes`, or vectors by node.

    >>> def adjacency(graph, seed):
    ...     return graph.to_scipy().toarray()
    >>> data = {"graph": nx.karate_club_graph(), "labels": "club"}
    >>> scores = tne.run({"datasets": [data], "methods": [adjacency, {"method": "rolx"}], "classify": {"repeats": 3}})
    >>> scores["method"].unique().tolist()
    ['adjacency', 'rolx']
    """
    if not is_path(spec) and not isinstance(spec, Mapping):
        raise TypeError(f"a spec is a path or a dict, not a {type(spec).__name__}")
    if "seed" in overrides:
        overrides["seeds"] = overrides.pop("seed")
    objects = _Objects(take_session(overrides))
    document = to_json({} if is_path(spec) else objects.document(spec))
    with tempfile.TemporaryDirectory() as scratch:
        request = Request(
            path=spec if is_path(spec) else None,
            document=document,
            overrides=to_json(overrides),
            datasets=[data.native for data in objects.datasets],
            dispatch=objects.dispatch if objects.functions else None,
            out=scratch if out is None else out,
            reports=out is not None,
        )
        return pd.DataFrame(dict(json.loads(_native.run(objects.session, request))))


def check(
    folder: str | PathLike[str],
    against: str | PathLike[str] | None = None,
    *,
    tolerance: float | None = None,
    exact: bool = False,
) -> str:
    """Compares a run's scores with its spec's expected values, or with an earlier run, as `tne check` does.

    It returns what it found, and raises `AssertionError` with the same on a drop or a missing cell.
    """
    found, failure = _native.check(take_session({}), folder, against, tolerance, exact)
    if failure:
        raise AssertionError(found + failure)
    return found
