"""The peers that need NumPy 1: numpy1.py STAGE EDGES OUTPUT.npz prints their seconds."""

import sys
import tempfile
import time
from typing import Any

import networkx as nx
import numpy as np

WALKS, LENGTH, P, Q = 10, 40, 0.5, 2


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


def node2vec(graph: Any) -> tuple[Any, Any, float]:
    from node2vec import Node2Vec

    start = time.perf_counter()
    walker = Node2Vec(graph, walk_length=LENGTH, num_walks=WALKS, p=P, q=Q, workers=2, quiet=True)
    vectors = walker.fit(window=10, min_count=1, epochs=1).wv
    return vectors.index_to_key, vectors.vectors, time.perf_counter() - start


def pecanpy(graph: Any) -> tuple[Any, Any, float]:
    from pecanpy.pecanpy import SparseOTF

    start = time.perf_counter()
    model = SparseOTF(p=P, q=Q, workers=2)
    with tempfile.NamedTemporaryFile() as file:
        nx.write_edgelist(graph, file.name, data=False, delimiter="\t")
        model.read_edg(file.name, weighted=False, directed=False)
    vectors = model.embed(num_walks=WALKS, walk_length=LENGTH, window_size=10, epochs=1)
    return model.nodes, vectors, time.perf_counter() - start


def ours(graph: Any) -> tuple[Any, Any, float]:
    from tne import embed

    start = time.perf_counter()
    embedding = embed(graph, "node2vec", walks=WALKS, length=LENGTH, p=P, q=Q, window=10, epochs=1, threads=2)
    return embedding.nodes, embedding.vectors, time.perf_counter() - start


STAGES = {"rolx": rolx, "bigclam": bigclam, "node2vec": node2vec, "PecanPy": pecanpy, "tne": ours}

if __name__ == "__main__":
    nodes, vectors, seconds = STAGES[sys.argv[1]](nx.read_edgelist(sys.argv[2]))
    np.savez(sys.argv[3], nodes=np.array([str(node) for node in nodes]), vectors=vectors)
    print(seconds)
