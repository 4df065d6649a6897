"""Confines the import system to embedded files, so that no file in the workspace can run as code."""

import _io
import io
import os
import sys
from importlib import _bootstrap_external, import_module
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType, ModuleType

from . import embedded
from .adapters import ADAPTERS

# The author's modules, compiled at build time, by path.
compiled: dict[str, CodeType] = {}


class NativeModuleError(ModuleNotFoundError):
    """It has no `name`, because `from . import x` would swallow it."""

    subject: str


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compiled.get(self.path) or compile(embedded.read(self.path), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        exec(self.get_code(self.name), vars(module))
        if adapter := ADAPTERS.get(self.name):
            file, function = adapter
            getattr(import_module(f"_toolcell.adapters.{file}"), function)(module)


class _NativeFinder:
    """Asked last, to say why a module that the package does ship is not here."""

    def __init__(self, packages: dict[str, str]) -> None:
        self._packages = packages

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> None:
        if package := self._packages.get(name):
            error = NativeModuleError(f"{name} is native code, which cannot run in a tool")
            error.subject = f"{name} of {package}"
            raise error


def install(search_path: list[str], native: dict[str, str]) -> None:
    sys.dont_write_bytecode = True
    sys.path[:] = search_path
    sys.path_hooks[:] = [_finder_for]
    sys.path_importer_cache.clear()
    sys.meta_path.append(_NativeFinder(native))
    # Loaders that are handed a path, `runpy` and `zipimport` all read through these.
    for module in (io, _io):
        vars(module)["open_code"] = _open_code
    setattr(_bootstrap_external.FileLoader, "get_data", lambda _self, path: _open_code(path).read())  # noqa: B010


def _finder_for(folder: str) -> FileFinder:
    folder = os.path.normpath(folder)
    if folder not in embedded.folders:
        raise ImportError("only the tool's own files can be imported", path=folder)
    return FileFinder(folder, (_Loader, [".py"]))


def _open_code(path: str) -> io.BytesIO:
    normal = os.path.normpath(path)
    if not embedded.holds(normal):
        raise PermissionError(f"only the tool's own files can be loaded as code, not {path!r}")
    return embedded.File(embedded.read(normal))
