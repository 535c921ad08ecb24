"""tne as a step of a scikit-learn pipeline."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tne._embed import embed


class NodeEmbedder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns nodes into their vectors. `fit` embeds the whole `graph`, and never sees the labels.

    Its parameters are the keywords of `tne.embed`, so a grid search can tune any of them.

    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> model = make_pipeline(tne.NodeEmbedder(nx.karate_club_graph()), LogisticRegression())
    >>> model.fit([0, 1, 32, 33], ["A", "A", "B", "B"]).predict([3, 30]).tolist()
    ['A', 'B']
    """

    def __init__(self, graph: Any = None, **settings: Any) -> None:
        self.graph = graph
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"graph": self.graph, **self._settings}

    def set_params(self, **params: Any) -> "NodeEmbedder":
        self.graph = params.pop("graph", self.graph)
        self._settings = self._settings | params
        return self

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self._settings.items())
        return f"NodeEmbedder(<{type(self.graph).__name__}>{settings})"

    def fit(self, X: Any = None, y: Any = None) -> "NodeEmbedder":
        """Embeds the graph into `embedding_`."""
        self.embedding_ = embed(self.graph, **self._settings)
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """The vector of each node in `X`, which is a sequence of nodes or a table with one column of them."""
        check_is_fitted(self)
        if len(getattr(X, "shape", ())) == 2:
            if X.shape[1] != 1:
                raise ValueError(f"expected one column of nodes, not {X.shape[1]}")
            X = np.asarray(X)[:, 0]
        nodes = [node[0] if isinstance(node, list) and len(node) == 1 else node for node in X]
        return self.embedding_.vectors[[self.embedding_._nodes.find(node) for node in nodes]]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array([f"d{column}" for column in range(self.embedding_.vectors.shape[1])], object)
