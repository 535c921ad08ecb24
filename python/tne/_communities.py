"""Communities and roles."""

import json
from typing import Any

import pandas as pd

from tne._data import load_data
from tne._embedding import in_callers_order
from tne._session import count, only_session, take_session, to_json


def communities(graph: Any, model: str = "louvain", **settings: Any) -> pd.DataFrame:
    """Each `node` with its `community` and that one's `probability`. `attrs["modularity"]` rates them.

    The models are louvain, leiden, lda, hmm and bigclam, under which a node may have several rows.

    >>> triangles = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 3)]
    >>> tne.communities(triangles, "leiden")["community"].tolist()
    [0, 0, 0, 1, 1, 1]
    """
    session = take_session(settings)
    data = load_data(graph, settings, session)
    (rows, found, probabilities), modularity = data.native.communities(session, to_json({"topics": model} | settings))
    table = pd.DataFrame({"node": data.nodes.at(rows), "community": found.astype(int), "probability": probabilities})
    table = in_callers_order(table, data.nodes, rows)
    table.attrs["modularity"] = modularity
    return table


def roles(graph: Any, roles: int | None = None, **settings: Any) -> pd.DataFrame:
    """Each `node` with its main structural `role`, and its share in each: `role_0`, `role_1`, ...

    It finds at most `roles`, and by default as many as describe the graph best.
    `pd.DataFrame(table.attrs["meanings"])` has the mean degree, triangles and so on of each role's nodes.

    >>> tne.roles("karate", roles=2).columns.tolist()
    ['node', 'role', 'role_0', 'role_1']
    """
    session = take_session(settings)
    data = load_data(graph, settings, session)
    only_session(settings)
    main, shares, meanings = data.native.roles(session, None if roles is None else count("roles", roles))
    table = pd.DataFrame(shares.reshape(len(main), -1)).add_prefix("role_")
    table.insert(0, "role", main)
    table = table.take(data.nodes.rows).reset_index(drop=True)
    table.insert(0, "node", data.nodes.index)
    table.attrs["meanings"] = pd.DataFrame(**json.loads(meanings)).to_dict("list")
    return table
