"""Builds a server whose source is a folder with a `pyproject.toml` or a `requirements.txt`."""

from typing import Any

import tomli

import requirements
import sources
from job import BuildError, Job, located, progress

from . import building

USUAL_FILES = ["server.py", "main.py"]


def build(job: Job) -> dict[str, Any]:
    own = sources.collect(job)
    project = _project(job) if job.entry.name == "pyproject.toml" else {}
    if "dependencies" in project:
        wanted = requirements.in_list(job.entry, project["dependencies"])
    else:
        wanted = requirements.in_file(job.source / "requirements.txt")
    installed = requirements.install(job, wanted)
    if "name" in project:
        # Servers often ask `importlib.metadata` for their own version.
        name, version = project["name"], project.get("version", "0")
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        installed.files[f"{name.replace('-', '_')}-{version}.dist-info/METADATA"] = metadata.encode()

    code = {name.removeprefix("src/"): text for name, text in own.files.items() if name.endswith(".py")}
    description = f"The MCP server in the folder {job.name}"
    program = building.Program(job.name, _entry(job, project, code), description, code, ["tool/src", "tool"])
    progress(f"Building {job.name} with componentize-py")
    built = building.build(job, program, own.files, installed)
    read = sorted({str(path) for path in [job.entry, *own.paths, *wanted.inputs]})
    return {**built, "tools": [job.name], "inputs": read, "notes": own.notes + built["notes"]}


def _project(job: Job) -> dict[str, Any]:
    try:
        return dict(tomli.loads(job.entry.read_text(encoding="utf-8-sig")).get("project", {}))
    except tomli.TOMLDecodeError as error:
        raise BuildError(located(job.entry, error.lineno, error.msg)) from None
    except UnicodeDecodeError:
        raise BuildError(located(job.entry, 1, "it is not UTF-8; save it as that")) from None


def _entry(job: Job, project: dict[str, Any], code: dict[str, bytes]) -> str:
    if scripts := project.get("scripts"):
        return str(scripts.get(project.get("name")) or next(iter(scripts.values())))
    candidates = [file for file in USUAL_FILES if file in code] or (list(code) if len(code) == 1 else [])
    if not candidates:
        remedy = "name it in [project.scripts] of a pyproject.toml, or call its file server.py"
        raise BuildError(located(job.entry, 1, f"it is not clear what starts the server; {remedy}"))
    return candidates[0].removesuffix(".py").replace("/", ".")
