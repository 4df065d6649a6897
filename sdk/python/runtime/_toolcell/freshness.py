"""Keeps out of the snapshot whatever differs between calls: randomness, time, variables and files.

A package that reaches for one of them as it loads is stopped by `Stale`, before it has the value.
"""

import os
import posix
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from typing import Any, NamedTuple

from .patching import like_builtin, set_on_type

CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")


class Stale(BaseException):
    """No `Exception`, since packages catch those."""


class Assumption(NamedTuple):
    subject: str
    holds: Callable[[], bool]
    package: str


# While the snapshot is made: the top-level package whose code is loading, unless that is the standard library.
loading: str | None = None
# What that code reached for. It stays set even if the code catches `Stale`.
touched: str | None = None
assumptions: dict[tuple[str, str], Assumption] = {}


def touch(what: str) -> None:
    global touched
    if loading:
        touched = what
        raise Stale(what)


def assume(subject: str, holds: Callable[[], bool]) -> None:
    """Lets the loading code have an answer that seldom changes. Each call checks that it has not."""
    if loading:
        assumptions[loading, subject] = Assumption(subject, holds, loading)


def guarded(function: Callable[..., Any], what: str) -> Any:
    """A package may keep it, and then it is the function itself in every call."""

    def guard(*arguments: Any, **options: Any) -> Any:
        if loading:
            touch(what)
        return function(*arguments, **options)

    guard.__name__ = function.__name__
    return guard


@contextmanager
def guarding() -> Iterator[None]:
    clocks = [name for clock in CLOCKS for name in (clock, f"{clock}_ns") if hasattr(time, name)]
    functions = [(os, "urandom", "randomness"), (posix, "urandom", "randomness")]
    functions += [(time, name, "the time") for name in (*clocks, "sleep")]
    with ExitStack() as undo:
        for module, name, what in functions:
            real = getattr(module, name)
            setattr(module, name, like_builtin(guarded(real, what)))
            undo.callback(setattr, module, name, real)
        for kind, name in ((date, "today"), (datetime, "now"), (datetime, "utcnow")):
            real = set_on_type(kind, name, classmethod(guarded(vars(kind)[name], "the time")))
            undo.callback(set_on_type, kind, name, real)
        yield
