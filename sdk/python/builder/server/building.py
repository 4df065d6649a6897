"""What building a published server and one in a folder have in common."""

import re
from dataclasses import dataclass
from typing import Any

import component
from installed import Installed
from job import Job

URL = re.compile(rb"""["']https://((?:[a-z\d-]+\.)+[a-z]{2,})(?=[/"':?{])""")
ABSENT = {
    "start programs": re.compile(rb"\bsubprocess\.(run|Popen|call|check_\w+)\b|\bcreate_subprocess_|\bos\.system\("),
    "open sockets": re.compile(rb"\bsocket\.(socket|create_connection)\(|\bopen_connection\("),
    "start threads": re.compile(rb"\bthreading\.(Thread|Timer)\("),
}


@dataclass(frozen=True)
class Program:
    name: str
    entry: str
    """`MODULE:FUNCTION`, or a module to run as `__main__`."""
    description: str
    code: dict[str, bytes]
    """Its own modules, by their paths below a folder that is searched."""
    folders: list[str]


def build(job: Job, program: Program, own: dict[str, bytes], installed: Installed) -> dict[str, Any]:
    """Returns what the person should know. The host puts it into words."""
    settings = {
        **job.fields["launch"],
        "placeholder": job.fields["placeholder"],
        "program": program.name,
        "entry": program.entry,
        "description": program.description,
        "folders": program.folders,
        "own": sorted({name.partition("/")[0].removesuffix(".py") for name in program.code}),
    }
    contents = component.Contents({"server": settings}, own, installed, ["host", "modes"], ["suite"])
    report = component.build(job, contents)
    text = b"\n".join(program.code.values())
    warnings = [
        f"Warning: it may {what} (in its own code). A tool that needs that will fail here."
        for what, use in ABSENT.items()
        if use.search(text)
    ]
    hosts = [host.decode() for host in URL.findall(text)]
    return {"notes": warnings + report.notes, "variables": report.variables, "hosts": hosts}
