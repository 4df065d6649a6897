"""Follows import statements at build time, and puts into the snapshot what they name."""

import ast
import contextlib
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.util import resolve_name

from . import ahead, embedded, freshness, importer
from .scan import Import, Scan

# What the standard library and frameworks import late, by the attribute or module that leads there. Whatever is not
# in the snapshot still works, but is compiled anew in each call.
LATE_IMPORTS = {
    "strptime": ["_strptime"],
    "most_common": ["heapq"],
    "pathlib": ["shutil"],
    "encode": ["encodings.ascii", "encodings.latin_1"],
    "decode": ["encodings.ascii", "encodings.latin_1", "encodings.cp1252", "encodings.utf_8_sig", "encodings.utf_16"],
    "http.client": ["encodings.ascii", "encodings.idna", "encodings.latin_1"],
    "httpx": ["encodings.ascii", "encodings.idna"],
    "httpx2": ["encodings.ascii", "encodings.idna"],
    "zipfile": ["encodings.cp437"],
    "zoneinfo": ["importlib.resources", "tzdata", "tzdata.zoneinfo"],
    "importlib.resources": ["importlib.resources._adapters", "importlib.readers"],
    "importlib.metadata": ["importlib.metadata._adapters"],
    "asyncio": ["concurrent.futures.thread"],
    "pydantic": [
        "pydantic.main",
        "pydantic.type_adapter",
        "pydantic.plugin._loader",
        "pydantic._internal._generate_schema",
    ],
    "anyio": ["anyio._backends._asyncio"],
    "docket": ["fakeredis.aioredis", "docket._redis"],
}


def load(name: str, members: list[str]) -> BaseException | None:
    """Returns what kept the module from loading, if anything."""
    try:
        __import__(name, fromlist=members)
    except BaseException as error:
        return error
    finally:
        freshness.touched = None
    return None


def files_of(name: str, search: list[str]) -> Iterator[tuple[str, str]]:
    """The paths of a module and of the packages above it, each with the package that it is in. Nothing is run."""
    parts = name.split(".")
    for depth, part in enumerate(parts, 1):
        # By its last part alone, since a namespace package would look for its parent in `sys.modules`.
        spec = PathFinder.find_spec(part, search)
        if spec is None:
            raise ModuleNotFoundError(name=name)
        is_package = spec.submodule_search_locations is not None
        if spec.origin:
            yield spec.origin, ".".join(parts[: depth if is_package else depth - 1])
        search = [f"{folder}/{part}" for folder in search] if is_package else []


class Preloader:
    """Compiles the modules that a call will run, and loads the other packages that those import."""

    def __init__(self) -> None:
        self.attributes: set[str] = set()
        self.variables: set[str] = set()
        self._seen: set[str] = set()

    def visit(self, name: str, is_eager: bool) -> None:
        """`is_eager` follows the imports inside functions too."""
        with contextlib.suppress(ImportError, SyntaxError):
            for path, package in files_of(name, sys.path):
                if path not in self._seen:
                    self._seen.add(path)
                    tree = ast.parse(embedded.read(path), path)
                    importer.compiled[path] = compile(tree, path, "exec", dont_inherit=True)
                    self._follow(tree, package or name, is_eager)

    def finish(self) -> None:
        """Goes on past each suspended module, and adds what is imported late."""
        done: set[str] = set()
        while waiting := [name for name in ahead.suspended if name not in done]:
            for name in waiting:
                done.add(name)
                state = ahead.suspended[name]
                self._seen.add(state.rest.co_filename)
                self._follow(state.tree, state.module.__package__ or name, False)
        # Twice, since one may lead to another.
        for cause, modules in [*LATE_IMPORTS.items()] * 2:
            if cause in self.attributes or cause in sys.modules:
                for module in modules:
                    load(module, [])

    def _follow(self, tree: ast.Module, package: str, is_eager: bool) -> None:
        scan = Scan(tree)
        self.attributes |= scan.attributes
        if is_eager:
            self.variables |= scan.variables
        for statement in scan.imports:
            if is_eager or not statement.is_deferred:
                self._follow_one(statement, package, is_eager)

    def _follow_one(self, statement: Import, package: str, is_eager: bool) -> None:
        try:
            name = resolve_name(statement.module, package)
        except ImportError:
            return
        if name.partition(".")[0] != package.partition(".")[0]:
            load(name, statement.names)
            return
        # It may count on what its package does first, so it runs in its turn.
        for module in (name, *(f"{name}.{member}" for member in statement.names)):
            if is_eager or module not in sys.modules:
                self.visit(module, is_eager)
