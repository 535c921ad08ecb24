"""Single stages beside their peers."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ensmallen
import networkit as nk
import networkx as nx
import numpy as np
import tomotopy
from gensim.models import Word2Vec
from hmmlearn.hmm import CategoricalHMM
from ours import TARGET, Bench, Row, output, timed
from scipy.io import loadmat
from scipy.sparse.linalg import eigsh
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from threadpoolctl import threadpool_limits


def gensim(bench: Bench, walks: Path, epochs: int) -> float:
    """Trains into the scratch file. Building the vocabulary is not timed."""
    model = Word2Vec(vector_size=128, window=10, sg=1, negative=5, min_count=1, workers=2)
    model.build_vocab(corpus_file=str(walks))
    start = time.perf_counter()
    model.train(corpus_file=str(walks), total_words=model.corpus_total_words, epochs=epochs)
    seconds = time.perf_counter() - start
    bench.store(model.wv.index_to_key, model.wv.vectors)
    return seconds


def grape(edges: Path, **options: Any) -> Any:
    columns = {"sources_column_number": 0, "destinations_column_number": 1}
    reading = {"edge_list_separator": " ", "edge_list_header": False, "verbose": False}
    return ensmallen.Graph.from_csv(edge_path=str(edges), directed=False, **columns, **reading, **options)


def skip_gram(bench: Bench) -> Iterator[Row]:
    for name, epochs in [("citeseer", 5), ("cora", 5), ("ppi", 5), ("cora", 1)]:
        theirs, their_f1 = gensim(bench, bench.walks(name), epochs), bench.f1(name)
        ours = bench.embed(name, "--method", "deepwalk", "--epochs", epochs)
        bench.citeseer.setdefault("skip-gram", theirs)
        quality = f"macro-F1 {their_f1:.3f}, {bench.f1(name):.3f}"
        yield Row(f"skip-gram, {name}, epochs = {epochs}", "gensim", theirs, ours, quality)


def other_skip_grams(bench: Bench) -> Iterator[Row]:
    for nodes, flags in [(2400, []), (7600, ["--walks", 5, "--length", 40])]:
        edges, labels = bench.planted(nodes, edges=4 * nodes, communities=20, mixing=0.4)
        theirs, their_f1 = gensim(bench, bench.walks(edges, *flags), 5), bench.f1(labels, "--repeats", 5)
        ours = bench.embed(edges, "--method", "deepwalk", *flags)
        quality = f"macro-F1 {their_f1:.3f}, {bench.f1(labels, '--repeats', 5):.3f}"
        yield Row(f"skip-gram, {nodes:,} nodes{', 5 walks of 40' if flags else ''}", "gensim", theirs, ours, quality)


def grape_skip_gram(bench: Bench) -> Iterator[Row]:
    graph = grape(bench.edges("cora"))
    model = ensmallen.models.SkipGram(
        embedding_size=128, walk_length=21, iterations=40, window_size=10, epochs=1, verbose=False,
        number_of_negative_samples=5,
    )  # fmt: skip
    vectors, theirs = timed(lambda: model.fit_transform(graph))
    bench.store(graph.get_node_names(), vectors[0])
    their_f1, ours = bench.f1("cora"), bench.embed("cora", "--method", "deepwalk", "--epochs", 1)
    yield Row("one epoch, cora", "GRAPE SkipGram", theirs, ours, f"macro-F1 {their_f1:.3f}, {bench.f1('cora'):.3f}")


def log_likelihood(counts: Any) -> float:
    """From counts of nodes by topics."""
    return float((counts * np.log((counts + 0.1) / (counts + 0.1).sum(axis=0))).sum() / counts.sum())


def lda(bench: Bench) -> Iterator[Row]:
    for name, k, sweeps in [("citeseer", 80, 50), ("ppi", 80, 50), ("citeseer", 1000, 20)]:
        model = tomotopy.LDAModel(k=k, alpha=0.2, eta=0.1, seed=0)
        model.optim_interval = 0
        for line in bench.walks(name).read_text().splitlines():
            model.add_doc(line.split())
        model.train(0, workers=2)
        theirs = timed(partial(model.train, sweeps, workers=2))[1] / sweeps
        counts = np.array([model.get_topic_word_dist(topic, normalize=False) for topic in range(k)]).T - 0.1
        ours = bench.stage("topics", name, "topics=lda", f"k={k}", f"sweeps={sweeps}")[1] / sweeps
        arrays, totals = np.load(bench.file), dict(zip(model.used_vocabs, model.used_vocab_freq, strict=True))
        our_counts = arrays["vectors"] * np.array([[totals[node]] for node in arrays["nodes"]])
        bench.citeseer.setdefault("lda", theirs)
        quality = f"mean ln P(v given k) {log_likelihood(counts):.3f}, {log_likelihood(our_counts):.3f}"
        yield Row(f"LDA sweep, {name}, K = {k}", "tomotopy", theirs, ours, quality)


def hmm(bench: Bench) -> Iterator[Row]:
    walks = np.loadtxt(bench.walks("citeseer"), dtype=int)
    sample = walks[:20_000]
    model = CategoricalHMM(80, n_iter=1, implementation="scaling", n_features=walks.max() + 1, random_state=0)
    theirs = timed(lambda: model.fit(sample.reshape(-1, 1), [10] * len(sample)))[1] * len(walks) / len(sample)
    ours = bench.stage("topics", "citeseer", "topics=hmm", "batch_size=100", f"batches={len(walks) // 100}")[1]
    bench.citeseer["hmm"] = theirs
    yield Row("HMM pass, citeseer (ours also decodes)", "hmmlearn, scaled from 20,000 walks", theirs, ours)


def walks(bench: Bench) -> Iterator[Row]:
    graph = grape(bench.edges("ppi"))
    for p, q, length in [(1, 1, 10), (1, 1, 80), (4, 1, 10), (0.25, 4, 80), (100, 0.01, 10), (100, 100, 10)]:
        count, uniform = 800 // length * 4, p == q == 1
        biases = {"return_weight": 1 / p, "explore_weight": 1 / q, "max_neighbours": 10**4}
        theirs = timed(partial(graph.complete_walks, walk_length=length, iterations=count, **biases))[1]
        method = ["method=deepwalk"] if uniform else ["method=node2vec", f"p={p}", f"q={q}"]
        ours = bench.stage("walks", "ppi", *method, f"length={length}", f"walks={count}")[1]
        kind = "uniform walks" if uniform else f"node2vec, p = {p}, q = {q}"
        yield Row(f"{kind}, length {length}, ppi", "GRAPE", theirs, ours, "both exact")


def classifier(bench: Bench) -> Iterator[Row]:
    bench.embed("ppi", "--topics", "louvain")
    x, y = np.load(bench.file)["vectors"][::2], loadmat(bench.path("ppi"))["group"].toarray()[::2]
    with threadpool_limits(1):
        theirs = timed(lambda: OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(x, y))[1]
    ours = bench.stage("classifier", "ppi", threads=1)[1]
    yield Row("one-vs-rest, 1,945 x 256, 50 labels, one thread", "liblinear", theirs, ours)


def louvain(bench: Bench) -> Iterator[Row]:
    graph = nk.readGraph(str(bench.edges("blogcatalog")), nk.Format.EdgeListSpaceZero)
    found, theirs = timed(lambda: nk.community.PLM(graph).run().getPartition())
    modularity, ours = bench.stage("topics", "blogcatalog", "topics=louvain")
    quality = f"modularity {nk.community.Modularity().getQuality(found, graph):.3f}, {modularity:.3f}"
    yield Row("Louvain, blogcatalog", "NetworKit PLM", theirs, ours, quality)


def rolx(bench: Bench) -> Iterator[Row]:
    name = "usa-airports"
    theirs, their_f1 = bench.in_numpy1("rolx", bench.edges(name)), bench.f1(name, metric="micro_f1")
    ours = bench.embed(name, "--method", "rolx", "--set", "reduction=nmf")
    quality = f"micro-F1 {their_f1:.3f}, {bench.f1(name, metric='micro_f1'):.3f}"
    yield Row(f"RolX with NMF, {name}", "GraphRole", theirs, ours, quality)


def bigclam(bench: Bench) -> Iterator[Row]:
    theirs, their_f1 = bench.in_numpy1("bigclam", bench.edges("citeseer")), bench.f1("citeseer")
    ours = bench.stage("topics", "citeseer", "topics=bigclam")[1]
    bench.citeseer["bigclam"] = theirs
    quality = f"macro-F1 of memberships {their_f1:.3f}, {bench.f1('citeseer'):.3f}"
    yield Row("BigClam, citeseer", "cdlib", theirs, ours, quality)


def spectral(bench: Bench) -> Iterator[Row]:
    graph = bench.graph("cora")
    laplacian = nx.normalized_laplacian_matrix(graph.subgraph(max(nx.connected_components(graph), key=len)))
    for dim in [16, 128]:
        ways = [
            partial(eigsh, laplacian, dim + 1, which="SA", tol=1e-4),
            partial(eigsh, laplacian.tocsc(), dim + 1, sigma=-0.01, tol=1e-4),
        ]
        theirs = min(timed(way)[1] for way in ways)
        values, ours = bench.stage("eigenvalues", "cora", "method=spectral", f"dim={dim}")
        error = np.abs(np.sort(eigsh(laplacian.tocsc(), dim + 1, sigma=-0.01)[0])[1:] - values).max()
        quality = f"eigenvalues differ by {error:.0e}"
        yield Row(f"{dim} eigenvectors, cora", "SciPy eigsh, its faster mode", theirs, ours, quality)


def loading(bench: Bench) -> Iterator[Row]:
    edges, _ = bench.planted(10**6)
    theirs = {
        "NetworKit": timed(lambda: nk.readGraph(str(edges), nk.Format.EdgeListSpaceZero))[1],
        "GRAPE": timed(lambda: grape(edges, edge_list_numeric_node_ids=True, number_of_nodes=10**6))[1],
    }
    peer = min(theirs, key=lambda name: theirs[name])
    yield Row("loading 10 million edges", f"{peer}, the faster of two", theirs[peer], bench.stage("load", edges)[1])


def million(bench: Bench) -> Iterator[Row]:
    edges, labels = bench.planted(10**6)
    # One walk a node has the same vocabulary, and a tenth of the work.
    theirs = 10 * gensim(bench, bench.walks(edges, "--walks", 1), 1)
    ours = bench.embed(edges, "--method", "deepwalk", "--walks", 10, "--epochs", 1)
    quality = f"our macro-F1 {bench.f1(labels, '--repeats', 1, '--train-ratio', 0.02):.3f}"
    yield Row("a million nodes, 10 walks, 1 epoch", "gensim, scaled from 1 walk", theirs, ours, quality)


def table2(bench: Bench) -> Iterator[Row]:
    """The peers' time is a sum of the rows above, without their walks and classifier: a lower bound."""
    for name, comparison in {"skip-gram": skip_gram, "lda": lda, "hmm": hmm, "bigclam": bigclam}.items():
        if name not in bench.citeseer:
            next(comparison(bench))
    counts = {"skip-gram": 10, "lda": 2 * 60, "hmm": 2 * 200_000 / 264_960, "bigclam": 1}
    theirs = sum(count * bench.citeseer[name] for name, count in counts.items())
    with tempfile.TemporaryDirectory() as empty:
        run = [TARGET / "release/tne", "run", TARGET.parent / "experiments/table2.toml", "--out", f"{empty}/out"]
        data, start = str(Path(bench.path("citeseer")).parent), time.perf_counter()
        output(*run, "--quiet", "--seed", 0, "--set", "datasets=citeseer", TNE_CACHE_DIR=empty, TNE_DATA_DIR=data)
        yield Row("Table 2's CiteSeer column", "the sum of the peers' stages", theirs, time.perf_counter() - start)


COMPARISONS = [
    skip_gram, other_skip_grams, grape_skip_gram, lda, hmm, walks, classifier, louvain, rolx, bigclam, spectral,
    table2, loading, million,
]  # fmt: skip
