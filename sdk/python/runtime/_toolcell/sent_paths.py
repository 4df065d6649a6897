"""The paths that models send. `WorkspacePath` in the Rust SDK has the same rules."""

import os
import re

from . import paths

REMEDY = "give a path relative to the workspace"
# How a path can start whose sender is unlikely to mean a name in the workspace.
MISREADINGS = {
    "starts at a home folder, and ~ is not expanded": re.compile(r"~(\Z|[/\\]|[A-Za-z][\w.-]*[/\\])", re.ASCII),
    "starts with a variable, and variables are not expanded": re.compile(
        r"(\$[A-Z][A-Z\d_]*|\$\{[A-Za-z]\w*\}|\$env:[A-Za-z]\w*|%[A-Za-z]\w*%)(\Z|[/\\])", re.ASCII
    ),
    "is a Windows path": re.compile(r"[A-Za-z]:(\Z|[/\\])|\\\\"),
    "is a URL, not a path": re.compile(r"[a-z][a-z\d+.-]*://|file:/", re.ASCII | re.IGNORECASE),
}
LOCAL_FILE_URL = re.compile(r"file:(//(localhost)?(?=/)|(?!//))", re.IGNORECASE)
ESCAPE = re.compile(rb"%(.{0,2})", re.DOTALL)


class RefusedError(Exception):
    """Its arguments are a failure's code and message."""


def to_relative(given: str) -> str:
    path = _path_of_file_url(given) if given.lower().startswith("file:/") else given
    if cause := _misreading(path):
        raise RefusedError("invalid_input", f"{given} {cause}; {REMEDY}, or ./{given} if that name exists in it")
    workspace = os.environ.get("TOOLCELL_WORKSPACE")
    # Unset, it means that no file is granted. The host then refuses, and tells the person.
    if path.startswith("/") and workspace:
        rest = paths.below_workspace(path)
        if rest is None:
            raise RefusedError("denied", f"{given} is outside the workspace; give a path relative to {workspace}")
        rest = rest.lstrip("/")
        path = f"./{rest}" if _misreading(rest) else rest
    return path or "."


def require_file(path: str) -> None:
    if all(part in ("", ".") for part in path.split("/")):
        message = "the path is empty or names the workspace itself; give a file's path, such as notes/a.txt"
        raise RefusedError("is_a_folder", message)
    if path.endswith(("/", "/.")):
        message = f"{path} ends in a slash, so it names a folder; add a file's name, or drop the slash"
        raise RefusedError("is_a_folder", message)


def _misreading(path: str) -> str | None:
    for cause, start in MISREADINGS.items():
        if start.match(path):
            return cause
    return None


def _path_of_file_url(url: str) -> str:
    def refused(cause: str) -> RefusedError:
        return RefusedError("invalid_input", f"{url} is a file URL {cause}; {REMEDY}")

    start = LOCAL_FILE_URL.match(url)
    if not start:
        raise refused("without an absolute path on this host")
    # Dropping that part could name another file.
    if "?" in url or "#" in url:
        raise refused("with a query or a fragment")
    try:
        return ESCAPE.sub(_unescape, url[start.end() :].encode()).decode()
    except ValueError:
        raise refused("with a broken percent escape") from None


def _unescape(escape: re.Match[bytes]) -> bytes:
    byte = bytes.fromhex(escape[1].decode())
    if not byte:
        raise ValueError("no digits follow the percent sign")
    return byte
