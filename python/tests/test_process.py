"""Threads, signals, forks and imports."""

import os
import signal
import subprocess
import sys
import threading

import pytest

import tne

ENDLESS = {"method": "deepwalk", "epochs": 100_000, "walks": 1000}


def test_other_threads_run_progress_shows_and_ctrl_c_stops_the_work(capsys):
    # The timer's thread can only send the signal if the call has let go of the interpreter.
    threading.Timer(1.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        tne.embed("karate", progress=True, **ENDLESS)
    assert "\rskip-gram" in capsys.readouterr().err
    assert len(tne.embed("karate", dim=4)) == 34


def test_every_call_works_after_a_fork():
    script = """
import multiprocessing, tne
def work(_):
    scores = tne.run({"datasets": ["karate"], "methods": [{"dim": 4}], "classify": {"repeats": 2}}, out="out")
    return tne.embed("karate", dim=4).similar(1).to_dict(), scores["value"].tolist()
first = work(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(work, [0]).get(60) == [first]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_other_library_is_imported_unless_its_objects_are_passed():
    script = """
import sys, tne
assert "pandas" not in sys.modules
tne.embed([(1, 2), (2, 3)], dim=2).to_pandas()
assert not {"networkx", "igraph", "scipy", "polars", "sklearn", "gensim"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
