"""`os.listdir` and `os.scandir`, with paths as the caller spelled them."""

import os
import posix
from collections.abc import Iterator
from typing import Any

from . import embedded, paths
from .paths import AnyPath, translate

_native_listdir: Any = posix.listdir
_native_scandir: Any = posix.scandir


def _on_host(function: Any, path: AnyPath, real: str) -> list[Any]:
    try:
        return list(function(real))
    except OSError as error:
        error.filename = path
        raise


def _embedded_names(real: str) -> list[str]:
    """With what a server has written there."""
    written = paths.redirect(f"{real}/", False) if paths.redirect else real
    added = [] if embedded.holds(written) else _native_listdir(written)
    return list(dict.fromkeys([*embedded.names(real), *added]))


def listdir(path: AnyPath | int | None = None) -> Any:
    if isinstance(path, int):
        return _native_listdir(paths.opened[path])
    path = "." if path is None else os.fspath(path)
    real = translate(path)
    names = _embedded_names(real) if embedded.holds(real) else _on_host(_native_listdir, path, real)
    return names if isinstance(path, str) else [os.fsencode(name) for name in names]


class Entry:
    """An `os.DirEntry` whose `path` starts with what the caller passed."""

    __slots__ = ("_entry", "name", "path")

    def __init__(self, name: Any, path: Any, entry: Any) -> None:
        self.name, self.path, self._entry = name, path, entry

    def is_dir(self, *, follow_symlinks: bool = True) -> Any:
        return self._entry.is_dir(follow_symlinks=follow_symlinks)

    def is_file(self, *, follow_symlinks: bool = True) -> Any:
        return self._entry.is_file(follow_symlinks=follow_symlinks)

    def is_symlink(self) -> Any:
        return self._entry.is_symlink()

    def is_junction(self) -> bool:
        return False

    def stat(self, *, follow_symlinks: bool = True) -> Any:
        # In a listing by descriptor, the path is only a name.
        if self.path == self.name:
            return self._entry.stat(follow_symlinks=follow_symlinks)
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> Any:
        return self.stat(follow_symlinks=False).st_ino

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def __class_getitem__(cls, _item: object) -> type:
        return cls


class Listing:
    """What `os.scandir` returns."""

    def __init__(self, path: AnyPath | int | None = None) -> None:
        folder: Any = "." if path is None else path if isinstance(path, int) else os.fspath(path)
        found: list[Any]
        if isinstance(folder, int):
            found, folder = list(_native_scandir(paths.opened[folder])), ""
        elif embedded.holds(real := translate(folder)):
            # A `Path` has the methods of an entry.
            from pathlib import Path

            found = [Path(real, name) for name in _embedded_names(real)]
        else:
            found = _on_host(_native_scandir, folder, real)
        prefix = os.path.join(folder, folder[:0])
        convert = os.fsencode if isinstance(folder, bytes) else str
        self._entries: Iterator[Entry] = (Entry(name := convert(each.name), prefix + name, each) for each in found)

    def __iter__(self) -> "Listing":
        return self

    def __next__(self) -> Entry:
        return next(self._entries)

    def __enter__(self) -> "Listing":
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
