"""The docstrings' examples, the manual's and the notebook all run."""

import doctest
import importlib
import pkgutil
import re

import nbformat
import networkx as nx
import pytest
from common import REPOSITORY
from nbclient import NotebookClient

import tne


@pytest.mark.parametrize("name", ["tne", *(f"tne.{module.name}" for module in pkgutil.iter_modules(tne.__path__))])
def test_the_examples_of_the_docstrings(name):
    assert doctest.testmod(importlib.import_module(name), extraglobs={"nx": nx, "tne": tne}).failed == 0


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_of_the_manual(page):
    examples = re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def test_the_notebook_runs_and_shows_a_map():
    notebook = NotebookClient(nbformat.read(REPOSITORY / "python/tour.ipynb", 4)).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any(data.get("text/html", "").startswith("<iframe") for data in shown)
