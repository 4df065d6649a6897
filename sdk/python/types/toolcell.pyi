"""What toolcell offers a tool beyond ordinary Python. `toolcell build` supplies this module."""

from typing import Any, NamedTuple

Content = dict[str, Any]
"""One block of what the model reads. `render(input, value)` returns a list of them."""

class Failure(Exception):
    """An outcome that the tool expected and the model should read. A failed call changes no file."""

    code: str
    """A short, stable word that a program can branch on, such as `not_found`."""
    message: str
    """What went wrong, and what would be right."""

    def __init__(self, code: str, message: str) -> None: ...

class CommandResult(NamedTuple):
    """How a command ended. `status` is None if a signal ended it."""

    status: int | None
    stdout: str
    stderr: str

def config() -> dict[str, Any]:
    """The operator's config for this tool, with the defaults of `config_schema` filled in."""

def progress(done: float, total: float | None = None, message: str | None = None) -> None:
    """Reports how far the call has come. `done` must grow from one report to the next."""

def memory() -> dict[str, Any]:
    """What earlier calls in this conversation left with `set_memory`, or an empty dict."""

def set_memory(value: dict[str, Any]) -> None:
    """Replaces the conversation's memory if the call succeeds. Raises ValueError above 64 KiB of JSON."""

def run_command(name: str, /, **slots: str | int) -> CommandResult:
    """Runs the granted command `name` and waits for it. Raises PermissionError if it is refused."""

def workspace_path(path: str, *, file: bool = False) -> str:
    """Checks a path that a model sent, and returns it relative to the workspace.

    It takes the host's absolute paths and `file:` URLs too. It raises a Failure for `~/a`, `$HOME/a`, a Windows path,
    other URLs and paths outside the workspace; with `file`, also for an empty path and a trailing slash.
    """

def text(text: str) -> Content:
    """Plain text."""

def image(data: bytes, mime_type: str) -> Content:
    """An image, such as `image/png`."""

def audio(data: bytes, mime_type: str) -> Content:
    """A sound, such as `audio/wav`."""

def resource(uri: str, data: str | bytes, mime_type: str) -> Content:
    """A document, as text or as bytes."""
