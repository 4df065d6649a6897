"""Reads a file, picks the summary for its kind, and keeps the result small."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import definitions
import prose
import records

from toolcell import Failure, workspace_path

# Parsed JSON takes many times its size, and a call has 256 MiB.
MAX_BYTES = 4 << 20
MAX_TEXT = 120
# Some clients cut a result at 40,000 characters.
MAX_OUTPUT = 30_000

Summary = dict[str, Any]
KINDS: dict[str, tuple[str, Callable[[str], Summary]]] = {
    ".md": ("markdown", prose.markdown),
    ".markdown": ("markdown", prose.markdown),
    ".csv": ("csv", records.table),
    ".tsv": ("csv", records.table),
    ".json": ("json", records.document),
    ".jsonl": ("json", records.document_lines),
    ".py": ("source", definitions.python),
    **dict.fromkeys(definitions.OTHER_SUFFIXES, ("source", definitions.by_keyword)),
}


def main(input: dict[str, Any]) -> Summary:
    path = Path(workspace_path(input["path"], file=True))
    if path.is_dir():
        raise Failure("is_a_folder", f"{path} is a folder; name a file in it")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES)
    except FileNotFoundError:
        raise Failure("not_found", f"{path} does not exist") from None

    summary: Summary = {"kind": "text", "bytes": path.stat().st_size}
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if b"\0" in data[:8192] and not is_utf16:
        return summary | {"kind": "binary"}
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    notes = []
    if summary["bytes"] > MAX_BYTES:
        text = text[: text.rfind("\n") + 1] or text
        notes.append(f"only the first {MAX_BYTES >> 20} MiB were read")
    summary |= {"lines": text.count("\n") + (text[-1:] not in ("", "\n")), "words": len(text.split())}

    kind, summarize = KINDS.get(path.suffix.lower(), ("text", prose.plain))
    try:
        summary |= {"kind": kind, **summarize(text)}
    except ValueError as error:
        notes.append(f"not valid as {kind}: {error}")
        summary |= prose.plain(text)
    if notes:
        summary["note"] = "; ".join(notes)

    limit = int(input.get("max_items", 30))
    while len(json.dumps(bounded := _bound(summary, limit), ensure_ascii=False)) > MAX_OUTPUT:
        limit //= 2
    return bounded


def _bound(summary: Summary, limit: int) -> Summary:
    lists = {key: value for key, value in summary.items() if isinstance(value, list)}
    omitted = {key: len(value) - limit for key, value in lists.items() if len(value) > limit}
    bounded = summary | {key: _shorten(value[:limit]) for key, value in lists.items()}
    return bounded | {"omitted": omitted} if omitted else bounded


def _shorten(value: Any) -> Any:
    if isinstance(value, str):
        # JSON can spell a lone surrogate, which a result cannot hold.
        text = value[:MAX_TEXT].encode(errors="replace").decode()
        return text + "…" if len(value) > MAX_TEXT else text
    if isinstance(value, list):
        return [_shorten(item) for item in value]
    if isinstance(value, dict):
        return {key: _shorten(item) for key, item in value.items()}
    return value
