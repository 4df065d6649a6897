"""Keeps out of the snapshot whatever differs between calls: randomness, time, variables and files.

A package that reaches for one of them as it loads is stopped by `Stale`, before it has the value.
"""

import os
import posix
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from typing import Any, NamedTuple

from .patching import like_builtin, set_on_type

CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
# Nearly every server loads these functions of these modules, and what they take may stay in the snapshot.
HARMLESS = {
    # The key only has to differ from others in the same process.
    ("opentelemetry.context", "create_key"),
    # It gets a name of the working folder that holds in every call.
    ("rich", "<module>"),
    # It numbers the links in a terminal's text.
    ("rich.style", "<module>"),
    # These two are in `refreshers`.
    ("dateutil.parser._parser", "<module>"),
    ("loguru._logger", "<module>"),
}


class Stale(BaseException):
    """No `Exception`, since packages catch those."""


class Assumption(NamedTuple):
    package: str
    subject: str
    holds: Callable[[], bool]
    variables: tuple[str, ...]
    """How the names start, in lower case, of the variables that it is about."""


# While the snapshot is made: the top-level package whose code is loading, unless that is the standard library.
loading: str | None = None
# What that code reached for. It stays set even if the code catches `Stale`.
touched: str | None = None
assumptions: list[Assumption] = []
# Each call runs these first.
refreshers: list[Callable[[], None]] = []


def touch(what: str) -> None:
    global touched
    if loading and not _is_harmless():
        touched = what
        raise Stale(what)


def _is_harmless() -> bool:
    frame = sys._getframe()
    while (frame.f_globals.get("__name__"), frame.f_code.co_name) not in HARMLESS:
        if frame.f_code.co_name == "<module>" or frame.f_back is None:
            return False
        frame = frame.f_back
    return True


def assume(subject: str, holds: Callable[[], bool], variables: tuple[str, ...] = ()) -> None:
    """Lets the loading code have an answer that seldom changes. Each call checks that it has not."""
    if loading:
        assumptions.append(Assumption(loading, subject, holds, variables))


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
