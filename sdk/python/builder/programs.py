"""Runs the programs of the toolchain."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from job import BuildError

QUOTED_LINES = 30


class ProgramError(BuildError):
    def __init__(self, task: str, said: str) -> None:
        self.said = "\n".join(said.strip().splitlines()[-QUOTED_LINES:])
        super().__init__(f"{task} failed:\n{self.said}")


def run(command: Sequence[str | Path], task: str, *, cwd: Path, env: Mapping[str, str] | None = None) -> str:
    """Returns what it printed. `env` is added to this program's environment."""
    outcome = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if outcome.returncode != 0:
        raise ProgramError(task, outcome.stderr)
    return outcome.stdout
