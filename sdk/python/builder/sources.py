"""Chooses which of the author's files go into the component."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from job import BuildError, Job, located

# Every call's memory holds them, and a component file may have 128 MiB.
MAX_BYTES = 64 << 20
# They describe, test or build the tool. Leaving them out also keeps an edit to a test from causing a rebuild.
NOT_FOR_THE_TOOL = {"tool.yml", "tests.json", "toolcell.pyi", "requirements.txt", "pyproject.toml", "uv.lock"}
FOREIGN_FOLDERS = {"__pycache__", "node_modules"}
NAMES_IN_A_NOTE = 8


@dataclass
class Sources:
    files: dict[str, bytes] = field(default_factory=dict)
    """By path within the tool's folder."""
    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(job: Job) -> Sources:
    sources = Sources()
    size = 0
    for path in _walk(job.source, job.source.resolve(), sources.notes):
        name = path.relative_to(job.source).as_posix()
        if name in NOT_FOR_THE_TOOL:
            continue
        size += path.stat().st_size
        if size > MAX_BYTES:
            problem = f"the tool's files pass {MAX_BYTES >> 20} MiB here; keep large data in the workspace"
            raise BuildError(located(path, 1, problem))
        sources.files[name] = path.read_bytes()
        sources.paths.append(path)

    if data := [name for name in sources.files if not name.endswith((".py", ".pyi"))]:
        more = f" and {len(data) - NAMES_IN_A_NOTE} more" if len(data) > NAMES_IN_A_NOTE else ""
        sources.notes.append(f"{job.name}.wasm holds these data files: {', '.join(data[:NAMES_IN_A_NOTE])}{more}")
    return sources


def _walk(folder: Path, root: Path, notes: list[str]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _is_private(path.name) or path.name in FOREIGN_FOLDERS:
            continue
        if path.is_symlink() and not _is_own_file(Path(os.path.realpath(path)), root):
            notes.append(f"left out {os.path.relpath(path)}: a link must lead to another file of this tool")
        elif path.is_file():
            yield path
        elif path.is_dir() and not (path / "pyvenv.cfg").exists():
            yield from _walk(path, root, notes)


def _is_private(name: str) -> bool:
    return name.startswith(".") or name.lower().endswith(".env")


def _is_own_file(target: Path, root: Path) -> bool:
    return (
        target.is_file() and target.is_relative_to(root) and not any(map(_is_private, target.relative_to(root).parts))
    )
