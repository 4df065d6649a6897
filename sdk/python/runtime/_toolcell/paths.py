"""Turns the paths that a tool uses into the ones that WASI gets, by the contract's rules for an SDK."""

import errno
import os
from collections.abc import Callable

from . import embedded, environment, freshness

WORKSPACE = "/.toolcell-root"
SCRATCH = "/.toolcell-tmp"
STORE = "/.toolcell-store"
# Libraries look in the first ones unasked. A traceback looks in the last two, where the runtime was at build time.
PROBED = (
    "/etc/",
    "/usr/",
    "/bin/",
    "/dev/",
    "/proc/",
    "/sys/",
    "/system/",
    "/var/db/",
    "/.env",
    "/.dockerenv",
    "/python/",
    "/0/",
)

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# The path that each descriptor was last opened with.
opened: dict[int, str] = {}
# The working directory, as `translate` gives it.
_current = WORKSPACE


# A server has folders of its own. This takes a path and whether it is to be written, and returns where it really is.
redirect: Callable[[str, bool], str] | None = None


def translate(path: AnyPath, writes: bool = False) -> str:
    """The result is below `WORKSPACE`, `SCRATCH`, `STORE` or `embedded.ROOT`, and normalised in the last case."""
    text = _located(path)
    if freshness.loading and (writes or not embedded.holds(text)):
        _keep_out_of_snapshot(text, writes)
    if redirect:
        text = redirect(text, writes)
    if writes and embedded.holds(text):
        raise embedded.error(errno.EROFS, os.fspath(path))
    return text


def _keep_out_of_snapshot(text: str, writes: bool) -> None:
    # Most servers look for one as they load, and the host hides it unless it is granted by name.
    if redirect and not writes and text.endswith("/.env"):
        freshness.assume("a missing .env file", lambda: not os.path.exists(text))
        raise embedded.error(errno.ENOENT, text)
    freshness.touch("a file")


def _located(path: AnyPath) -> str:
    text = path if type(path) is str else os.fsdecode(path)
    if not text:
        raise embedded.error(errno.ENOENT, text)
    if text[0] != "/":
        text = f"{_current}/{text}"
    if is_within(text, WORKSPACE) or is_within(text, SCRATCH) or is_within(text, STORE):
        return text
    if embedded.holds(text):
        names_folder = text.endswith(("/", "/."))
        text = os.path.normpath(text)
        if names_folder and text in embedded.files:
            raise embedded.error(errno.ENOTDIR, os.fspath(path))
        if embedded.holds(text):
            return text
    elif environment.peek("TOOLCELL_WORKSPACE"):
        if (rest := below_workspace(text)) is not None:
            return WORKSPACE + rest
    elif not text.startswith(PROBED):
        # Nothing is granted, so the host will refuse, and tell the person.
        return WORKSPACE + text
    raise PermissionError(errno.EACCES, "Outside the workspace", os.fspath(path))


def below_workspace(path: str) -> str | None:
    """What follows the workspace's path, or the longest of its aliases, in an absolute path."""
    matches = [root for root in _roots() if is_within(path, root)]
    return path[max(map(len, matches)) :] if matches else None


def is_alias(path: AnyPath) -> bool:
    """An alias is shown as a link to the workspace, so that `realpath` ends up there."""
    text = os.fsdecode(path)
    return text[:1] == "/" and text in _roots()[1:]


def is_above_workspace(path: AnyPath) -> bool:
    """`realpath` and `makedirs` look at each such folder on their way down."""
    text = os.fsdecode(path)
    if text == "/":
        return True
    if text[:1] != "/" or below_workspace(text) is not None:
        return False
    return any(root.startswith(text.rstrip("/") + "/") for root in _roots())


def getcwd() -> str:
    freshness.touch("the working folder")
    if is_within(_current, WORKSPACE):
        return host_path().rstrip("/") + _current[len(WORKSPACE) :] or "/"
    return _current


def chdir(path: AnyPath) -> None:
    global _current
    if not os.path.isdir(path):
        os.stat(path)
        raise embedded.error(errno.ENOTDIR, os.fspath(path))
    _current = _located(os.path.realpath(path)).rstrip("/")


def host_path() -> str:
    return environment.peek("TOOLCELL_WORKSPACE") or WORKSPACE


def _roots() -> list[str]:
    """The workspace's path and then its aliases, without trailing slashes."""
    aliases = (environment.peek("TOOLCELL_WORKSPACE_ALIASES") or "").split("\n")
    return [root.rstrip("/") for root in (host_path(), *aliases) if root.startswith("/")]


def is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/")
