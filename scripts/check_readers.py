"""Checks that pandas, polars, NumPy and gensim read what tne writes, and the reverse: check_readers.py TNE."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from gensim.models import KeyedVectors
from scipy.stats import ttest_rel
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier

PROGRAM = Path(sys.argv[1]).resolve()


def tne(arguments: str) -> str:
    return subprocess.run(
        [str(PROGRAM), *arguments.split(), "--quiet"], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def check_embeddings() -> None:
    edges = pd.DataFrame({"Weight": [1.5, 2, 1], "target": ["Zürich", "007", "7"], "source": ["7", "Zürich", "007"]})
    edges["seen"] = pd.Timestamp("2020-01-01", tz="UTC")
    edges.astype({"source": "category"}).to_parquet("edges.parquet")
    assert json.loads(tne("info edges.parquet --json"))["total_weight"] == 4.5
    for extension in ["npz", "parquet", "csv", "emb"]:
        tne(f"embed edges.parquet -o e.{extension} --method deepwalk --dim 5")
    arrays, words = np.load("e.npz"), KeyedVectors.load_word2vec_format("e.emb")
    assert list(arrays["nodes"]) == words.index_to_key == ["7", "007", "Zürich"]
    assert np.array_equal(arrays["vectors"], words.vectors)
    for table in [pd.read_parquet("e.parquet"), pd.read_csv("e.csv", dtype={"node": str})]:
        assert list(table["node"]) == words.index_to_key
        assert np.array_equal(table.drop(columns="node").to_numpy("f4"), words.vectors)

    theirs = pd.DataFrame(words.vectors[::-1], index=words.index_to_key[::-1])
    theirs.to_csv("theirs.csv")
    shuffled = pd.read_parquet("e.parquet").iloc[[2, 0, 1], ::-1]
    shuffled.to_csv("indexed.csv")
    shuffled.to_parquet("indexed.parquet")
    assert tne("similar indexed.csv 7") == tne("similar indexed.parquet 7") == tne("similar e.emb 7")
    theirs.rename(columns=str).to_parquet("theirs.parquet")
    np.savez_compressed(
        "theirs.npz", nodes=np.array(words.index_to_key), vectors=np.asfortranarray(words.vectors, "f8")
    )
    assert all(
        tne(f"similar theirs.{extension} 7") == tne("similar e.emb 7") for extension in ["csv", "parquet", "npz"]
    )


def check_names() -> None:
    names = ["-1", "NA", "007", "=1+1", "@u0", "'-x", "nan"]
    pd.DataFrame({"source": names, "target": names[1:] + names[:1]}).to_parquet("ring.parquet")
    tne("embed ring.parquet -o ring.csv --dim 2")
    table = pd.read_csv(
        "ring.csv", keep_default_na=False, converters={"node": lambda name: re.sub(r"^'(?='*[=+@-])", "", name)}
    )
    assert sorted(table["node"]) == sorted(names), table

    pd.DataFrame({"source": pd.Categorical(["x" * 2**20] * 4000), "target": 1}).to_parquet(
        "long.parquet", compression="zstd", write_statistics=False
    )
    refusal = subprocess.run([PROGRAM, "info", "long.parquet"], check=False, capture_output=True, text=True)
    assert refusal.returncode == 2 and "limit" in refusal.stderr, refusal.stderr[:200]


def check_scores() -> None:
    tne("init")
    tne("run quickstart.toml --out out --set dim=4,8 --set walks=5 --set datasets=karate")
    kinds = {"dataset": pl.String, "operator": pl.String, "train_ratio": pl.Float64, "value": pl.Float64}
    kinds |= {"seed": pl.Int64, "repeat": pl.Int64, "dim": pl.Int64}
    schema, table = pl.read_parquet("out/scores.parquet").schema, pd.read_parquet("out/scores.parquet")
    assert all(schema[name] == kind for name, kind in kinds.items())
    assert [table[name].dtype.kind for name in ["train_ratio", "value", "seed", "dim"]] == ["f", "f", "i", "i"]


def check_classification() -> None:
    tne("generate --nodes 2000 --edges 6000 --mixing 0.5 -o g.csv --labels labels.csv")
    tne("embed g.csv -o g.npz --dim 32")
    ours = json.loads(tne("eval classify g.npz --labels labels.csv -c 1 --json"))["macro_f1"]
    x, y = np.load("g.npz")["vectors"], pd.read_csv("labels.csv")["label"].to_numpy()
    model, splits = OneVsRestClassifier(LogisticRegression()), ShuffleSplit(30, train_size=0.5, random_state=0).split(x)
    theirs = np.mean([f1_score(y[b], model.fit(x[a], y[a]).predict(x[b]), average="macro") for a, b in splits])
    assert abs(ours - theirs) < 0.01, (ours, theirs)

    is_train = np.arange(len(y)) % 5 == 0
    pd.DataFrame({"node": range(len(y)), "part": np.where(is_train, "train", "test")}).to_csv("split.csv", index=False)
    given = json.loads(tne("eval classify g.npz --labels labels.csv --split split.csv -c 1 --json"))
    odds, truth = model.fit(x[is_train], y[is_train]).decision_function(x[~is_train]), y[~is_train]
    predicted = model.classes_[odds.argmax(axis=1)]
    expected = {
        "accuracy": accuracy_score(truth, predicted),
        "macro_f1": f1_score(truth, predicted, average="macro"),
        "roc_auc": roc_auc_score(truth[:, None] == model.classes_, odds),
    }
    assert all(abs(given[name] - value) < 0.005 for name, value in expected.items()), (given, expected)


def check_p_values() -> None:
    tne("run quickstart.toml --out tested --set walks=5 --set seeds=0,1,2,3 --set train_ratio=0.3")
    cell = ["dataset", "metric", "topics"]
    means = pd.read_parquet("tested/scores.parquet").groupby([*cell, "seed"])["value"].mean()
    tested = pd.read_csv("tested/summary.csv").dropna(subset="p_value").sort_values("p_value")
    rows = tested[cell].itertuples(index=False, name=None)
    theirs = np.array([ttest_rel(means[row], means[(*row[:2], "none")]).pvalue for row in rows])
    holm = np.maximum.accumulate(theirs * np.arange(len(theirs), 0, -1)).clip(max=1)
    assert len(theirs) >= 4 and np.allclose(tested[["p_value", "p_holm"]].T, [theirs, holm], rtol=1e-5), tested


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["TNE_CACHE_DIR"] = folder
        check_embeddings()
        check_names()
        check_scores()
        check_classification()
        check_p_values()
    print("pandas, polars, NumPy, gensim, SciPy and scikit-learn agree with tne")
