"""Fast, reproducible node embeddings, and experiments on them.

>>> import networkx as nx, tne
>>> embedding = tne.embed(nx.karate_club_graph(), dim=16)
>>> embedding
Embedding(34 nodes, 16 dimensions; nodes 0, 1, 2, ...)
>>> embedding.nodes[:3], embedding.vectors.shape
([0, 1, 2], (34, 16))

A graph is a NetworkX or igraph graph, a SciPy matrix, a NumPy array of edges, a pandas, polars or Arrow table, a path,
or the name of a public data set. Every function also takes `seed`, `threads` and `memory`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tne._native import VERSION as __version__

if TYPE_CHECKING:
    from tne._communities import communities, roles
    from tne._embed import align, embed, extend, walks
    from tne._embedding import Embedding, load
    from tne._estimator import NodeEmbedder as NodeEmbedder
    from tne._graph import Graph, generate, info
    from tne._labels import evaluate_clusters, evaluate_labels, predict_labels
    from tne._links import evaluate_links, predict_links, split_links
    from tne._map import Map
    from tne._session import Note
    from tne._specs import check, run

# A name's module is imported on first use, so that the command starts without pandas and nothing needs scikit-learn.
_MODULES = {
    "_communities": ["communities", "roles"],
    "_embed": ["align", "embed", "extend", "walks"],
    "_embedding": ["Embedding", "load"],
    "_estimator": ["NodeEmbedder"],
    "_graph": ["Graph", "generate", "info"],
    "_labels": ["evaluate_clusters", "evaluate_labels", "predict_labels"],
    "_links": ["evaluate_links", "predict_links", "split_links"],
    "_map": ["Map"],
    "_session": ["Note"],
    "_specs": ["check", "run"],
}

__all__ = [
    "Embedding", "Graph", "Map", "Note", "__version__", "align", "check", "communities", "embed", "evaluate_clusters",
    "evaluate_labels", "evaluate_links", "extend", "generate", "info", "load", "predict_labels", "predict_links",
    "roles", "run", "split_links", "walks",
]  # fmt: skip


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"tne.{module}"), name)
        raise AttributeError(f"module 'tne' has no attribute {name!r}")
