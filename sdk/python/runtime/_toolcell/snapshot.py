"""Runs at build time: embeds every file, checks the author's code, and imports what it depends on.

A tool's own code is only compiled here. It runs on each call, where time and environment are real.
"""

import gc
import json
import marshal
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from . import ahead, clock, embedded, environment, files, freshness, importer

# They cannot work in a component, or only serve a terminal.
LEFT_OUT = {
    *("__pycache__", "__phello__", "_pyrepl", "config-3.14-wasm32-wasi", "curses", "ensurepip", "idlelib"),
    *("pydoc_data", "site-packages", "tkinter", "turtle.py", "turtledemo", "venv", "plan.marshal", "native"),
}


def take(stage: str) -> tuple[type, ...]:
    """Returns the classes that implement the exported interfaces `tool`, `manifest`, `render` and `suite`."""
    with open(f"{stage}/plan.marshal", "rb") as file:
        plan = marshal.load(file)
    # Opened while the stage can still be reached.
    with open(f"{stage}/report.json", "w") as file:
        _embed(stage, plan.pop("files"))
        files.install()
        environment.install()
        clock.install()
        libraries = {name: f"{stage}/native/{library}" for name, library in plan["libraries"].items()}
        importer.install(
            [embedded.RUNTIME, embedded.STANDARD, *_own_folders(plan), embedded.PACKAGES], libraries, plan["native"]
        )
        report, exports = _prepare_server(plan) if "server" in plan else _prepare_tool(plan)
        json.dump(report, file)
    if report["problems"]:
        raise RuntimeError("the tool has errors")
    import_module("_toolcell.failures")
    import_module("_toolcell.randomness").prepare()
    _skip_async_support()
    # A collection during a call would otherwise write to every page that holds an object.
    gc.collect()
    gc.freeze()
    return exports


def _embed(stage: str, packed: dict[str, tuple[int, bytes]]) -> None:
    for name, (size, compressed) in packed.items():
        embedded.add(f"{embedded.ROOT}/{name}", size, compressed)
    mounts = {"/python": embedded.STANDARD, "/world": embedded.RUNTIME, "/bundled": embedded.RUNTIME}
    for source, target in {**mounts, stage: embedded.RUNTIME}.items():
        _embed_folder(source, target)
        for module in list(sys.modules.values()):
            # Packages that are already imported must find their other modules too.
            for position, folder in enumerate(search := vars(module).get("__path__", [])):
                if folder.startswith(f"{source}/"):
                    search[position] = target + folder.removeprefix(source)


def _embed_folder(source: str, target: str) -> None:
    for entry in list(os.scandir(source)):
        if entry.name in LEFT_OUT:
            continue
        if entry.is_dir():
            _embed_folder(entry.path, f"{target}/{entry.name}")
        else:
            with open(entry.path, "rb") as file:
                data = file.read()
            embedded.add(f"{target}/{entry.name}", len(data), zlib.compress(data, 4))


def _own_folders(plan: dict[str, Any]) -> list[str]:
    if "server" in plan:
        return [f"{embedded.ROOT}/{folder}" for folder in plan["server"]["folders"]]
    folder = os.path.dirname(f"{embedded.TOOL}/{plan['entry']}")
    return list(
        dict.fromkeys([embedded.TOOL] if f"{folder}/__init__.py" in embedded.files else [folder, embedded.TOOL])
    )


@contextmanager
def _loading_ahead(plan: dict[str, Any]) -> Iterator[None]:
    ahead.is_building = True
    # Without it, python-dotenv takes this for an interactive session, and looks in the working folder.
    sys.modules["__main__"].__file__ = f"{embedded.RUNTIME}/_toolcell_app.py"
    watcher = environment.ForSnapshot(plan["keyPattern"], is_known="server" in plan)
    with freshness.guarding(), environment.watched_by(watcher):
        yield
    ahead.finish_building()
    environment.variables.clear()


def _prepare_tool(plan: dict[str, Any]) -> tuple[dict[str, Any], tuple[type, ...]]:
    # A stream that is first used now would keep a handle that means nothing to a later host.
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = relays = _Relay(sys.stdout), _Relay(sys.stderr)
    handlers = list(plan["declared"].get("tools") or [plan["handler"]])
    with _loading_ahead(plan):
        from . import analysis, exports, stand_ins

        if plan["hasPackages"]:
            stand_ins.install((embedded.PACKAGES,))
        found = analysis.analyse(f"{embedded.TOOL}/{plan['entry']}", handlers)
    sys.stdout, sys.stderr = streams
    for relay in relays:
        relay.is_open = True
    if not found.problems:
        exports.configure(found.entry, plan["handler"], plan["declared"], found.renders, found.is_inert)
    report = {"problems": found.problems, "notes": found.notes, "variables": sorted(found.variables)}
    return report, (exports.Tool, exports.Manifest, exports.Render, exports.Suite)


def _prepare_server(plan: dict[str, Any]) -> tuple[dict[str, Any], tuple[type, ...]]:
    with _loading_ahead(plan):
        from .server import preparing, suite

        report = preparing.prepare(plan)
    # componentize-py fails if there is more than one.
    del sys.argv[1:]
    return report, (object, object, object, suite.Suite)


class _Relay:
    """Drops what is printed at build time. A package that keeps it, as a log handler does, prints in calls."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.is_open = False

    def write(self, text: str) -> Any:
        return self._stream.write(text) if self.is_open else len(text)

    def isatty(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _skip_async_support() -> None:
    """componentize-py looks these up for WASI 0.3, which would put all of asyncio into every tool."""
    names = dict.fromkeys(("callback", "ByteStreamReader", "StreamReader", "FutureReader"))
    for suffix in ("", ".streams", ".futures"):
        module = ModuleType(f"componentize_py_async_support{suffix}")
        vars(module).update(names)
        sys.modules[module.__name__] = module
