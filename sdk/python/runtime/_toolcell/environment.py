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

    def __setitem__(self, name: str, value: str) -> None:
        if not isinstance(value, str):
            raise TypeError(f"str expected, not {type(value).__name__}")
        dict.__setitem__(self, name, value)


class Watcher:
    """Is told of each use of the environment."""

    def before_read(self, name: str) -> None: ...
    def before_listing(self) -> None: ...
    def before_change(self) -> None: ...
    def before_write(self, name: str, value: str) -> None: ...


_watcher = Watcher()


class _Watched(Environ):
    __slots__ = ()

    def setdefault(self, name: str, value: str = "", /) -> str:
        if name not in self:
            self[name] = value
        return self[name]


def _told(method: str, tell: Callable[..., None]) -> Callable[..., Any]:
    def told(self: Environ, *arguments: Any, **options: Any) -> Any:
        tell(*arguments)
        return getattr(Environ, method)(self, *arguments, **options)

    return told


for _method in ("__getitem__", "__contains__", "get"):
    setattr(_Watched, _method, _told(_method, lambda name, *_: _watcher.before_read(name)))
for _method in ("__iter__", "__len__", "keys", "values", "items", "copy", "__or__", "__ror__"):
    setattr(_Watched, _method, _told(_method, lambda *_: _watcher.before_listing()))
for _method in ("__delitem__", "pop", "popitem", "clear", "update", "__ior__"):
    setattr(_Watched, _method, _told(_method, lambda *_: _watcher.before_change()))
setattr(_Watched, "__setitem__", _told("__setitem__", lambda name, value: _watcher.before_write(name, value)))  # noqa: B010

variables = Environ()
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
        freshness.assume(f"the variable {name}", lambda: peek(name) == value, (name.lower(),))

    def before_listing(self) -> None:
        if not self._is_known:
            freshness.touch("the whole environment")
        starts = sought
        values = given(starts)
        subject = f"the variables such as {starts[0].upper()}" if starts[0] else "the environment"
        freshness.assume(subject, lambda: given(starts) == values, starts)

    def before_write(self, name: str, value: str) -> None:
        """Each call does it again, in its turn among the checks."""

        def write() -> bool:
            variables[name] = value
            return True

        freshness.assume(name, write)

    def before_change(self) -> None:
        freshness.touch("the environment")
