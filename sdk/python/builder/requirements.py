"""Installs an author's requirements into the work folder, from wheels only."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import extensions
import wheels
from installed import Installed, gather
from job import BuildError, Job, located, progress
from programs import ProgramError

INCLUDE = re.compile(r"(-r|-c|--requirement|--constraint)[\s=]*(\S+)")
LOCAL_PATH = re.compile(r"(?:(?:-f|--find-links)[\s=]+([^\s:]+)$)|([^\s:]+\.whl)")
FROM_SOURCE = re.compile(r"-e|--editable|--no-binary|[./]|(\S+\s*@\s*)?[\w+]+://|\S+\.(tar\.gz|zip)\b")
WHEELS_ONLY = "only wheels are installed, because building a package would run its code"


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str
    is_constraint: bool = False


@dataclass
class Wanted:
    lines: list[Line] = field(default_factory=list)
    """Their paths are absolute, and no line includes another file."""
    inputs: list[Path] = field(default_factory=list)


def in_file(file: Path) -> Wanted:
    wanted = Wanted()
    if file.is_file():
        wanted.lines += _read(file, file.parent, wanted.inputs, False)
    return wanted


def in_list(file: Path, requirements: list[str]) -> Wanted:
    inputs = [file]
    return Wanted([_checked(Line(file, 1, text), file.parent, inputs) for text in requirements], inputs)


def _read(file: Path, source: Path, inputs: list[Path], are_constraints: bool) -> Iterator[Line]:
    inputs.append(file)
    data = file.read_bytes()
    # PowerShell writes the output of `pip freeze` as UTF-16.
    for number, raw in enumerate(data.decode(json.detect_encoding(data), errors="replace").splitlines(), 1):
        text = re.sub(r"(^|\s)#.*", "", raw).strip()
        if include := INCLUDE.match(text):
            included = (file.parent / include[2]).resolve()
            if not included.is_file():
                raise BuildError(located(file, number, f"there is no file {include[2]}"))
            if included not in inputs:
                yield from _read(included, source, inputs, are_constraints or include[1] in ("-c", "--constraint"))
        elif text:
            yield _checked(Line(file, number, text, are_constraints), source, inputs)


def _checked(line: Line, source: Path, inputs: list[Path]) -> Line:
    local = LOCAL_PATH.match(line.text)
    if local and (path := source / (local[1] or local[2])).exists():
        inputs += [path] if path.is_file() else sorted(path.glob("*.whl"))
        text = line.text.replace(local[1] or local[2], path.resolve().as_uri(), 1)
        return Line(line.file, line.number, text, line.is_constraint)
    if FROM_SOURCE.match(line.text) and (".whl" not in line.text or line.text.startswith("-")):
        raise BuildError(
            located(line.file, line.number, f"{WHEELS_ONLY}; name a wheel, or copy the code into the tool")
        )
    return line


def install(job: Job, wanted: Wanted) -> Installed:
    if not wanted.lines:
        return Installed()
    target, stamp = job.work / "site-packages", job.work / "site-packages.sha256"
    contents = [*(pin.encode() for pin in extensions.PINS), *(path.read_bytes() for path in wanted.inputs)]
    digest = hashlib.sha256(b"\0".join(contents)).hexdigest()
    if not (stamp.is_file() and stamp.read_text() == digest and target.is_dir()):
        progress(f"Installing the requirements of {job.name}")
        stamp.unlink(missing_ok=True)
        shutil.rmtree(target, ignore_errors=True)
        try:
            _install(job, wanted.lines, extensions.PINS, target)
        except BuildError:
            # Another version of an extension does no harm until it is imported.
            _install(job, wanted.lines, [], target)
        stamp.write_text(digest)
    return gather(target, job.extensions)


def _install(job: Job, lines: list[Line], pins: list[str], target: Path) -> None:
    requirements = wheels.listed(job.work, "requirements", (line.text for line in lines if not line.is_constraint))
    constraints = wheels.listed(job.work, "constraints", [*(line.text for line in lines if line.is_constraint), *pins])
    try:
        wheels.install(requirements, ["-c", constraints], target, job.work)
    except ProgramError as error:
        said = set(map(wheels.canonical, re.findall(r"[\w.-]*\w", error.said)))
        line = next((line for line in lines if wheels.name_in(line.text) in said), lines[0])
        problem = f"uv could not install the requirements; check the names and versions ({WHEELS_ONLY})"
        raise BuildError(located(line.file, line.number, f"{problem}\n{error.said}")) from None
