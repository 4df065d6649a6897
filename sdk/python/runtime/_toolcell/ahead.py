"""Loads packages into the snapshot, as far as they do the same in every call.

A module that reaches for something fresh is suspended at that top-level statement, and so are the modules that were
importing it. In a call, importing it goes on from there.
"""

import ast
import sys
from collections.abc import Callable
from types import CodeType, ModuleType, TracebackType
from typing import NamedTuple

from . import clock, embedded, environment, freshness


class Suspended(NamedTuple):
    cause: str
    module: ModuleType
    rest: CodeType
    tree: ast.Module
    """Of the rest."""
    submodules: dict[str, ModuleType]


is_building = False
suspended: dict[str, Suspended] = {}
# For each top-level package, those that have imported it.
_importers: dict[str, set[str]] = {}
# Native code cannot be loaded twice, and remembers classes of its own package.
lasting = {"typing_extensions", "_toolcell", "__main__"}


def run(module: ModuleType, name: str, path: str, code: CodeType) -> None:
    """Runs a module's code while the snapshot is made."""
    is_foreign = path.startswith((embedded.PACKAGES, embedded.TOOL))
    outer = freshness.loading, freshness.touched
    note_import(name, freshness.loading)
    freshness.loading, freshness.touched = name.partition(".")[0] if is_foreign else None, None
    traceback = None
    try:
        exec(code, vars(module))
    except BaseException as error:
        if not freshness.touched:
            raise
        traceback = error.__traceback__
    finally:
        cause = freshness.touched
        freshness.loading, freshness.touched = outer
    if cause:
        _suspend(module, name, code, traceback, cause)
        stop(cause)


def stop(cause: str) -> None:
    """Suspends the importing module too."""
    freshness.touched = cause
    raise freshness.Stale(cause)


def _suspend(module: ModuleType, name: str, code: CodeType, traceback: TracebackType | None, cause: str) -> None:
    tree = ast.parse(embedded.read(code.co_filename), code.co_filename)
    # Without a traceback it has caught `Stale` and gone on by another way, so it must start over.
    line = traceback.tb_next.tb_lineno if traceback and traceback.tb_next else 0
    tree.body = [statement for statement in tree.body if (statement.end_lineno or 0) >= line]
    rest = compile(tree, code.co_filename, "exec", flags=code.co_flags, dont_inherit=True)
    # While they are there, importing one of them would not finish their package.
    submodules = {other: sys.modules.pop(other) for other in list(sys.modules) if other.startswith(f"{name}.")}
    suspended[name] = Suspended(cause, module, rest, tree, submodules)


def resume(name: str) -> None:
    state = suspended.pop(name)
    sys.modules.update(state.submodules)
    exec(state.rest, vars(state.module))


def finish_building() -> None:
    global is_building
    is_building = False
    freshness.touched = None
    for state in suspended.values():
        state.tree.body.clear()


def note_import(name: str, importer: str | None) -> None:
    if importer:
        _importers.setdefault(name.partition(".")[0], set()).add(importer.partition(".")[0])


def forget(packages: set[str]) -> None:
    """Has these top-level packages, and all that import them, loaded anew when they are next imported."""
    meant: set[str] = set()
    while more := packages - meant - lasting - sys.stdlib_module_names:
        meant |= more
        packages = {importer for package in more for importer in _importers.get(package, ())}
    for name in [*sys.modules, *suspended]:
        if name.partition(".")[0] in meant:
            sys.modules.pop(name, None)
            suspended.pop(name, None)
    freshness.assumptions[:] = [each for each in freshness.assumptions if each.package not in meant]


def _drop(is_wrong: Callable[[freshness.Assumption], bool]) -> bool:
    """Forgets what was loaded under a wrong assumption, and returns whether there was one."""
    has_dropped, position = False, 0
    while position < len(freshness.assumptions):
        assumption = freshness.assumptions[position]
        if assumption.package in lasting or not is_wrong(assumption):
            position += 1
            continue
        print(f"{assumption.package} loads anew, which is slow, because of {assumption.subject}", file=sys.stderr)
        checked = freshness.assumptions[:position]
        forget({assumption.package})
        has_dropped, position = True, sum(each in freshness.assumptions for each in checked)
    return has_dropped


def drop_readers_of(names: set[str]) -> bool:
    """For variables that were set while a call loaded the rest, which natively comes before some of the snapshot."""
    return _drop(lambda assumption: any(name.lower().startswith(assumption.variables) for name in names))


def begin_call() -> bool:
    """Brings the snapshot up to date, and returns whether that took forgetting a package."""
    if "TZ" in environment.variables:
        clock.tzset()
    for refresh in freshness.refreshers:
        refresh()
    return bool(freshness.assumptions) and _drop(lambda assumption: not assumption.holds())
