"""Builds a server from PyPI, out of its lock."""

from importlib.metadata import Distribution
from typing import Any

import wheels
from installed import gather
from job import BuildError, Job, progress

from . import building, lock

SDKS = {"mcp", "fastmcp"}


def build(job: Job) -> dict[str, Any]:
    name, target = wheels.name_in(job.fields["package"]["name"]), job.work / "site-packages"
    lock.install(job.fields["lock"], target, job.work)
    installed = gather(target, job.extensions)
    if name not in installed.packages:
        raise BuildError(f"its lock does not have {name}; make a new one with `toolcell update`")
    package = installed.packages[name]
    program, entry = _program_of(package, name, job.fields["package"]["program"])
    files = (str(file) for file in package.files or [] if file.suffix == ".py")
    code = {file: installed.files[file] for file in files if file in installed.files}
    if not SDKS & installed.packages.keys() and not any(b"tools/list" in text for text in code.values()):
        raise BuildError(
            f"{name} has no code that lists tools, so it is no MCP server, or only starts or downloads one"
        )

    progress(f"Building {name} {package.version}")
    description = f"The MCP server {name} {package.version}, from PyPI"
    built = building.build(job, building.Program(program, entry, description, code, []), {}, installed)
    built["notes"].insert(
        0, f"It is version {package.version}, and is built from {len(installed.packages)} locked packages."
    )
    return built


def _program_of(package: Distribution, name: str, chosen: str | None) -> tuple[str, str]:
    """The name and the entry of the program that `uvx` would start."""
    programs = {
        each.name: f"{each.module}:{each.attr}" for each in package.entry_points.select(group="console_scripts")
    }
    if not programs:
        raise BuildError(f"{name} has no program to start, so it is no MCP server; check its name")
    is_one = len(set(programs.values())) == 1
    for program, entry in programs.items():
        if wheels.canonical(program) == wheels.canonical(chosen or name) or (is_one and not chosen):
            return program, entry
    raise BuildError(
        f"{name} has the programs {', '.join(programs)}; name one, as in pypi:{name}#{next(iter(programs))}"
    )
