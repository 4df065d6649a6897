from typing import TYPE_CHECKING, Any

import on_files
import on_host
import on_language
import on_sqlite
import snippets

import toolcell

if TYPE_CHECKING:
    import absent_package  # noqa: F401

try:
    import ctypes
except ImportError:
    ctypes = None


def main(input: dict[str, Any]) -> Any:
    actions = vars(on_files) | vars(on_host) | vars(on_language) | vars(on_sqlite) | {"snippet": snippets.run}
    return actions[input["action"]](*input["arguments"])


def render(input: dict[str, Any], value: Any) -> Any:
    if value == "blocks":
        return [
            toolcell.text(input["action"]),
            toolcell.image(b"png", "image/png"),
            toolcell.audio(b"wav", "audio/wav"),
            toolcell.resource("report://1", "a,b", "text/csv"),
            toolcell.resource("report://2", b"pdf", "application/pdf"),
        ]
    if value == "unrenderable":
        raise ValueError("cannot show this")
    return str(value)
