"""Builds a tool that has a `tool.yml`."""

import os
import re
from typing import Any

import component
import requirements
import sources
from job import BuildError, Job, located, progress

USES_SDK = re.compile(rb"\b(config|progress|memory|set_memory|run_command)\b")
USES_COMMANDS = re.compile(rb"\b(subprocess|popen)\b")
USES_MODES = re.compile(
    rb"\b(f?chmod|st_mode|umask|[WX]_OK|shutil|tarfile|zipfile|mk[sd]temp|NamedTemporaryFile|sqlite3|0o[0-7]{3})\b"
)


def build(job: Job) -> dict[str, Any]:
    own = sources.collect(job)
    if job.entry not in own.paths or job.entry.suffix != ".py":
        problem = f"`handler` names {os.path.relpath(job.entry, job.source)}, which is not a .py file of this tool"
        raise BuildError(located(job.source / "tool.yml", _handler_line(job), f"{problem}; write FILE.py:FUNCTION"))
    wanted = requirements.in_file(job.source / "requirements.txt")
    installed = requirements.install(job, wanted)
    entry, declared = job.entry.relative_to(job.source).as_posix(), job.fields["declared"]

    # These are guessed from the text, erring towards yes. A tool without them loads in any WASI host.
    code = [text for files in (installed.files, own.files) for name, text in files.items() if name.endswith(".py")]
    imports = []
    if any((b"toolcell" in text and USES_SDK.search(text)) or USES_COMMANDS.search(text) for text in code):
        imports.append("host")
    if any(map(USES_MODES.search, code)):
        imports.append("modes")
    exports = ["suite"] if "tools" in declared else ["tool", "manifest"]
    if "tools" not in declared and re.search(rb"\brender\b|import\s*\*", own.files[entry]):
        exports.append("render")

    progress(f"Building {job.name} with componentize-py")
    plan = {"entry": entry, "handler": job.fields["handler"], "declared": declared}
    report = component.build(job, component.Contents(plan, own.files, installed, imports, exports))
    return {
        "tools": [job.name],
        "described": [{**tool, "name": name} for name, tool in declared.get("tools", {job.name: declared}).items()],
        "inputs": sorted({str(path) for path in [*own.paths, *wanted.inputs]}),
        "notes": own.notes + report.notes,
        "variables": report.variables,
    }


def _handler_line(job: Job) -> int:
    declaration = job.source / "tool.yml"
    lines = declaration.read_bytes().splitlines() if declaration.is_file() else []
    return next((number for number, line in enumerate(lines, 1) if line.startswith(b"handler")), 1)
