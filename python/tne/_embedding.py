"""Vectors with their nodes."""

from collections.abc import Hashable, Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tne import _native
from tne._nodes import Nodes, names_of
from tne._session import count, only_session

if TYPE_CHECKING:
    from tne._map import Map

_SHOWN = 3


class Embedding:
    """A vector for each node: row `i` of `vectors` belongs to `nodes[i]`.

    `tne.embed` and `tne.load` return one. Vectors from elsewhere become one like this:

    >>> embedding = tne.Embedding(["a", "b", "c"], [[1, 0], [1, 0.1], [0, 1]])
    >>> embedding["c"]
    array([0., 1.], dtype=float32)
    >>> embedding.similar("a", top=1)["node"].tolist()
    ['b']
    """

    vectors: NDArray[np.float32]

    def __init__(self, nodes: Iterable[Hashable], vectors: ArrayLike) -> None:
        items = nodes.tolist() if hasattr(nodes, "tolist") else list(nodes)
        self.vectors = np.array(vectors, np.float32)
        if self.vectors.ndim != 2 or len(self.vectors) != len(items) or not self.vectors.size:
            raise ValueError(f"{len(items)} nodes don't fit vectors of shape {self.vectors.shape}")
        if len(set(items)) < len(items):
            raise ValueError("a node has two vectors")
        names = names_of(items)
        self._nodes = Nodes(_native.NodeNames(names), items, names, is_typed=True)

    @staticmethod
    def _of(computed: _native.Computed, nodes: Nodes) -> "Embedding":
        embedding = object.__new__(Embedding)
        embedding._nodes = nodes
        embedding.vectors = computed.take(nodes.rows).reshape(len(nodes), -1)
        return embedding

    def _compiled(self, session: _native.Session, nodes: Nodes | None = None) -> _native.Vectors:
        """Made for each call, so that it follows any change to `vectors`."""
        nodes = self._nodes if nodes is None else nodes
        if len(self.vectors) != len(nodes):
            raise ValueError(f"{len(nodes)} nodes don't fit vectors of shape {self.vectors.shape}")
        values = np.ascontiguousarray(self.vectors, np.float32).ravel()
        return _native.Vectors(session, nodes.canonical, values, nodes.positions)

    @property
    def nodes(self) -> list[Any]:
        """The caller's own nodes, in the caller's order. Those of a file are texts."""
        return self._nodes.items

    def __len__(self) -> int:
        return len(self._nodes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.nodes)

    def __contains__(self, node: Hashable) -> bool:
        return self._nodes.get(node) is not None

    def __getitem__(self, nodes: Any) -> NDArray[np.float32]:
        """The vector of a node, or the vectors of a list or an array of nodes, or of those that a mask marks."""
        if isinstance(nodes, list | np.ndarray | pd.Series) and pd.api.types.infer_dtype(nodes) == "boolean":
            return np.asarray(self.vectors[np.asarray(nodes, bool)])
        try:
            if isinstance(nodes, list | np.ndarray | pd.Series | pd.Index):
                return self.vectors[[self._nodes.find(node) for node in nodes]]
            return np.asarray(self.vectors[self._nodes.find(nodes)])
        except ValueError as error:
            raise KeyError(str(error)) from None

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self.nodes[:_SHOWN])) + (", ..." if len(self) > _SHOWN else "")
        return f"Embedding({len(self)} nodes, {self.vectors.shape[1]} dimensions; nodes {shown})"

    def to_pandas(self) -> pd.DataFrame:
        """The vectors, with the nodes as the index and the columns `d0`, `d1`, ..."""
        columns = [f"d{column}" for column in range(self.vectors.shape[1])]
        return pd.DataFrame(self.vectors, self._nodes.index.rename("node"), columns, copy=True)

    def to_gensim(self) -> Any:
        """gensim's `KeyedVectors`, like `model.wv` in the node2vec package. Its keys are the nodes as texts."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(self._nodes.names, self.vectors)
        return keyed

    def save(self, path: str | PathLike[str], **resources: Any) -> None:
        """Writes the file that `tne embed` would: .parquet, .csv, .npz, or .emb for word2vec text."""
        session = only_session(resources)
        self._compiled(session).write(session, path)

    def similar(self, node: Hashable, top: int = 10, **resources: Any) -> pd.DataFrame:
        """The `top` nodes nearest to `node`, with their `cosine`, the nearest first."""
        session, row = only_session(resources), int(self._nodes.rows[self._nodes.find(node)])
        _, others, cosines = self._compiled(session).similar(session, row, count("top", top))
        return pd.DataFrame({"node": self._nodes.at(others), "cosine": cosines})

    def all_similar(self, top: int = 10, *, exact: bool = False, **resources: Any) -> pd.DataFrame:
        """Every `node` with each `neighbour` and `cosine`. Past 20,000 nodes it is approximate, unless `exact`."""
        session = only_session(resources)
        rows, others, cosines = self._compiled(session).all_similar(session, count("top", top), exact)
        table = pd.DataFrame({"node": self._nodes.at(rows), "neighbour": self._nodes.at(others), "cosine": cosines})
        return in_callers_order(table, self._nodes, rows)

    def plot(
        self,
        path: str | PathLike[str] | None = None,
        *,
        labels: Any = None,
        values: Any = None,
        graph: Any = None,
        names: Any = None,
        method: str = "tsne",
        title: str = "Embedding",
        **settings: Any,
    ) -> "Map":
        """A map of the nodes, which a notebook shows as a page to explore. With a `path`, it is also saved.

        Its colours are the `labels`, or else the `values`, which are numbers, or else the communities of `graph`.
        Given the `graph`, a click on a node shows its edges, and the others may name its nodes' attributes.
        `names` are shown in place of the nodes. `method` is "tsne" or "pca".

        >>> tne.embed("karate", dim=8).plot(labels="karate")
        Map(34 nodes)
        """
        from tne._map import Map

        drawn = Map(self, labels, values, graph, names, method, title, settings)
        if path is not None:
            drawn.save(path)
        return drawn


def in_callers_order(table: pd.DataFrame, nodes: Nodes, rows: NDArray[np.uint32]) -> pd.DataFrame:
    """`table`, whose lines are about the nodes in these `rows`, sorted as the caller has those nodes."""
    return table.take(np.argsort(nodes.positions[rows], kind="stable")).reset_index(drop=True)


def load(path: str | PathLike[str], **resources: Any) -> Embedding:
    """Reads an embedding in any format that the command line does. Its nodes are texts, which numbers also find.

    >>> tne.embed("karate", dim=8).save("karate.parquet")
    >>> tne.load("karate.parquet")[1].shape
    (8,)
    """
    computed = _native.Computed.read(only_session(resources), path)
    return Embedding._of(computed, Nodes.of_file(computed.names()))


def as_embedding(given: Any) -> Embedding:
    """An embedding, from itself, its file, or a data frame whose index holds the nodes."""
    if isinstance(given, str | PathLike):
        return load(given)
    if isinstance(given, pd.DataFrame):
        frame = given.set_index("node") if "node" in given.columns else given
        return Embedding(frame.index, frame.to_numpy())
    if not isinstance(given, Embedding):
        raise TypeError(f"expected an Embedding, not a {type(given).__name__}; tne.Embedding(nodes, vectors) makes one")
    return given
