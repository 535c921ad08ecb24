"""The map of an embedding."""

import html
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from tne import _native
from tne._columns import by_node, node_attribute
from tne._data import load_data
from tne._embedding import Embedding
from tne._labels import label_argument
from tne._nodes import Nodes
from tne._session import only_session, take_session

_HEIGHT = 640


@dataclass
class Looks:
    """What a map shows besides its points, by row. The compiled half reads these attributes."""

    title: str
    labels: Any
    values: tuple[str, list[float | None]] | None
    names: list[str | None]


def _by_row(what: str, given: Any, graph: Any, nodes: Nodes) -> list[Any]:
    attribute = node_attribute(graph, given)
    if isinstance(given, str) and not attribute:
        raise ValueError(f"`{what}` names an attribute of the nodes of `graph`, and there is no {given!r}")
    values: list[Any] = [None] * len(nodes)
    for node, value in by_node(what, attribute or given, nodes):
        if (position := nodes.get(node)) is not None:
            values[nodes.rows[position]] = value
    if all(value is None for value in values):
        raise ValueError(f"none of the {what} is for a node, such as {nodes.items[0]!r}")
    return values


def _numbers(values: Any, graph: Any, nodes: Nodes) -> tuple[str, list[float | None]]:
    title = values if isinstance(values, str) else getattr(values, "name", None) or "value"
    numbers = np.array(_by_row("values", values, graph, nodes), float)
    return str(title), [number if np.isfinite(number) else None for number in numbers.tolist()]


class Map:
    """What `Embedding.plot` returns. A notebook shows it as a page to explore."""

    def __init__(
        self,
        embedding: Embedding,
        labels: Any,
        values: Any,
        graph: Any,
        names: Any,
        method: str,
        title: str,
        settings: dict[str, Any],
    ) -> None:
        if labels is not None and values is not None:
            raise TypeError("a map is coloured by `labels` or by `values`, not by both")
        self._session, self._nodes = take_session(settings), embedding._nodes
        shown = [] if names is None else _by_row("names", names, graph, self._nodes)
        looks = Looks(
            title,
            None if labels is None else label_argument(labels, graph, self._nodes, settings)[0],
            None if values is None else _numbers(values, graph, self._nodes),
            [None if name is None else str(name) for name in shown],
        )
        self._data = None if graph is None else load_data(graph, settings, self._session).native
        only_session(settings)
        self._vectors = embedding._compiled(self._session)
        self._view = _native.MapView(self._session, self._vectors, method, looks, self._data)

    def __repr__(self) -> str:
        return f"Map({len(self._nodes)} nodes)"

    def to_pandas(self) -> pd.DataFrame:
        """Each `node` with its `x` and `y`."""
        x, y = self._view.points().reshape(-1, 2)[self._nodes.rows].T
        return pd.DataFrame({"node": self._nodes.index, "x": x, "y": y})

    def to_html(self) -> str:
        """The page, which needs no other file."""
        return self._view.page(self._session, self._vectors, self._data)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it as .html, .png, .svg, .pdf or .csv."""
        self._view.write(self._session, self._vectors, self._data, path)

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {_HEIGHT}px; border: 1px solid #ddd"
        page = html.escape(self.to_html())
        return f'<iframe title="Map" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
