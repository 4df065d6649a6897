"""Stages the runtime with the tool's files, and has componentize-py take the snapshot.

The author's code is parsed by the guest, in `_toolcell.snapshot`, since the Python here may be older.
"""

import json
import marshal
import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from installed import Installed
from job import BuildError, Job, located

SDK = Path(__file__).resolve().parent.parent
CONTRACT = SDK.parent.parent / "wit" / "tool.wit"
# Every Python that can run this, and the guest's, read this version.
MARSHAL_VERSION = 4
MAX_SECONDS = 120
MAX_MEMORY_BYTES = 3 << 30
MAX_FILE_BYTES = 1 << 30
MAX_REPORT_BYTES = 1 << 20
# By what componentize-py says when it meets one.
LIMITS = {
    "MemoryError": f"its modules took over {MAX_MEMORY_BYTES >> 30} GiB to load",
    "fuel allocated for hostcalls": "its loaded modules and compressed files take over 128 MiB",
}
COMPONENTIZE = f"""
import resource, sys, componentize_py
resource.setrlimit(resource.RLIMIT_FSIZE, ({MAX_FILE_BYTES},) * 2)
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, ({MAX_MEMORY_BYTES},) * 2)
sys.exit(componentize_py.script())
"""


@dataclass(frozen=True)
class Contents:
    plan: dict[str, Any]
    """For `_toolcell.snapshot`."""
    own: dict[str, bytes]
    installed: Installed
    imports: list[str]
    exports: list[str]
    """Both name interfaces of the contract."""


@dataclass(frozen=True)
class Report:
    notes: list[str]
    variables: list[str]


def build(job: Job, contents: Contents) -> Report:
    with tempfile.TemporaryDirectory(dir=job.work, prefix="stage-") as folder:
        stage = Path(folder)
        _stage_wit(stage / "wit", contents)
        _stage_app(stage / "app", job, contents)
        outcome = _componentize(stage, job.out / "0.wasm")
        report = _read_report(stage / "app" / "report.json")

    if problems := report.get("problems"):
        lines = (located(job.source / file, line, text) if file else text for file, line, text in problems)
        raise BuildError("\n".join(lines))
    if outcome.returncode != 0:
        said = outcome.stderr.partition("Stack backtrace:")[0].strip()
        if limit := next((words for sign, words in LIMITS.items() if sign in said), None):
            raise BuildError(f"{job.name} is too large: {limit}; use fewer or smaller packages")
        raise BuildError(f"componentize-py failed on {job.name} with status {outcome.returncode}\n{said}")
    return Report(report.get("notes", []), report.get("variables", []))


def _read_report(file: Path) -> dict[str, Any]:
    """It is empty if the guest failed before it had one. A package may have put anything in its place."""
    if file.is_symlink() or not file.is_file() or file.stat().st_size > MAX_REPORT_BYTES:
        return {}
    try:
        return dict(json.loads(file.read_bytes()))
    except (TypeError, ValueError):
        return {}


def _stage_wit(folder: Path, contents: Contents) -> None:
    shutil.copytree(SDK / "wit", folder / "deps")
    shutil.copyfile(CONTRACT, folder / "deps" / "tool.wit")
    items = ["import wasi:http/outgoing-handler@0.2.0;", "import wasi:clocks/monotonic-clock@0.2.0;"]
    items += [f"import toolcell:tool/{name}@0.1.0;" for name in contents.imports]
    items += [f"export toolcell:tool/{name}@0.1.0;" for name in contents.exports]
    (folder / "world.wit").write_text(f"package toolcell:python;\nworld guest {{ {' '.join(items)} }}\n")


def _stage_app(folder: Path, job: Job, contents: Contents) -> None:
    """Of a package, componentize-py sees only our own builds. It would obey a `componentize-py.toml`."""
    shutil.copytree(SDK / "runtime", folder, ignore=shutil.ignore_patterns("__pycache__"))
    installed = contents.installed
    (folder / "native").mkdir()
    for library in installed.libraries.values():
        shutil.copyfile(library, folder / "native" / library.name)
    trees = {"tool": contents.own, "site-packages": _time_zones() | installed.files}
    files = {f"{tree}/{name}": data for tree, members in trees.items() for name, data in members.items()}
    with ThreadPoolExecutor() as pool:
        packed = dict(zip(files, pool.map(lambda data: (len(data), zlib.compress(data)), files.values()), strict=True))
    plan = {
        **contents.plan,
        "keyPattern": job.fields["keyPattern"],
        "hasPackages": bool(installed.files),
        "libraries": {module: library.name for module, library in installed.libraries.items()},
        "native": installed.native,
        "files": packed,
    }
    (folder / "plan.marshal").write_bytes(marshal.dumps(plan, MARSHAL_VERSION))


def _time_zones() -> dict[str, bytes]:
    """`zoneinfo` falls back on this package, since it finds none of the system's."""
    root = Path(str(resources.files("tzdata")))
    files = (path for path in sorted(root.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(root.parent).as_posix(): path.read_bytes() for path in files}


def _componentize(stage: Path, output: Path) -> subprocess.CompletedProcess[str]:
    # The guest may write to all that it is shown: an environment's site-packages, and temporary folders.
    (stage / "venv" / "lib" / "site-packages").mkdir(parents=True)
    (stage / "tmp").mkdir()
    arguments = ["-d", "wit", "-w", "guest", "componentize", "-p", "app", "-o", str(output), "_toolcell_app"]
    try:
        return subprocess.run(
            [sys.executable, "-I", "-c", COMPONENTIZE, *arguments],
            cwd=stage,
            env={**os.environ, "VIRTUAL_ENV": str(stage / "venv"), "TMPDIR": str(stage / "tmp")},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BuildError(f"its modules were still loading after {MAX_SECONDS} s, so the build was stopped") from None
