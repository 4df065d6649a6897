"""Turns the paths that a tool uses into the ones that WASI gets, by the contract's rules for an SDK."""

import errno
import os

from . import embedded

WORKSPACE = "/.toolcell-root"
SCRATCH = "/.toolcell-tmp"
# Libraries look in the first two unasked. A traceback looks in the others, where the runtime was at build time.
PROBED = ("/etc/", "/usr/", "/python/", "/0/")

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# The working directory, as `translate` gives it.
_current = WORKSPACE


def translate(path: AnyPath) -> str:
    """The result is below `WORKSPACE`, `SCRATCH` or `embedded.ROOT`, and normalised in the last case."""
    text = path if type(path) is str else os.fsdecode(path)
    if not text:
        raise embedded.error(errno.ENOENT, text)
    if text[0] != "/":
        text = f"{_current}/{text}"
    if _is_within(text, WORKSPACE) or _is_within(text, SCRATCH):
        return text
    if embedded.holds(text):
        text = os.path.normpath(text)
        if embedded.holds(text):
            return text
    elif root := os.environ.get("TOOLCELL_WORKSPACE"):
        root = root.rstrip("/")
        if _is_within(text, root):
            return WORKSPACE + text[len(root) :]
    elif not text.startswith(PROBED):
        # Nothing is granted, so the host will refuse, and tell the person.
        return WORKSPACE + text
    raise PermissionError(errno.EACCES, "Outside the workspace", os.fspath(path))


def is_above_workspace(path: AnyPath) -> bool:
    """`realpath` and `makedirs` look at each such folder on their way down."""
    text = os.fsdecode(path)
    return text == "/" or (text[:1] == "/" and _root().startswith(text.rstrip("/") + "/"))


def getcwd() -> str:
    if _is_within(_current, WORKSPACE):
        return _root().rstrip("/") + _current[len(WORKSPACE) :] or "/"
    return _current


def chdir(path: AnyPath) -> None:
    global _current
    if not os.path.isdir(path):
        os.stat(path)
        raise embedded.error(errno.ENOTDIR, os.fspath(path))
    _current = translate(os.path.realpath(path)).rstrip("/")


def _root() -> str:
    return os.environ.get("TOOLCELL_WORKSPACE", WORKSPACE)


def _is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/")
