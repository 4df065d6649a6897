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
    work: Path
    out: Path
    extensions: Path
    """Where built extensions are kept."""
    fields: dict[str, Any]
    """All of the job, as the host wrote it."""

    @classmethod
    def read(cls, path: Path) -> "Job":
        fields = json.loads(path.read_text(encoding="utf-8"))
        paths = {key: Path(fields[key]) for key in ("work", "out", "extensions")}
        return cls(name=fields["name"], fields=fields, **paths)

    @property
    def source(self) -> Path:
        return Path(self.fields["source"])

    @property
    def entry(self) -> Path:
        return Path(self.fields["entry"])


def located(file: Path, line: int, message: str) -> str:
    return f"{os.path.relpath(file)}:{line}: {message}"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
