"""Builds one Python tool into a component: `python main.py JOB.json`."""

import json
import sys
from pathlib import Path

import component
import dependencies
import sources
from job import BuildError, Job


def build(job: Job) -> None:
    own = sources.collect(job)
    installed = dependencies.install(job)
    notes = component.build(job, own, installed)
    inputs = sorted({str(path) for path in [*own.paths, *installed.inputs]})
    result = {"tools": [job.name], "inputs": inputs, "notes": own.notes + notes}
    (job.out / "result.json").write_text(json.dumps(result), encoding="utf-8")


def main() -> int:
    if len(sys.argv) != 2:
        print("usage: main.py JOB.json", file=sys.stderr)
        return 2
    try:
        build(Job.read(Path(sys.argv[1])))
    except (BuildError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
