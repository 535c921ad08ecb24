import subprocess
import sys
from pathlib import Path

import networkx as nx

REPOSITORY = Path(__file__).resolve().parents[2]


def command(arguments):
    """The standard output of `tne ARGUMENTS`."""
    words = [sys.executable, "-m", "tne", *arguments.split(), "--quiet"]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def planted(name=lambda node: node):
    """Three communities of 30, whose nodes and edges come in no sorted order, with each node's community."""
    blocks = nx.planted_partition_graph(3, 30, 0.4, 0.02, seed=1)
    graph = nx.Graph()
    graph.add_nodes_from(
        (name(node), {"group": node // 30}) for node in sorted(blocks, key=lambda node: node * 37 % 90)
    )
    graph.add_edges_from((name(u), name(v)) for u, v in blocks.edges)
    return graph
