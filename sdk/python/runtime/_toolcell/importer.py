"""Confines the import system to embedded files, so that no file in the workspace can run as code."""

import _io
import io
import os
import sys
from importlib import _bootstrap_external, import_module
from importlib.machinery import ExtensionFileLoader, FileFinder, ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType

from . import ahead, embedded
from .adapters import ADAPTERS

# Modules that were compiled at build time, by path.
compiled: dict[str, CodeType] = {}


class NativeModuleError(ModuleNotFoundError):
    """It has no `name`, because `from . import x` would swallow it."""

    subject: str


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compiled.get(self.path) or compile(embedded.read(self.path), self.path, "exec", dont_inherit=True)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        state = ahead.suspended.get(spec.name)
        if state and ahead.is_building:
            ahead.stop(state.cause)
        return state.module if state else None

    def exec_module(self, module: ModuleType) -> None:
        if ahead.is_building:
            ahead.run(module, self.name, self.path, self.get_code(self.name))
        elif self.name in ahead.suspended:
            ahead.resume(self.name)
        else:
            exec(self.get_code(self.name), vars(module))
        if self.name in ADAPTERS:
            _adapt(self.name, module)


def _adapt(name: str, module: ModuleType) -> None:
    file, function = ADAPTERS[name]
    getattr(import_module(f"_toolcell.adapters.{file}"), function)(module)


class _Finder(FileFinder):
    def _fill_cache(self) -> None:
        self._path_cache = set(embedded.folders[self.path])


class _NativeFinder:
    """Asked last. It has the extensions, and says why other native modules are not here."""

    def __init__(self, libraries: dict[str, str], missing: dict[str, str]) -> None:
        self._libraries, self._missing = libraries, missing

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if library := self._libraries.get(name):
            return ModuleSpec(name, ExtensionFileLoader(name, library), origin=library)
        if package := self._missing.get(name):
            error = NativeModuleError(f"toolcell has no WASI build of {name}, the native code of {package}")
            error.subject = f"{name} of {package}"
            raise error
        return None


def install(search_path: list[str], libraries: dict[str, str], missing: dict[str, str]) -> None:
    sys.dont_write_bytecode = True
    # `sysconfig` looks around it.
    sys.executable = f"{embedded.STANDARD}/bin/python3"
    sys.path[:] = search_path
    sys.path_hooks[:] = [_finder_for]
    sys.path_importer_cache.clear()
    sys.meta_path.append(_NativeFinder(libraries, missing))
    ahead.lasting.update(name.partition(".")[0] for name in libraries)
    vars(_bootstrap_external)["_path_stat"] = embedded.stat
    # Loaders that are handed a path, `runpy` and `zipimport` all read through these.
    for module in (io, _io):
        vars(module)["open_code"] = _open_code
    setattr(_bootstrap_external.FileLoader, "get_data", lambda _self, path: _open_code(path).read())  # noqa: B010
    for name in ADAPTERS.keys() & sys.modules.keys():
        _adapt(name, sys.modules[name])


def _finder_for(folder: str) -> FileFinder:
    folder = os.path.normpath(folder)
    if folder not in embedded.folders:
        raise ImportError("only the tool's own files can be imported", path=folder)
    return _Finder(folder, (_Loader, [".py"]))


def _open_code(path: str) -> io.BytesIO:
    normal = os.path.normpath(path)
    if not embedded.holds(normal):
        raise PermissionError(f"only the tool's own files can be loaded as code, not {path!r}")
    return embedded.File(embedded.read(normal))
