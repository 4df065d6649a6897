"""Resolves and installs packages with uv. It takes only wheels, so no package's code runs."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tomli
from uv import find_uv_bin

from programs import run

# uv knows no WASI. These give the same wheels on every machine, and their native code is left out later.
FOR_THE_GUEST = ["--python-version", "3.14.0", "--python-platform", "x86_64-manylinux_2_34"]
WHEELS_ONLY = ["--only-binary", ":all:"]

Resolution = dict[str, dict[str, Any]]
"""Each package as pylock.toml describes it, by its name."""


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_in(requirement: str) -> str:
    return canonical(re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0])


def uv_pip(arguments: Sequence[str | Path], task: str, scratch: Path) -> str:
    """It runs in `scratch`, so that the person's own settings for uv apply, and those of a project do not."""
    options = ["--quiet", "--color=never", "--system-certs", "--no-python-downloads", "--python", sys.executable]
    return run([find_uv_bin(), "pip", *arguments, *options], task, cwd=scratch)


def listed(scratch: Path, name: str, lines: Iterable[str]) -> Path:
    file = scratch / f"{name}.txt"
    file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return file


def resolve(requirements: Path, options: Sequence[str | Path], scratch: Path) -> Resolution:
    arguments = ["compile", requirements, "--format", "pylock.toml", *FOR_THE_GUEST, *options]
    lock = tomli.loads(uv_pip(arguments, "resolving the packages", scratch))
    return {package["name"]: package for package in lock.get("packages", [])}


def install(requirements: Path, options: Sequence[str | Path], target: Path, scratch: Path) -> None:
    arguments = ["install", "-r", requirements, "--target", target, *FOR_THE_GUEST, *WHEELS_ONLY, *options]
    uv_pip(arguments, "installing the packages", scratch)
