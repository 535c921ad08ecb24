"""Whole results beside their peers: the default recipe, link lists, maps, clusters, communities and Python."""

import json
import time
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import igraph
import networkx as nx
import numpy as np
import pandas as pd
from ours import Bench, Row, timed
from prone import prone
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits


def recipe(bench: Bench) -> Iterator[Row]:
    import pycleora

    for name in ["blogcatalog", "dblp"]:
        graph = bench.graph(name)
        score = partial(bench.f1, name, "--repeats", 2, metric="micro_f1")
        ours, our_f1 = bench.embed(name), score()
        vectors, theirs = timed(partial(prone, sparse.csr_matrix(nx.adjacency_matrix(graph), dtype="f4"), 256))
        bench.store(graph, vectors)
        yield Row(f"default recipe, {name}", "ProNE", theirs, ours, f"micro-F1 {score():.3f}, {our_f1:.3f}")
        matrix = pycleora.SparseMatrix.from_iterator((f"{u} {v}" for u, v in graph.edges), "complex::reflexive::node")
        vectors, theirs = timed(partial(pycleora.embed, matrix))
        bench.store(matrix.entity_ids, vectors)
        yield Row(f"default recipe, {name}", "Cleora", theirs, ours, f"micro-F1 {score():.3f}, {our_f1:.3f}")


def large_recipe(bench: Bench) -> Iterator[Row]:
    for nodes in [10**5, 10**6]:
        edges, labels = bench.planted(nodes, edges=5 * nodes)
        score = partial(bench.f1, labels, "--repeats", 1, "--train-ratio", 0.02, metric="micro_f1")
        ours, our_f1 = bench.embed(edges), score()
        ends = pd.read_csv(edges, sep=" ", header=None).to_numpy().T
        upper = sparse.csr_matrix((np.ones(ends.shape[1], "f4"), tuple(ends)), shape=(nodes, nodes))
        vectors, theirs = timed(partial(prone, upper + upper.T, 256))
        bench.store(range(nodes), vectors)
        yield Row(f"default recipe, {nodes:,} nodes", "ProNE", theirs, ours, f"micro-F1 {score():.3f}, {our_f1:.3f}")


def link_lists(bench: Bench) -> Iterator[Row]:
    from implicit.als import AlternatingLeastSquares

    with open(bench.path("gowalla")) as lines:
        rows = [[int(word) for word in line.split()] for line in lines]
    visits = pd.DataFrame([(row[0], item) for row in rows for item in row[1:]], columns=["user", "item"])
    test = visits.sample(frac=0.1, random_state=0)
    train, train_file, lists = visits.drop(test.index), bench.folder / "visits.csv", bench.folder / "lists.csv"
    train.to_csv(train_file, index=False)

    def recall(pairs: Any) -> float:
        listed = set(pairs)
        is_found = pd.Series([pair in listed for pair in test.itertuples(index=False, name=None)], test.index)
        return float(is_found.groupby(test["user"]).mean().mean())

    def recommend() -> Any:
        model = AlternatingLeastSquares(random_state=0, num_threads=2)
        model.fit(matrix, show_progress=False)
        return model.recommend(np.arange(matrix.shape[0]), matrix, N=20)[0]

    matrix = sparse.csr_matrix((np.ones(len(train), "f4"), (train["user"], train["item"])))
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1, "blas"):
        items, theirs = timed(recommend)
    ours = timed(lambda: bench.tne("predict", train_file, "--per-node", 20, "-o", lists))[1]
    their_recall = recall((user, item) for user, own in enumerate(items.tolist()) for item in own)
    our_recall = recall(pd.read_csv(lists)[["source", "target"]].itertuples(index=False, name=None))
    yield Row(
        "20 links for each user, gowalla", "implicit ALS", theirs, ours, f"recall {their_recall:.3f}, {our_recall:.3f}"
    )


def neighbours_accuracy(points: Any, labels: Any) -> float:
    """How often the ten nearest points vote for a point's own label."""
    nearest = NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)
    return float(np.mean([np.bincount(votes).argmax() for votes in labels[nearest]] == labels))


def maps(bench: Bench) -> Iterator[Row]:
    from openTSNE import TSNE
    from umap import UMAP

    def umap(vectors: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return UMAP(n_jobs=2).fit_transform(vectors)

    # It compiles one search for small inputs and another for large ones.
    for size in [500, 5000]:
        umap(np.random.default_rng(0).random((size, 8), "f4"))
    cora_labels = bench.tne("data", "fetch", "cora").splitlines()[1]
    edges, planted_labels = bench.planted(15_000, mixing=0.6)
    for name, graph, labels_file in [("cora", "cora", cora_labels), ("15,000 nodes", edges, planted_labels)]:
        bench.tne("embed", graph, "-o", bench.file)
        stored, table = (
            np.load(bench.file),
            pd.read_csv(labels_file, sep="[ ,]", engine="python", header=None, dtype=str),
        )
        labels = pd.factorize(table.set_index(0)[1][stored["nodes"]])[0]
        ours = timed(lambda: bench.tne("plot", bench.file, "-o", bench.folder / "map.csv"))[1]
        accuracy = neighbours_accuracy(pd.read_csv(bench.folder / "map.csv")[["x", "y"]].to_numpy(), labels)
        for peer, project in [("UMAP, warm", umap), ("openTSNE", TSNE(n_jobs=2, random_state=0).fit)]:
            points, theirs = timed(partial(project, stored["vectors"]))
            quality = f"10-NN accuracy {neighbours_accuracy(points, labels):.3f}, {accuracy:.3f}"
            yield Row(f"map, {name}", peer, theirs, ours, quality)


def k_means(bench: Bench) -> Iterator[Row]:
    edges, labels = bench.planted(20_000, communities=80, mixing=0.5)
    bench.tne("embed", edges, "-o", bench.file)
    vectors = np.load(bench.file)["vectors"]
    found, theirs = timed(lambda: KMeans(80, n_init=10, random_state=0).fit_predict(vectors))
    scores, ours = timed(lambda: json.loads(bench.tne("eval", "cluster", bench.file, "--labels", labels, "--json")))
    quality = f"ARI {adjusted_rand_score(pd.read_csv(labels)['label'], found):.3f}, {scores['ari']:.3f}"
    yield Row("k-means, 20,000 x 256, 80 clusters, 10 restarts", "scikit-learn", theirs, ours, quality)


def leiden(bench: Bench) -> Iterator[Row]:
    seeds = range(10)
    for name in ["blogcatalog", "dblp", "gnutella"]:
        graph = igraph.Graph.from_networkx(bench.graph(name))
        start = time.perf_counter()
        found = [graph.community_leiden("modularity", n_iterations=2) for _ in seeds]
        theirs = (time.perf_counter() - start) / len(seeds)
        modularity, ours = bench.stage("communities", name, "topics=leiden")
        quality = f"modularity {np.mean([graph.modularity(own) for own in found]):.4f}, {modularity:.4f}"
        yield Row(f"Leiden, {name}, means of 10 seeds", "igraph, two iterations", theirs, ours, quality)


def python(bench: Bench) -> Iterator[Row]:
    edges, labels = bench.planted(20_000, edges=100_000)
    score = partial(bench.f1, labels, "--repeats", 2, "-c", 1, metric="micro_f1")
    ours, our_f1 = bench.in_numpy1("tne", edges), score()
    for peer in ["node2vec", "PecanPy"]:
        theirs = bench.in_numpy1(peer, edges)
        yield Row(
            "Python: NetworkX to node2vec vectors, 20,000 nodes",
            peer,
            theirs,
            ours,
            f"micro-F1 {score():.3f}, {our_f1:.3f}",
        )


COMPARISONS = [recipe, large_recipe, link_lists, maps, k_means, leiden, python]
