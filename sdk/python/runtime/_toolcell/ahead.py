"""Loads packages into the snapshot, as far as they do the same in every call.

A module that reaches for something fresh is suspended at that top-level statement, and so are the modules that were
importing it. In a call, importing it goes on from there.
"""

import ast
import sys
from dataclasses import dataclass
from types import CodeType, ModuleType, TracebackType

from . import embedded, freshness


@dataclass
class Suspended:
    cause: str
    module: ModuleType
    rest: CodeType
    tree: ast.Module
    """Of the rest."""
    submodules: dict[str, ModuleType]


is_building = False
suspended: dict[str, Suspended] = {}
# What has loaded of the packages and the tool, and can be loaded anew.
_loaded: list[str] = []
# Native code cannot be loaded twice, and remembers classes of its own package.
lasting = {"typing_extensions"}


def run(module: ModuleType, name: str, path: str, code: CodeType) -> None:
    """Runs a module's code while the snapshot is made."""
    is_foreign = path.startswith((embedded.PACKAGES, embedded.TOOL))
    outer = freshness.loading, freshness.touched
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


def note_loaded(name: str) -> None:
    _loaded.append(name)


def forget(packages: set[str] | None = None) -> None:
    """Has these top-level packages, or all, loaded anew when they are next imported."""

    def is_meant(name: str) -> bool:
        top = name.partition(".")[0]
        return top not in lasting and (packages is None or top in packages)

    for name in filter(is_meant, [*_loaded, *suspended]):
        sys.modules.pop(name, None)
        suspended.pop(name, None)
    for key in [key for key in freshness.assumptions if packages is None or key[0] in packages]:
        del freshness.assumptions[key]


def drop_if_stale(own: set[str]) -> bool:
    """Forgets what was loaded under an assumption that does not hold. Nothing imports the `own` packages."""
    wrong = [assumption for assumption in freshness.assumptions.values() if not assumption.holds()]
    if not wrong:
        return False
    if all(assumption.package in own for assumption in wrong):
        forget(own)
    else:
        first = next(assumption for assumption in wrong if assumption.package not in own)
        print(
            f"All packages load anew, since {first.package} was built for {first.subject} as it was then.",
            file=sys.stderr,
        )
        forget()
    return True
