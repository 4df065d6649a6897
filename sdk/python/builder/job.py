"""What `toolcell build` asks for, and how a build reports back."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class BuildError(Exception):
    """Something that the author can mend. Its text is printed as it is."""


@dataclass(frozen=True)
class Job:
    name: str
    source: Path
    entry: Path
    handler: str
    declared: dict[str, Any]
    work: Path
    out: Path

    @classmethod
    def read(cls, path: Path) -> "Job":
        fields = json.loads(path.read_text(encoding="utf-8"))
        paths = {key: Path(os.path.abspath(fields[key])) for key in ("source", "entry", "work", "out")}
        return cls(name=fields["name"], handler=fields["handler"], declared=fields["declared"], **paths)


def located(file: Path, line: int, message: str) -> str:
    return f"{os.path.relpath(file)}:{line}: {message}"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
