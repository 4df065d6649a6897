"""Builds a Python tool or server into a component, or resolves a server's package: `python main.py JOB.json`."""

import json
import sys
from pathlib import Path
from typing import Any

import tool
from job import BuildError, Job
from server import folder, lock, published


def run(job: Job) -> dict[str, Any]:
    match job.fields.get("task"):
        case "resolve":
            return lock.resolve(job)
        case "build":
            return published.build(job)
    return folder.build(job) if job.fields["isServer"] else tool.build(job)


def main() -> int:
    if len(sys.argv) != 2:
        print("usage: main.py JOB.json", file=sys.stderr)
        return 2
    try:
        job = Job.read(Path(sys.argv[1]))
        (job.out / "result.json").write_text(json.dumps(run(job)), encoding="utf-8")
    except (BuildError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
