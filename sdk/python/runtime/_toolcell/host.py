"""The functions of `toolcell:tool/host`, which a component imports only if it may use them."""

import json
from typing import Any

from componentize_py_types import Err

from . import freshness

try:
    from wit_world.imports import host as _interface
except ImportError:
    _interface = None


class CommandRefusedError(PermissionError, FileNotFoundError):
    """Code that looks for an optional program expects the second."""


def call(function: str, *arguments: object, refusal: type[Exception] = ValueError) -> Any:
    freshness.touch("the host")
    if _interface is None:
        raise RuntimeError(f"the build saw no use of the host; write `toolcell.{function.removeprefix('get_')}` out")
    try:
        return getattr(_interface, function)(*arguments)
    except Err as error:
        raise refusal(error.value) from None


def run_command(request: dict[str, Any]) -> dict[str, Any]:
    return dict(json.loads(call("run_command", json.dumps(request), refusal=CommandRefusedError)))


def printable(text: object) -> str:
    """The bindings trap on anything but a string without lone surrogates."""
    return str(text).encode(errors="replace").decode()
