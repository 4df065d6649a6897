"""`os.environ`. It is a dict, since no process could inherit it, and each call starts by filling it."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import freshness

SET_BY_HOST = re.compile(r"TOOLCELL_.*|TMPDIR|HOME")


class Environ(dict[str, str]):
    __slots__ = ()


class Watcher:
    """Is told of each use of the environment."""

    def before_read(self, name: str) -> None: ...
    def before_listing(self) -> None: ...
    def before_change(self) -> None: ...


class _Watched(Environ):
    __slots__ = ()


def _told(method: str, tell: Callable[..., None]) -> Callable[..., Any]:
    def told(self: Environ, *arguments: Any, **options: Any) -> Any:
        tell(*arguments)
        return getattr(dict, method)(self, *arguments, **options)

    return told


for _method in ("__getitem__", "__contains__", "get"):
    setattr(_Watched, _method, _told(_method, lambda name, *_: _watcher.before_read(name)))
for _method in ("__iter__", "__len__", "keys", "values", "items", "copy", "__or__", "__ror__"):
    setattr(_Watched, _method, _told(_method, lambda *_: _watcher.before_listing()))
for _method in ("__setitem__", "__delitem__", "pop", "popitem", "clear", "update", "setdefault", "__ior__"):
    setattr(_Watched, _method, _told(_method, lambda *_: _watcher.before_change()))

variables = Environ()
_watcher = Watcher()
# While a library lists the environment to find only some variables: how their names start, in lower case.
sought: tuple[str, ...] = ("",)


def install() -> None:
    vars(os)["environ"] = variables


def peek(name: str) -> str | None:
    """Reads a variable without telling the watcher."""
    return dict.get(variables, name)


def given(starts: tuple[str, ...] = ("",)) -> dict[str, str]:
    """The variables that a person gave the tool, of those whose names start so."""
    wanted = ((name, value) for name, value in dict.items(variables) if name.lower().startswith(starts))
    return {name: value for name, value in wanted if not SET_BY_HOST.fullmatch(name)}


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    global _watcher
    _watcher, variables.__class__ = watcher, _Watched
    try:
        yield
    finally:
        variables.__class__ = Environ


class ForSnapshot(Watcher):
    """Assumes that each call has the variables of the build, unless a variable is likely to come later."""

    def __init__(self, key_pattern: str, is_known: bool) -> None:
        self._names_a_key = re.compile(key_pattern, re.IGNORECASE).search
        self._is_known = is_known
        """A server is built for its variables, and a tool gets them afterwards."""

    def before_read(self, name: str) -> None:
        if not freshness.loading:
            return
        value = peek(name)
        if value is None and (SET_BY_HOST.fullmatch(name) or self._names_a_key(name)):
            freshness.touch(f"the variable {name}")
        freshness.assume(f"the variable {name}", lambda: peek(name) == value)

    def before_listing(self) -> None:
        if not self._is_known:
            freshness.touch("the whole environment")
        starts = sought
        values = given(starts)
        freshness.assume(f"the variables that start like {starts[0].upper()}*", lambda: given(starts) == values)

    def before_change(self) -> None:
        freshness.touch("the environment")
