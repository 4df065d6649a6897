"""Turns an exception into the contract's failure."""

import contextlib
import errno
import linecache  # noqa: F401 - `traceback` would import it during the call.
import traceback
from collections.abc import Iterator
from typing import Any

import toolcell

from . import embedded
from .host import printable

CODES: dict[type[BaseException], str] = {
    PermissionError: "denied",
    FileNotFoundError: "not_found",
    FileExistsError: "already_exists",
    IsADirectoryError: "is_a_folder",
    NotADirectoryError: "not_a_folder",
}
REQUEST_CODES = {
    "RequestDeniedError": "denied",
    "TooManyRedirects": "too_many_redirects",
    "ConnectionError": "network",
    "ConnectionRefusedError": "network",
}
LOGGED_FRAMES = 20


class Failure:
    """The contract's record. `tool` and `suite` each have their own, and the bindings only read the fields."""

    def __init__(self, code: str, message: str) -> None:
        self.code = code
        self.message = message


def from_exception(error: BaseException) -> Any:
    # A task group wraps even a single error.
    place = place_in(embedded.TOOL, error)
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
        place = place_in(embedded.TOOL, error) or place
    if isinstance(error, toolcell.Failure):
        return Failure(printable(error.code), printable(error.message))

    code = _code(error)
    # The host says what it refused, and how to allow it.
    if code != "denied":
        log(error)
    return Failure(code, printable(f"{summary(error)}{place}"))


def log(error: BaseException) -> None:
    with contextlib.suppress(Exception):
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename.startswith(embedded.RUNTIME):
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames, limit=-LOGGED_FRAMES)


def summary(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _code(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno == errno.EDQUOT:
        return "quota"
    if code := next((code for kind, code in CODES.items() if isinstance(error, kind)), None):
        return code
    # Each HTTP library wraps these in errors of its own.
    names = {type(cause).__name__ for cause in causes(error)}
    return next((code for name, code in REQUEST_CODES.items() if name in names), "failed")


def place_in(folder: str, error: BaseException) -> str:
    """The innermost line in one of its files."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if file.startswith(f"{folder}/"):
            place = f" ({file.removeprefix(f'{folder}/')}:{line})"
    return place
