"""Sends `open` and the path functions of `os` through `paths.translate`, and serves embedded files."""

import _io
import builtins
import errno
import io
import os
import posix
import stat as modes
import weakref
from collections.abc import Callable, Iterator
from typing import IO, Any

from . import embedded, paths
from .paths import AnyPath, translate

_native: dict[str, Any] = dict(vars(posix))
_native_open: Any = io.open

# Python flushes these when it exits, which an instance never does.
written: list[weakref.ref[IO[Any]]] = []


def install() -> None:
    replacements: dict[str, object] = {
        "open": _open_descriptor,
        "stat": _stat,
        "lstat": lambda path, *, dir_fd=None: _stat(path, dir_fd=dir_fd, follow_symlinks=False),
        "access": _access,
        "listdir": _listdir,
        "scandir": _Listing,
        "DirEntry": _Entry,
        "readlink": _readlink,
        "mkdir": _mkdir,
        "chmod": _chmod,
        "chdir": paths.chdir,
        "getcwd": paths.getcwd,
        "getcwdb": lambda: os.fsencode(paths.getcwd()),
        **{name: _changing(name) for name in ("remove", "unlink", "rmdir", "truncate", "utime")},
        **{name: _moving(name) for name in ("rename", "replace", "link", "symlink")},
    }
    for module in (os, posix):
        vars(module).update(replacements)
    for module in (builtins, io, _io):
        vars(module)["open"] = _open


def flush() -> None:
    for reference in written:
        if (file := reference()) is not None and not file.closed:
            file.flush()


def on_disk(path: AnyPath) -> str:
    """A path that C code can open. An embedded file is copied to scratch space for that."""
    real = translate(path)
    if not embedded.holds(real):
        return real
    data = embedded.read(real)
    copy = f"{paths.SCRATCH}/embedded-{hash(real):x}"
    if not os.path.exists(copy):
        with _native_open(copy, "wb") as file:
            file.write(data)
    return copy


def _call(function: str, path: Any, real: str, *arguments: Any, **options: Any) -> Any:
    try:
        return _native[function](real, *arguments, **options)
    except OSError as error:
        error.filename = os.fspath(path)
        raise


def _writable(path: AnyPath) -> str:
    real = translate(path)
    if embedded.holds(real):
        raise embedded.error(errno.EROFS, os.fspath(path))
    return real


def _open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Callable[[Any, int], int] | None = None,
) -> Any:
    is_reading = not mode.strip("rbt")
    if opener is None and not isinstance(file, int):
        opener = _open_for_io
        if (memory := _open_in_memory(file, is_reading)) is not None:
            return memory if "b" in mode else io.TextIOWrapper(memory, encoding, errors, newline)
    opened = _native_open(file, mode, buffering, encoding, errors, newline, closefd, opener)
    if not is_reading:
        written.append(weakref.ref(opened))
    return opened


def _open_in_memory(path: AnyPath, is_reading: bool) -> Any:
    if os.fspath(path) == os.devnull:
        return _Null()
    if not is_reading or not embedded.holds(real := translate(path)):
        return None
    file = embedded.File(embedded.read(real))
    file.name = os.fspath(path)
    return io.BufferedReader(file)


class _Null(io.BytesIO):
    name = os.devnull

    def write(self, data: Any, /) -> int:
        return memoryview(data).nbytes


def _open_for_io(path: AnyPath, flags: int) -> Any:
    return _open_descriptor(path, flags, 0o666)


def _open_descriptor(path: AnyPath, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> Any:
    if dir_fd is not None:
        return _native["open"](path, flags, mode, dir_fd=dir_fd)
    changes = flags & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    return _call("open", path, _writable(path) if changes else on_disk(path), flags, mode)


def _stat(path: AnyPath | int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Any:
    if dir_fd is not None or isinstance(path, int):
        return _native["stat"](path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    if paths.is_above_workspace(path):
        return embedded.status(os.fsdecode(path), modes.S_IFDIR | 0o111, 0)
    if not follow_symlinks and paths.is_alias(path):
        return embedded.status(os.fsdecode(path), modes.S_IFLNK | 0o777, 0)
    real = translate(path)
    return embedded.stat(real) if embedded.holds(real) else _call("stat", path, real, follow_symlinks=follow_symlinks)


def _access(path: AnyPath, mode: int, **options: Any) -> Any:
    if options.get("dir_fd") is not None:
        return _native["access"](path, mode, **options)
    try:
        real = translate(path)
    except OSError:
        return False
    if embedded.holds(real):
        return not mode & os.W_OK and os.path.exists(real)
    return _native["access"](real, mode, **options)


def _readlink(path: AnyPath, *, dir_fd: int | None = None) -> Any:
    if dir_fd is not None:
        return _native["readlink"](path, dir_fd=dir_fd)
    if paths.is_alias(path):
        return _like(path, paths.host_path())
    if embedded.holds(real := translate(path)):
        raise embedded.error(errno.EINVAL, os.fspath(path))
    return _like(path, _call("readlink", path, real))


def _mkdir(path: AnyPath, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    if dir_fd is not None:
        _native["mkdir"](path, mode, dir_fd=dir_fd)
    elif paths.is_above_workspace(path):
        raise embedded.error(errno.EEXIST, os.fspath(path))
    else:
        _call("mkdir", path, _writable(path), mode)


def _chmod(path: AnyPath | int, mode: int, **options: Any) -> None:
    # WASI has no permission bits, and `shutil.copy` should not fail for that.
    _stat(path, **options)


def _changing(name: str) -> Callable[..., Any]:
    def change(path: AnyPath | int, *arguments: Any, **options: Any) -> Any:
        if isinstance(path, int) or options.get("dir_fd") is not None:
            return _native[name](path, *arguments, **options)
        return _call(name, path, _writable(path), *arguments, **options)

    return change


def _moving(name: str) -> Callable[..., Any]:
    def move(src: AnyPath, dst: AnyPath, *arguments: Any, **options: Any) -> Any:
        source = src if name == "symlink" or options.get("src_dir_fd") is not None else _writable(src)
        target = dst if options.get("dst_dir_fd", options.get("dir_fd")) is not None else _writable(dst)
        try:
            return _native[name](source, target, *arguments, **options)
        except OSError as error:
            error.filename, error.filename2 = os.fspath(src), os.fspath(dst)
            raise

    return move


def _like(path: AnyPath, text: str) -> str | bytes:
    """`os` answers in bytes when it is asked in bytes."""
    return os.fsencode(text) if isinstance(os.fspath(path), bytes) else text


def _listdir(path: AnyPath | int | None = None) -> Any:
    if isinstance(path, int):
        return _native["listdir"](path)
    path = "." if path is None else os.fspath(path)
    real = translate(path)
    names = embedded.names(real) if embedded.holds(real) else _call("listdir", path, real)
    return names if isinstance(path, str) else [os.fsencode(name) for name in names]


class _Entry:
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
        return self._entry.stat(follow_symlinks=follow_symlinks)

    def inode(self) -> Any:
        return self.stat(follow_symlinks=False).st_ino

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def __class_getitem__(cls, _item: object) -> type:
        return cls


class _Listing:
    """What `os.scandir` returns."""

    def __init__(self, path: AnyPath | int | None = None) -> None:
        folder: Any = "." if path is None else path if isinstance(path, int) else os.fspath(path)
        found: list[Any]
        if isinstance(folder, int):
            found, folder = list(_native["scandir"](folder)), ""
        elif embedded.holds(real := translate(folder)):
            # A `Path` has the methods of an entry.
            from pathlib import Path

            found = [Path(real, name) for name in embedded.names(real)]
        else:
            found = list(_call("scandir", folder, real))
        prefix = os.path.join(folder, folder[:0])
        convert = os.fsencode if isinstance(folder, bytes) else str
        self._entries: Iterator[_Entry] = (_Entry(name := convert(each.name), prefix + name, each) for each in found)

    def __iter__(self) -> "_Listing":
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> "_Listing":
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
