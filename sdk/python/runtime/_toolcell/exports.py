"""The exported interfaces. This is the path of every call, so it touches as little memory as it can."""

import _json
import json
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import CoroutineType, ModuleType
from typing import Any

from componentize_py_types import Err, Ok

from . import ahead, files, importer

_scan: Any = vars(json.JSONDecoder())["scan_once"]
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode

# Enough for the interpreter to specialise the instructions, which it would otherwise start on in every call.
WARM_UP_CALLS = 64

_declared: dict[str, str] = {}
_handler: str
_entry: ModuleSpec
_blank: ModuleType
_module: ModuleType | None = None
_is_starting = False


def configure(entry: ModuleSpec, handler: str, declared: dict[str, Any], renders: bool, is_inert: bool) -> None:
    global _entry, _handler, _blank, _module, _is_starting
    manifest = declared.get("manifest") or {}
    members = declared.get("tools", {}).items()
    tools = [{"name": name, **own.pop("manifest"), **own} for name, own in members]
    _declared["suite"] = json.dumps({**manifest, "description": declared["description"], "tools": tools})
    _declared["description"] = declared["description"]
    _declared["schema"] = json.dumps(declared["inputSchema"])
    _declared["manifest"] = json.dumps(manifest if renders else {**manifest, "render": False})

    _entry, _handler, _blank = entry, sys.intern(handler), module_from_spec(entry)
    _module = ModuleType("warm_up")
    setattr(_module, _handler, lambda input: input["text"])
    for _ in range(WARM_UP_CALLS):
        Ok(Tool().handler('{"text":""}'))
    _module = _load() if is_inert else None
    _is_starting = True


def _start() -> None:
    global _module, _is_starting
    _is_starting = False
    if ahead.begin_call():
        _module = None


def _load() -> ModuleType:
    """An instance that is kept alive loads it only once."""
    global _module
    if _entry.parent:
        _module = import_module(_entry.name)
    else:
        sys.modules[_entry.name] = _blank
        exec(importer.compiled[_entry.origin or ""], _blank.__dict__)
        _module = _blank
    return _module


def _run(function: str, *arguments: Any) -> Any:
    if _is_starting:
        _start()
    value = getattr(_module or _load(), function)(*arguments)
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
            if files.written or files.before_commit:
                files.flush()
            return result
        except BaseException as error:
            raise Err(import_module("_toolcell.failures").from_exception(error)) from None


class Suite:
    def describe(self) -> str:
        return _declared["suite"]

    def call(self, name: str, input: str) -> str:
        try:
            value = _serialise(_run(name, _parse(input)))
            files.flush()
            return f'{{"value":{value}}}'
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
