"""A call's keyword arguments, and how its notes and progress reach the user."""

import inspect
import json
import logging
import operator
import os
import sys
import time
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from tne import _native

_LOG = logging.getLogger("tne")
_PACKAGE = os.path.dirname(__file__) + os.sep
_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.2


class Note(UserWarning):
    """Something about the input that may not be what was meant, such as weights that a method ignores."""


def warn(text: str) -> None:
    """Issues a `Note` from the caller's own line."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, Note, stacklevel=level)


class Listener:
    """Turns notes into warnings and log records, and keeps one line of progress on standard error."""

    def __init__(self, shows_progress: bool | None) -> None:
        if shows_progress is None:
            shows_progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._due = time.monotonic() + _QUIET_SECONDS if shows_progress else float("inf")
        self._width = 0

    def note(self, text: str, is_routine: bool) -> None:
        self.clear()
        if is_routine:
            _LOG.info("%s", text)
        else:
            warn(text)

    def progress(self, step: str, share: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW_SECONDS
            line = f"{step} {share:.0%}"
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(line)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0


def take_session(keywords: dict[str, Any]) -> _native.Session:
    """Removes the keywords that every call takes."""
    seed, threads, memory = (keywords.pop(name, None) for name in ["seed", "threads", "memory"])
    return _native.Session(
        0 if seed is None else count("seed", seed),
        None if threads is None else count("threads", threads),
        None if memory is None else str(memory),
        Listener(keywords.pop("progress", None)),
    )


def only_session(keywords: dict[str, Any]) -> _native.Session:
    """The same, where no other keyword has a meaning."""
    session = take_session(keywords)
    if keywords:
        raise TypeError(f"unexpected keyword argument {next(iter(keywords))!r}")
    return session


def take(keywords: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Removes and returns those with these `names`."""
    return {name: keywords.pop(name) for name in names if name in keywords}


def count(name: str, value: Any) -> int:
    """`value` as a whole number from 0."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"`{name}` must be a whole number, not {value!r}")
    if not 0 <= value <= sys.maxsize:
        raise ValueError(f"`{name}` must be from 0 to {sys.maxsize}, not {value}")
    return operator.index(value)


def to_json(settings: dict[str, Any]) -> str:
    """The settings as the compiled half reads them. One that is `None` keeps its default."""
    return json.dumps(_plain("settings", settings))


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(key, own) for key, own in value.items() if own is not None}
    if isinstance(value, list | tuple | range):
        return [_plain(name, own) for own in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float) and not np.isfinite(value):
        raise ValueError(f"`{name}` must be finite, not {value}")
    if not isinstance(value, str | int | float):
        raise TypeError(f"`{name}` can't be a {type(value).__name__}")
    return value
