"""What toolcell offers a tool beyond ordinary Python. `toolcell build` supplies this module."""

import binascii
import json
from typing import Any, NamedTuple

from _toolcell import host as _host
from _toolcell import sent_paths as _sent_paths

Content = dict[str, Any]
"""One block of what the model reads. `render(input, value)` returns a list of them."""


class Failure(Exception):
    """An outcome that the tool expected and the model should read. A failed call changes no file."""

    code: str
    """A short, stable word that a program can branch on, such as `not_found`."""
    message: str
    """What went wrong, and what would be right."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class CommandResult(NamedTuple):
    """How a command ended. `status` is None if a signal ended it."""

    status: int | None
    stdout: str
    stderr: str


def config() -> dict[str, Any]:
    """The operator's config for this tool, with the defaults of `config_schema` filled in."""
    return dict(json.loads(_host.call("config")))


def progress(done: float, total: float | None = None, message: str | None = None) -> None:
    """Reports how far the call has come. `done` must grow from one report to the next."""
    text = None if message is None else _host.printable(message)
    _host.call("progress", float(done), None if total is None else float(total), text)


def memory() -> dict[str, Any]:
    """What earlier calls in this conversation left with `set_memory`, or an empty dict."""
    return dict(json.loads(_host.call("get_memory")))


def set_memory(value: dict[str, Any]) -> None:
    """Replaces the conversation's memory if the call succeeds. Raises ValueError above 64 KiB of JSON."""
    _host.call("set_memory", _host.printable(json.dumps(value, ensure_ascii=False, allow_nan=False)))


def run_command(name: str, /, **slots: str | int) -> CommandResult:
    """Runs the granted command `name` and waits for it. Raises PermissionError if it is refused."""
    result = _host.run_command({"name": name, "slots": slots})
    return CommandResult(result["status"], result["stdout"], result["stderr"])


def workspace_path(path: str, *, file: bool = False) -> str:
    """Checks a path that a model sent, and returns it relative to the workspace.

    It takes the host's absolute paths and `file:` URLs too. It raises a Failure for `~/a`, `$HOME/a`, a Windows path,
    other URLs and paths outside the workspace; with `file`, also for an empty path and a trailing slash.
    """
    try:
        relative = _sent_paths.to_relative(path)
        if file:
            _sent_paths.require_file(relative)
    except _sent_paths.RefusedError as refusal:
        raise Failure(*refusal.args) from None
    return relative


def text(text: str) -> Content:
    """Plain text."""
    return {"type": "text", "text": text}


def image(data: bytes, mime_type: str) -> Content:
    """An image, such as `image/png`."""
    return {"type": "image", "mimeType": mime_type, "data": _base64(data)}


def audio(data: bytes, mime_type: str) -> Content:
    """A sound, such as `audio/wav`."""
    return {"type": "audio", "mimeType": mime_type, "data": _base64(data)}


def resource(uri: str, data: str | bytes, mime_type: str) -> Content:
    """A document, as text or as bytes."""
    body = {"text": data} if isinstance(data, str) else {"blob": _base64(data)}
    return {"type": "resource", "resource": {"uri": uri, "mimeType": mime_type, **body}}


def _base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()
