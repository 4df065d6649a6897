"""The read-only files inside the component: the tool's, its packages' and the standard library's."""

import errno
import io
import os
import stat as modes
import zlib

ROOT = "/.toolcell-code"
TOOL = f"{ROOT}/tool"
PACKAGES = f"{ROOT}/site-packages"
STANDARD = f"{ROOT}/python"
RUNTIME = f"{ROOT}/runtime"

# Sizes and compressed contents, by normalised path.
files: dict[str, tuple[int, bytes]] = {}
folders: dict[str, list[str]] = {ROOT: []}


def add(path: str, size: int, compressed: bytes) -> None:
    files[path] = (size, compressed)
    while True:
        path, _, name = path.rpartition("/")
        if path in folders:
            folders[path].append(name)
            return
        folders[path] = [name]


def holds(path: str) -> bool:
    return path.startswith(ROOT) and path[len(ROOT) : len(ROOT) + 1] in ("", "/")


def read(path: str) -> bytes:
    if path not in files:
        raise error(errno.EISDIR if path in folders else errno.ENOENT, path)
    return zlib.decompress(files[path][1])


def names(path: str) -> list[str]:
    if path not in folders:
        raise error(errno.ENOTDIR if path in files else errno.ENOENT, path)
    return folders[path].copy()


def stat(path: str) -> os.stat_result:
    if path in files:
        return status(path, modes.S_IFREG | 0o644, files[path][0])
    if path in folders:
        return status(path, modes.S_IFDIR | 0o755, 0)
    raise error(errno.ENOENT, path)


def status(path: str, mode: int, size: int) -> os.stat_result:
    # 1980-01-02, since `zipfile` refuses anything older.
    when = 315_619_200
    times = {f"st_{kind}time_ns": when * 10**9 for kind in "amc"}
    return os.stat_result((mode, abs(hash(path)), 0, 1, 0, 0, size, when, when, when), times)


def error(number: int, path: object) -> OSError:
    return OSError(number, os.strerror(number), path)


class File(io.BytesIO):
    name: object
    mode = "rb"

    def writable(self) -> bool:
        return False

    def write(self, _data: object, /) -> int:
        raise io.UnsupportedOperation("not writable")
