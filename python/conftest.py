"""What the tests and the docstrings' examples share."""

import networkx as nx
import pytest

import tne


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch, doctest_namespace):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TNE_CACHE_DIR", str(tmp_path / "cache"))
    doctest_namespace.update(nx=nx, tne=tne)
