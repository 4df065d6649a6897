"""The exported interfaces. This is the path of every call, so it touches as little memory as it can."""

import _json
import json
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import CoroutineType, ModuleType
from typing import Any

from componentize_py_types import Err

from . import files, importer

_scan: Any = vars(json.JSONDecoder())["scan_once"]
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode

_declared: dict[str, str] = {}
_handler: str
_entry: ModuleSpec
_module: ModuleType


def configure(entry: ModuleSpec, handler: str, declared: dict[str, Any], renders: bool) -> None:
    global _entry, _handler, _module
    _entry, _handler, _module = entry, sys.intern(handler), module_from_spec(entry)
    manifest = declared.get("manifest") or {}
    _declared["description"] = declared["description"]
    _declared["schema"] = json.dumps(declared["inputSchema"])
    _declared["manifest"] = json.dumps(manifest if renders else {**manifest, "render": False})


def _run(function: str, *arguments: Any) -> Any:
    if _entry.parent:
        module = import_module(_entry.name)
    else:
        module = sys.modules[_entry.name] = _module
        exec(importer.compiled[module.__file__ or ""], module.__dict__)
    value = getattr(module, function)(*arguments)
    return import_module("asyncio").run(value) if type(value) is CoroutineType else value


def _parse(text: str) -> Any:
    try:
        return _scan(text, 0)[0]
    except StopIteration:
        return json.loads(text)


def _serialise(value: Any) -> str:
    try:
        text = _json.encode_basestring(value) if type(value) is str else _encode(value)
        if not text.isascii():
            # The bindings would trap on a lone surrogate.
            text.encode()
    except (TypeError, ValueError) as error:
        raise TypeError(f"the returned value is not JSON: {error}") from None
    return text


class Tool:
    def description(self) -> str:
        return _declared["description"]

    def input_schema(self) -> str:
        return _declared["schema"]

    def handler(self, input: str) -> str:
        try:
            result = _serialise(_run(_handler, _parse(input)))
            if files.written:
                files.flush()
            return result
        except BaseException as error:
            raise Err(import_module("_toolcell.failures").from_exception(error)) from None


class Manifest:
    def manifest(self) -> str:
        return _declared["manifest"]


class Render:
    def render(self, input: str, value: str) -> str:
        try:
            content = _run("render", _parse(input), _parse(value))
            blocks = content if isinstance(content, list | tuple) else [content]
            return _serialise([{"type": "text", "text": each} if isinstance(each, str) else each for each in blocks])
        except BaseException as error:
            raise Err(import_module("_toolcell.failures").from_exception(error).message) from None
