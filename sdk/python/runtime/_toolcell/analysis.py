"""Follows the author's imports from the handler's file: compiles their own modules, and imports the others."""

import ast
import contextlib
import re
import symtable
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name, spec_from_file_location

from . import embedded, failures, freshness, importer, preloading, stand_ins
from .scan import Import, Scan, is_inert

ONE_THREAD = "a tool has one thread and no child processes; use asyncio, or subprocess.run for a granted command"
HTTP_ONLY = "a tool has no sockets, and the host does the TLS; use urllib, requests or httpx"
# Some of these import well enough, and fail only when used.
UNSUPPORTED = {
    **dict.fromkeys(("multiprocessing", "pty"), ONE_THREAD),
    **dict.fromkeys(("aiohttp", "ftplib", "imaplib", "poplib", "smtplib", "socketserver"), HTTP_ONLY),
    **dict.fromkeys(("bz2", "lzma"), "of the compression formats, only zlib, gzip and zipfile are built in"),
    "ctypes": "a tool cannot load native code; use pure Python",
}


class Analysis:
    def __init__(self, entry: ModuleSpec) -> None:
        self.entry = entry
        self.renders = False
        self.is_inert = False
        """The handler's file only defines things, so the snapshot can hold them."""
        self.problems: list[tuple[str, int, str]] = []
        self.notes: list[str] = []
        self.variables: set[str] = set()
        self.attributes: set[str] = set()
        self._own_folders = [folder for folder in sys.path if folder.startswith(embedded.TOOL)]
        self._trees: dict[str, ast.Module | None] = {}

    def visit(self, path: str, package: str) -> None:
        if path in self._trees:
            return
        self._trees[path] = None
        try:
            tree = ast.parse(embedded.read(path), path)
            importer.compiled[path] = compile(tree, path, "exec", dont_inherit=True)
        except SyntaxError as error:
            shown = f"\n    {error.text.strip()}" if error.text else ""
            self._report(path, error.lineno or 1, f"{type(error).__name__}: {error.msg}{shown}")
            return
        self._trees[path] = tree
        scan = Scan(tree)
        self.variables |= scan.variables
        self.attributes |= scan.attributes
        for pattern, flags in scan.patterns:
            # Into the cache of `re`. Compiling them would take most of a typical call.
            with contextlib.suppress(Exception):
                re.compile(pattern, flags)
        if scan.is_async:
            import_module("asyncio")
        for each in scan.imports:
            if (problem := self._follow(each, package)) and not each.is_optional:
                self._report(path, each.line, problem)

    def visit_own(self, name: str) -> bool:
        """Visits a module of the author's and the packages above it. False if there is no such module."""
        try:
            for path, package in preloading.files_of(name, self._own_folders):
                self.visit(path, package)
        except ModuleNotFoundError:
            return False
        return True

    def check_entry(self, path: str, handler: str) -> None:
        if (tree := self._trees[path]) is None:
            return
        table = symtable.symtable(embedded.read(path).decode(errors="replace").lstrip("\ufeff"), path, "exec")
        bound = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
        starred = [each for each in ast.walk(tree) if isinstance(each, ast.alias) and each.name == "*"]
        functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)}
        if handler not in bound and not starred:
            others = f" (it has {', '.join(functions)})" if functions else ""
            remedy = f"write `def {handler}(input):`, or change `handler` in tool.yml"
            self._report(path, 1, f"this file has no function `{handler}`{others}; {remedy}")
        self.is_inert = not self.entry.parent and all(map(is_inert, tree.body))
        self.renders = "render" in bound and handler != "render"
        expected = {"render": ["input", "value"], handler: ["input"]}
        for name, parameters in expected.items():
            if (function := functions.get(name)) and not _accepts(function, len(parameters)):
                call = f"{name}({', '.join(parameters)})"
                self._report(path, function.lineno, f"`{name}` is called as `{call}`; change its parameters or name")

    def _follow(self, statement: Import, package: str) -> str | None:
        """Returns what is wrong with the import, if anything."""
        try:
            name = resolve_name(statement.module, package)
        except ImportError:
            return "this relative import leaves the package; import the tool's other files by name, as `import helper`"
        top = name.partition(".")[0]
        own = PathFinder.find_spec(top, self._own_folders)
        is_taken = _is_taken(top)
        if own and own.origin and is_taken and own.origin != self.entry.origin:
            return f"`{top}` is both a file of this tool and a module of the runtime; rename the file"
        # As in any Python, a folder without `__init__.py` gives way to a real package.
        if own and not is_taken and (own.origin or not PathFinder.find_spec(top, [embedded.PACKAGES])):
            if not self.visit_own(name):
                return f"this tool has no module `{name}`"
            for member in statement.names:
                self.visit_own(f"{name}.{member}")
            return None
        if top in UNSUPPORTED:
            return f"`{top}` is not supported: {UNSUPPORTED[top]}"
        match preloading.load(name, statement.names):
            case None:
                missing = [member for member in statement.names if not hasattr(sys.modules[name], member)]
            case freshness.Stale() as stale:
                self.notes.append(f"each call finishes importing `{name}`, since that uses {stale}")
                return None
            case KeyError() | OSError() as error:
                # It may want a variable or a file that only a call has.
                summary = failures.summary(error)
                self.notes.append(f"each call imports `{name}` anew, since at build time it raised {summary}")
                return None
            case error:
                return explain(name, error)
        return f"`{name}` has no `{missing[0]}` in Python 3.14 on WASI" if missing else None

    def _report(self, path: str, line: int, message: str) -> None:
        self.problems.append((path.removeprefix(f"{embedded.TOOL}/"), line, message))


def analyse(path: str, handlers: list[str]) -> Analysis:
    found = Analysis(_entry_spec(path))
    if found.entry.parent:
        found.visit_own(found.entry.name)
    found.visit(path, found.entry.parent or "")
    for handler in handlers:
        found.check_entry(path, handler)

    # No import statement leads to these, so an error in one counts only if a call loads it.
    for other in embedded.files:
        if other.startswith(f"{embedded.TOOL}/") and other.endswith(".py") and other not in importer.compiled:
            with contextlib.suppress(SyntaxError):
                importer.compiled[other] = compile(embedded.read(other), other, "exec", dont_inherit=True)
    preloader = preloading.Preloader()
    preloader.attributes = found.attributes
    preloader.finish()
    return found


def _entry_spec(path: str) -> ModuleSpec:
    folder = next(folder for folder in sys.path if path.startswith(f"{folder}/"))
    name = path.removeprefix(f"{folder}/").removesuffix(".py").replace("/", ".").removesuffix(".__init__")
    # A handler in `calendar.py` must not replace the standard module.
    if _is_taken(name.partition(".")[0]) or name.startswith("__") or "." in path.rpartition("/")[2][:-3]:
        name = "__tool__"
    spec = spec_from_file_location(name, path)
    assert spec is not None
    return spec


def _is_taken(name: str) -> bool:
    return name in sys.builtin_module_names or bool(PathFinder.find_spec(name, [embedded.STANDARD, embedded.RUNTIME]))


def _accepts(function: ast.FunctionDef | ast.AsyncFunctionDef, count: int) -> bool:
    if function.decorator_list:
        return True
    arguments = function.args
    positional = len(arguments.posonlyargs) + len(arguments.args)
    required = positional - len(arguments.defaults)
    return required <= count and (count <= positional or bool(arguments.vararg)) and None not in arguments.kw_defaults


def explain(name: str, error: BaseException) -> str:
    if (cause := stand_ins.lacking(error)) and cause.startswith("native"):
        return f"`{name}` needs {cause}, which toolcell does not have for WASI; use a pure-Python package or version"
    if isinstance(error, ModuleNotFoundError) and error.name:
        top = error.name.partition(".")[0]
        if top in sys.stdlib_module_names:
            needs = "" if top == name else f" needs `{error.name}`, which"
            return f"`{name}`{needs} is not supported: Python 3.14 on WASI lacks it; do without it"
        return f"there is no module `{error.name}`; add its package to requirements.txt"
    return f"importing `{name}` failed: {failures.summary(error)}"
