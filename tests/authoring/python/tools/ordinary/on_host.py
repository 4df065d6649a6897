import subprocess
from typing import Any

import toolcell


def config() -> dict[str, Any]:
    return toolcell.config()


def count() -> int:
    calls = toolcell.memory().get("calls", 0) + 1
    toolcell.progress(1, 2, "halfway")
    toolcell.set_memory({"calls": calls})
    return calls


def remember(size: int) -> None:
    toolcell.set_memory({"text": "x" * size})


def run(argv: list[str], options: dict[str, Any]) -> list[Any]:
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    return [done.returncode, done.stdout, done.stderr]


def check_output(argv: list[str]) -> str:
    return subprocess.check_output(argv).hex()


def run_named(target: str) -> dict[str, Any]:
    return toolcell.run_command("deploy", target=target)._asdict()
