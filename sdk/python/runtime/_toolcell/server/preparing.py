"""Runs at build time: loads as much of a server as does the same in every call."""

import sys
import warnings
from typing import Any

from .. import analysis, embedded, environment, paths, preloading, stand_ins
from . import describing, suite  # noqa: F401 - `describing` belongs in the snapshot.


def prepare(plan: dict[str, Any]) -> dict[str, Any]:
    """Returns the report for the builder."""
    settings = plan["server"]
    server = suite.Server(settings, plan["keyPattern"])
    suite.configure(server)
    paths.redirect = server.folders.redirect
    placeholders = {name: server.placeholder(name) for name in settings["secrets"]}
    dict.update(environment.variables, settings["variables"], **placeholders, HOME=paths.STORE, TMPDIR=paths.SCRATCH)
    sys.argv[:] = [settings["program"], *settings["args"]]
    stand_ins.install((embedded.PACKAGES, embedded.TOOL))

    # Natively they are printed once, when a module is first compiled. Here they would be in the logs of every call.
    warnings.simplefilter("ignore", SyntaxWarning)

    module, _, function = settings["entry"].partition(":")
    # A module that is run as `__main__` starts serving, so only what it imports can be loaded.
    error = preloading.load(module, []) if function else None
    preloader = preloading.Preloader()
    preloader.visit(module, is_eager=True)
    preloader.finish()

    # Any other error may be for want of a variable or a file, and asking for its tools will tell.
    problems = [analysis.explain(module, error)] if isinstance(error, ImportError | SyntaxError) else []
    notes = [
        f"Warning: it imports something that needs {cause}. A tool that uses that will fail here."
        for cause, importers in stand_ins.missing.items()
        if importers & set(settings["own"])
    ]
    return {"problems": [("", 0, text) for text in problems], "notes": notes, "variables": sorted(preloader.variables)}
