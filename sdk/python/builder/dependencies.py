"""Installs the author's requirements.txt into the work folder, from wheels only."""

import csv
import hashlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from job import BuildError, Job, located, progress

PIP = Path(__file__).with_name("guarded_pip.py")
NATIVE_SUFFIXES = (".so", ".pyd", ".dylib", ".dll")
USELESS_SUFFIXES = (".pyi", ".pyc", ".pyx", ".pxd", ".c", ".h", ".a", ".exe")
INCLUDE = re.compile(r"(?:-r|-c|--requirement|--constraint)[\s=]*(\S+)")
LOCAL_WHEEL = re.compile(r"[^\s:]+\.whl")
FROM_SOURCE = re.compile(r"-e|--editable|--no-binary|[./]|(\S+\s*@\s*)?[\w+]+://|\S+\.(tar\.gz|zip)\b")
WHEELS_ONLY = "only wheels are installed, because building a package would run its code"


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str


@dataclass
class Installed:
    files: dict[str, bytes] = field(default_factory=dict)
    """By path within site-packages."""
    native: dict[str, str] = field(default_factory=dict)
    """The modules that were left out as native code, each with its package."""
    inputs: list[Path] = field(default_factory=list)


def install(job: Job) -> Installed:
    requirements = job.source / "requirements.txt"
    installed = Installed()
    if not requirements.is_file():
        return installed
    lines = list(_read(requirements, job.source, installed.inputs))
    if not lines:
        return installed

    target, stamp = job.work / "site-packages", job.work / "site-packages.sha256"
    digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in [PIP, *installed.inputs])).hexdigest()
    if not (stamp.is_file() and stamp.read_text() == digest and target.is_dir()):
        progress(f"Installing the requirements of {job.name}")
        stamp.unlink(missing_ok=True)
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir(parents=True)
        _run_pip(requirements, target, lines)
        stamp.write_text(digest)
    _gather(target, installed)
    return installed


def _read(file: Path, source: Path, inputs: list[Path]) -> Iterator[Line]:
    """Yields the lines of a requirements file and of those it includes, and notes each file in `inputs`."""
    inputs.append(file)
    for number, raw in enumerate(file.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        text = re.sub(r"(^|\s)#.*", "", raw).strip()
        if include := INCLUDE.match(text):
            included = (file.parent / include[1]).resolve()
            if included.is_file() and included not in inputs:
                yield from _read(included, source, inputs)
        elif (wheel := LOCAL_WHEEL.match(text)) and (source / wheel[0]).is_file():
            inputs.append(source / wheel[0])
        elif FROM_SOURCE.match(text) and ".whl" not in text:
            raise BuildError(located(file, number, f"{WHEELS_ONLY}; name a wheel, or copy the code into the tool"))
        if text:
            yield Line(file, number, text)


def _run_pip(requirements: Path, target: Path, lines: list[Line]) -> None:
    options = ["--quiet", "--no-input", "--disable-pip-version-check", "--no-compile", "--only-binary=:all:"]
    command = [sys.executable, "-I", str(PIP), "install", *options, "--target", str(target), "-r", str(requirements)]
    pip = subprocess.run(command, cwd=requirements.parent, capture_output=True, text=True, errors="replace")
    if pip.returncode == 0:
        return
    said = pip.stderr.strip()
    named = re.search(r"(?:No matching distribution found for|Invalid requirement:) '?([\w.-]+)", said)
    culprits = (line for line in lines if named and _canonical(line.text).startswith(_canonical(named[1])))
    line = next(culprits, lines[0])
    problem = f"pip could not install the requirements; check the names and versions ({WHEELS_ONLY})"
    raise BuildError(located(line.file, line.number, f"{problem}\n{said}"))


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _gather(target: Path, installed: Installed) -> None:
    owners = {
        row[0]: record.parent.name.removesuffix(".dist-info").replace("-", " ")
        for record in target.glob("*.dist-info/RECORD")
        for row in csv.reader(record.read_text(encoding="utf-8").splitlines())
        if row
    }
    for path in sorted(target.rglob("*")):
        name = path.relative_to(target).as_posix()
        if not path.is_file() or name.startswith("bin/") or name.endswith(USELESS_SUFFIXES):
            continue
        # Many packages fall back to pure Python, so native code is an error only once an import fails for it.
        if name.endswith(NATIVE_SUFFIXES) or ".so." in path.name:
            module = name.partition(".")[0].replace("/", ".")
            installed.native[module] = owners.get(name, module.partition(".")[0])
        else:
            installed.files[name] = path.read_bytes()
