"""The peers that need NumPy 1: numpy1.py STAGE EDGES OUTPUT.npz prints their seconds."""

import sys
import time
from typing import Any

import networkx as nx
import numpy as np


def rolx(graph: Any) -> tuple[Any, Any, float]:
    from graphrole import RecursiveFeatureExtractor, RoleExtractor

    start = time.perf_counter()
    roles = RoleExtractor(n_roles=None)
    roles.extract_role_factors(RecursiveFeatureExtractor(graph).extract_features())
    return roles.node_role_factor.index, roles.node_role_factor.to_numpy(), time.perf_counter() - start


def bigclam(graph: Any) -> tuple[Any, Any, float]:
    from cdlib.algorithms import big_clam

    start = time.perf_counter()
    found = big_clam(nx.convert_node_labels_to_integers(graph), dimensions=80)
    seconds = time.perf_counter() - start
    members = np.zeros((len(graph), len(found.communities)))
    for column, nodes in enumerate(found.communities):
        members[list(nodes), column] = 1
    return list(graph), members, seconds


if __name__ == "__main__":
    nodes, vectors, seconds = {"rolx": rolx, "bigclam": bigclam}[sys.argv[1]](nx.read_edgelist(sys.argv[2]))
    np.savez(sys.argv[3], nodes=np.array([str(node) for node in nodes]), vectors=vectors)
    print(seconds)
