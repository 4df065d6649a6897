"""Sends `open` and the path functions of `os` through `paths.translate`, and serves embedded files."""

import _io
import builtins
import errno
import io
import os
import posix
import stat
import tokenize
import weakref
from collections.abc import Callable
from typing import IO, Any

from . import embedded, listing, modes, paths
from .paths import AnyPath, translate

_native: dict[str, Any] = dict(vars(posix))
_native_open: Any = io.open

# Python flushes these when it exits, which an instance never does.
written: list[weakref.ref[IO[Any]]] = []
# What else must be done before a call's writes are committed.
before_commit: list[Callable[[], None]] = []


def install() -> None:
    replacements: dict[str, object] = {
        "open": _open_descriptor,
        "stat": _stat,
        "lstat": lambda path, *, dir_fd=None: _stat(path, dir_fd=dir_fd, follow_symlinks=False),
        "access": _access,
        "fstat": lambda fd: _stat(fd),
        "listdir": listing.listdir,
        "scandir": listing.Listing,
        "DirEntry": listing.Entry,
        "readlink": _readlink,
        "mkdir": _mkdir,
        "chmod": _chmod,
        "fchmod": lambda fd, mode: _chmod(fd, mode),
        "umask": modes.umask,
        # Not 1, which a server takes for a sign that its client has gone.
        "getppid": lambda: os.getpid() - 1,
        **dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: modes.OWNER),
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
    # It was imported before this, and reads the lines of a traceback.
    vars(tokenize)["_builtin_open"] = _open


def flush() -> None:
    for reference in written:
        if (file := reference()) is not None and not file.closed:
            file.flush()
    for task in before_commit:
        task()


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
    return translate(path, writes=True)


def _below(folder: int | None, path: Any) -> Any:
    """A path that needs no `dir_fd`."""
    return path if folder is None else os.path.join(paths.opened[folder], os.fsdecode(path))


def _exists(real: str) -> bool:
    try:
        _native["stat"](real)
    except OSError:
        return False
    return True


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
    whole = _below(dir_fd, path)
    real = _writable(whole) if flags & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC) else on_disk(whole)
    bits = modes.first_bits(mode, 0o644) if flags & os.O_CREAT else None
    is_new = bits is not None and not _exists(real)
    descriptor = _call("open", path, real, flags, mode)
    paths.opened[descriptor] = real
    if is_new and bits is not None:
        modes.change(real, bits, os.fspath(path))
    return descriptor


def _stat(path: AnyPath | int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Any:
    if isinstance(path, int):
        return modes.with_bits(_native["fstat"](path), paths.opened.get(path))
    whole = _below(dir_fd, path)
    if paths.is_above_workspace(whole):
        return embedded.status(os.fsdecode(whole), stat.S_IFDIR | 0o111, 0)
    if not follow_symlinks and paths.is_alias(whole):
        return embedded.status(os.fsdecode(whole), stat.S_IFLNK | 0o777, 0)
    real = translate(whole)
    if embedded.holds(real):
        return embedded.stat(real)
    return modes.with_bits(_call("stat", path, real, follow_symlinks=follow_symlinks), real)


def _access(
    path: AnyPath, mode: int, *, dir_fd: int | None = None, effective_ids: bool = False, follow_symlinks: bool = True
) -> bool:
    """A tool is the owner of every file that it can see."""
    try:
        bits = _stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks).st_mode
        real = translate(_below(dir_fd, path))
    except OSError:
        return False
    if mode & os.W_OK and (embedded.holds(real) or not modes.may_write(real)):
        return False
    return bool((bits >> 6) & mode == mode)


def _readlink(path: AnyPath, *, dir_fd: int | None = None) -> Any:
    if dir_fd is not None:
        return _native["readlink"](path, dir_fd=dir_fd)
    if paths.is_alias(path):
        return _like(path, paths.host_path())
    if embedded.holds(real := translate(path)):
        raise embedded.error(errno.EINVAL, os.fspath(path))
    return _like(path, _call("readlink", path, real))


def _mkdir(path: AnyPath, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    whole = _below(dir_fd, path)
    if paths.is_above_workspace(whole) or (embedded.holds(real := translate(whole)) and os.path.exists(real)):
        raise embedded.error(errno.EEXIST, os.fspath(path))
    real = _writable(whole)
    _call("mkdir", path, real, mode)
    if (bits := modes.first_bits(mode, 0o755)) is not None:
        modes.change(real, bits, os.fspath(path))


def _chmod(path: AnyPath | int, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    if isinstance(path, int):
        modes.change(paths.opened[path], mode, path)
        return
    if not follow_symlinks and stat.S_ISLNK(_stat(path, dir_fd=dir_fd, follow_symlinks=False).st_mode):
        raise NotImplementedError("chmod: follow_symlinks unavailable on this platform")
    modes.change(_writable(_below(dir_fd, path)), mode, os.fspath(path))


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
