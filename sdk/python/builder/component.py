"""Stages the runtime with the tool's files, and has componentize-py take the snapshot.

The author's code is parsed by the guest, in `_toolcell.snapshot`, since the Python here may be older.
"""

import json
import marshal
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from dependencies import Installed
from job import BuildError, Job, located, progress
from sources import Sources

SDK = Path(__file__).resolve().parent.parent
CONTRACT = SDK.parent.parent / "wit" / "tool.wit"
COMPONENTIZE = "import sys, componentize_py; sys.exit(componentize_py.script())"
# Every Python that can run this, and the guest's, read this version.
MARSHAL_VERSION = 4


def build(job: Job, own: Sources, installed: Installed) -> list[str]:
    """Writes the component, and returns notes for the person."""
    progress(f"Building {job.name} with componentize-py")
    job.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=job.work, prefix="stage-") as folder:
        stage = Path(folder)
        _stage_wit(stage / "wit", job, own, installed)
        _stage_app(stage / "app", job, own, installed)
        outcome = _componentize(stage, job.out / f"{job.name}.wasm")
        report_file = stage / "app" / "report.json"
        # It stays empty if the guest fails before it has a report.
        report = json.loads(report_file.read_bytes() or "{}") if report_file.exists() else {}

    if problems := report.get("problems"):
        raise BuildError("\n".join(located(job.source / file, line, text) for file, line, text in problems))
    if outcome.returncode != 0:
        said = outcome.stderr.partition("Stack backtrace:")[0].strip()
        raise BuildError(located(job.entry, 1, f"componentize-py failed with status {outcome.returncode}\n{said}"))
    return [*report["notes"], *(_how_to_supply(job.name, variable) for variable in report["variables"])]


def _stage_wit(folder: Path, job: Job, own: Sources, installed: Installed) -> None:
    shutil.copytree(SDK / "wit", folder / "deps")
    shutil.copyfile(CONTRACT, folder / "deps" / "tool.wit")
    is_suite = "tools" in job.declared
    items = ["import wasi:http/outgoing-handler@0.2.0;", "import wasi:clocks/monotonic-clock@0.2.0;"]
    items += [f"export toolcell:tool/{name}@0.1.0;" for name in (["suite"] if is_suite else ["tool", "manifest"])]
    # These two are guessed from the text, erring towards yes. A tool without them loads in any WASI host.
    if any(_may_call_host(text) for name, text in (installed.files | own.files).items() if name.endswith(".py")):
        items.append("import toolcell:tool/host@0.1.0;")
    if not is_suite and re.search(rb"\brender\b|import\s*\*", own.files[_entry(job)]):
        items.append("export toolcell:tool/render@0.1.0;")
    (folder / "world.wit").write_text(f"package toolcell:python;\nworld guest {{ {' '.join(items)} }}\n")


def _may_call_host(text: bytes) -> bool:
    if b"toolcell" in text and re.search(rb"\b(config|progress|memory|set_memory|run_command)\b", text):
        return True
    return re.search(rb"\b(subprocess|popen)\b", text) is not None


def _stage_app(folder: Path, job: Job, own: Sources, installed: Installed) -> None:
    shutil.copytree(SDK / "runtime", folder, ignore=shutil.ignore_patterns("__pycache__"))
    trees = {"tool": own.files, "site-packages": installed.files}
    plan = {
        "entry": _entry(job),
        "handler": job.handler,
        "declared": job.declared,
        "native": installed.native,
        "files": {
            f"{tree}/{name}": (len(data), zlib.compress(data))
            for tree, files in trees.items()
            for name, data in files.items()
        },
    }
    (folder / "plan.marshal").write_bytes(marshal.dumps(plan, MARSHAL_VERSION))


def _entry(job: Job) -> str:
    return job.entry.relative_to(job.source).as_posix()


def _componentize(stage: Path, output: Path) -> subprocess.CompletedProcess[str]:
    # Without an environment of its own, componentize-py lets the guest write to this Python's site-packages.
    (stage / "venv" / "lib" / "site-packages").mkdir(parents=True)
    arguments = ["-d", "wit", "-w", "guest", "componentize", "-p", "app", "-o", str(output), "_toolcell_app"]
    return subprocess.run(
        [sys.executable, "-I", "-c", COMPONENTIZE, *arguments],
        cwd=stage,
        env={**os.environ, "VIRTUAL_ENV": str(stage / "venv")},
        capture_output=True,
        text=True,
        errors="replace",
    )


def _how_to_supply(tool: str, variable: str) -> str:
    plain = f"`toolcell allow {tool} --env {variable}=VALUE`"
    secret = f"`toolcell secret set {variable} --host HOST` and `toolcell allow {tool} --secret {variable}`"
    return f"{tool} reads the environment variable {variable}. Set it with {plain}, or as a secret with {secret}"
