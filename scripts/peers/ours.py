"""tne's side of the benchmark, and the files that both sides read."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import networkx as nx
import numpy as np
from scipy.io import loadmat

TARGET = Path(__file__).resolve().parents[2] / "target"
T = TypeVar("T")


class Row(NamedTuple):
    stage: str
    peer: str
    theirs: float
    ours: float
    quality: str = ""


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result of `work`, and the least time of as many runs as fit in two seconds."""
    first, least = time.perf_counter(), float("inf")
    while True:
        start = time.perf_counter()
        result = work()
        least = min(least, time.perf_counter() - start)
        if time.perf_counter() - first >= 2:
            return result, least


def output(*command: object, **environment: str) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | environment).stdout


class Bench:
    """A scratch folder, and the peers' times on CiteSeer so far."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / "scratch.npz"
        self.citeseer: dict[str, float] = {}

    def tne(self, *arguments: object) -> str:
        return output(TARGET / "release/tne", *arguments, "--quiet")

    def stage(self, stage: str, graph: object, *settings: str, threads: int = 2) -> tuple[Any, float]:
        program = TARGET / "release/examples/time_stage"
        result = json.loads(output(program, stage, graph, self.file, *settings, RAYON_NUM_THREADS=str(threads)))
        return result["measure"], result["seconds"]

    def embed(self, graph: object, *flags: object) -> float:
        """The seconds of the whole command, reading and writing included."""
        return timed(lambda: self.tne("embed", graph, "-o", self.file, *flags))[1]

    def f1(self, labels: object, *flags: object, metric: str = "macro_f1") -> float:
        """Scores the embedding in the scratch file."""
        scores = json.loads(self.tne("eval", "classify", self.file, "--labels", labels, "--json", *flags))
        return float(scores[metric])

    def store(self, nodes: Any, vectors: Any) -> None:
        np.savez(self.file, nodes=np.array([str(node) for node in nodes]), vectors=np.asarray(vectors, "f4"))

    def walks(self, graph: object, *flags: object) -> Path:
        self.tne("walk", graph, "-o", self.folder / "walks.txt", *flags)
        return self.folder / "walks.txt"

    def path(self, dataset: str) -> str:
        return self.tne("data", "fetch", dataset).splitlines()[0]

    def graph(self, dataset: str) -> Any:
        path = self.path(dataset)
        if path.endswith(".mat"):
            return nx.from_scipy_sparse_array(loadmat(path)["network"])
        return nx.read_gml(path) if path.endswith(".gml") else nx.read_edgelist(path)

    def edges(self, dataset: str) -> Path:
        nx.write_edgelist(self.graph(dataset), self.folder / "edges.txt", data=False)
        return self.folder / "edges.txt"

    def planted(self, nodes: int, **settings: float) -> tuple[Path, Path]:
        """The files of a generated graph's edges and labels."""
        flags = [f"--{name}={value}" for name, value in ({"nodes": nodes, "communities": 100} | settings).items()]
        edges, labels = (self.folder / f"planted{''.join(flags)}.{ending}" for ending in ["txt", "csv"])
        if not edges.exists():
            self.tne("generate", *flags, "-o", edges, "--labels", labels)
        return edges, labels

    def in_numpy1(self, stage: str, edges: Path) -> Any:
        script = Path(__file__).with_name("numpy1.py")
        text = output(TARGET / "peers/numpy1/bin/python", script, stage, edges, self.file)
        return json.loads(text.splitlines()[-1])
