"""The caller's own nodes, and the names and rows that they have in the compiled half."""

import unicodedata
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tne import _native


def _has_steady_text(item: object) -> bool:
    """Whether it prints the same in every process, as an address or the order of a set does not."""
    if isinstance(item, tuple):
        return all(map(_has_steady_text, item))
    kind: Any = type(item)
    return not isinstance(item, frozenset) and (kind.__str__, kind.__repr__) != (object.__str__, object.__repr__)


def names_of(items: list[Any]) -> list[str]:
    """A distinct text for each of some distinct items. Where it can, it is what a file would hold."""
    kinds = set(map(type, items))
    if kinds <= {int}:
        return list(map(str, items))
    if kinds <= {str} and (joined := "".join(items)).isascii() and joined.isprintable():
        return items
    names = [str(item) if _has_steady_text(item) else f"#{position}" for position, item in enumerate(items)]
    names = [unicodedata.normalize("NFC", name) for name in names]
    taken: set[str] = set()
    # Of 1 and "1", the number keeps its name, whichever comes first.
    for position in sorted(range(len(items)), key=lambda position: isinstance(items[position], str)):
        name = names[position]
        while name in taken or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            name = ascii(name)
        taken.add(name)
        names[position] = name
    return names


def as_index(items: list[Any]) -> pd.Index:
    """An index that holds the items as they are: tuples stay whole, and 1 beside 2.5 stays an integer."""
    is_uniform = len(set(map(type, items))) == 1 and isinstance(items[0], int | str)
    return pd.Index(items, dtype=None if is_uniform else object, tupleize_cols=False)


class Nodes:
    """Nodes in the caller's order, each with its name and its row among `canonical`."""

    def __init__(
        self, canonical: _native.NodeNames, items: list[Any], names: list[str], is_typed: bool, order: Any = None
    ) -> None:
        """Takes the `items` in this `order`, without those that `canonical` lacks, and adds the names that none has.

        Nodes from a file are not `is_typed`: they are texts, and the number 7 finds the node "7".
        """
        rows = canonical.rows(names)
        if order is not None or (rows < 0).any():
            kept = np.arange(len(rows)) if order is None else np.asarray(order)
            kept = kept[rows[kept] >= 0]
            items, names = (np.fromiter(own, object, len(own))[kept].tolist() for own in [items, names])
            rows = rows[kept]
        if len(rows) < len(canonical):
            others, texts = np.setdiff1d(np.arange(len(canonical)), rows), canonical.texts()
            added = [texts[row] for row in others]
            items, names, rows = items + added, names + added, np.concatenate([rows, others])
        self.canonical, self.items, self.names, self.rows, self.is_typed = canonical, items, names, rows, is_typed

    @staticmethod
    def of_file(canonical: _native.NodeNames) -> "Nodes":
        return Nodes(canonical, [], [], is_typed=False)

    def among(self, canonical: _native.NodeNames) -> "Nodes":
        """The same nodes, as far as another graph or embedding has them."""
        return Nodes(canonical, self.items, self.names, self.is_typed)

    def __len__(self) -> int:
        return len(self.items)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.items, self.names, self.is_typed, self._second_side())

    def _second_side(self) -> tuple[str, set[str]] | None:
        if (sides := self.canonical.sides()) is None:
            return None
        return sides[0], {name for name, is_second in zip(self.canonical.texts(), sides[1], strict=True) if is_second}

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        """The position of each row among the items."""
        return np.argsort(self.rows).astype(np.int64)

    @cached_property
    def index(self) -> pd.Index:
        return as_index(self.items)

    @cached_property
    def _position_of(self) -> dict[Hashable, int]:
        return {item: position for position, item in enumerate(self.items)}

    def get(self, node: Hashable) -> int | None:
        """The position of `node`, if it is one."""
        return self._position_of.get(node if self.is_typed else unicodedata.normalize("NFC", str(node)))

    def find(self, node: Hashable) -> int:
        """The position of `node`, or an error that suggests a near one."""
        if (position := self.get(node)) is not None:
            return position
        twin = self.items[self.positions[self.canonical.find(str(node))]]
        raise ValueError(f"there is no node {node!r}; did you mean {twin!r}?")

    def name_all(self, nodes: Iterable[Any]) -> list[str]:
        """The name of each of `nodes`. One that isn't among these gets a name that none of these has."""
        nodes = list(nodes)
        positions = [self.get(node) for node in nodes]
        strangers = list(
            dict.fromkeys(node for node, position in zip(nodes, positions, strict=True) if position is None)
        )
        fresh = dict(zip(strangers, names_of(strangers), strict=True))
        taken = set(self.names) if fresh else set()
        for node in fresh:
            while fresh[node] in taken:
                fresh[node] = ascii(fresh[node])
        return [
            fresh[node] if position is None else self.names[position]
            for node, position in zip(nodes, positions, strict=True)
        ]

    def at(self, rows: NDArray[np.uint32]) -> pd.Index:
        """The nodes in these `rows`."""
        return self.index.take(self.positions[rows])


def _restore(items: list[Any], names: list[str], is_typed: bool, second_side: tuple[str, set[str]] | None) -> Nodes:
    return Nodes(_native.NodeNames(names, second_side), items, names, is_typed)
