"""Stands in for a module that a package imports, cannot have here, and may never use. Using it raises.

A package that imports it under `try` gets the `ImportError`, since it knows what to do without.
"""

import builtins
import dis
import sys
from types import FrameType, ModuleType
from typing import Any, NoReturn

from . import failures
from .importer import NativeModuleError

_native_import = builtins.__import__
# What is missing, and the packages that imported it.
missing: dict[str, set[str]] = {}


class MissingError(NotImplementedError):
    pass


class _StandIn(type):
    """Its instances are classes, so that they can be bases, annotations and subjects of `except`."""

    _complaint: str

    def _refuse(cls, *_arguments: object, **_options: object) -> NoReturn:
        raise MissingError(cls._complaint)

    __call__ = __iter__ = __index__ = __float__ = __contains__ = __setitem__ = _refuse
    __add__ = __radd__ = __and__ = __rand__ = __lt__ = __gt__ = __le__ = __ge__ = _refuse

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        member = _stand_in(f"{cls.__name__}.{name}", cls._complaint)
        setattr(cls, name, member)
        return member

    def __getitem__(cls, _item: object) -> "_StandIn":
        return cls

    def __str__(cls) -> str:
        return f"<{cls._complaint}>"


def _stand_in(name: str, complaint: str) -> _StandIn:
    return _StandIn(name, (Exception,), {"_complaint": complaint})


def _module(name: str, cause: str) -> ModuleType:
    def member(attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        made = _stand_in(attribute, f"`{name}` was used, but it needs {cause}")
        setattr(module, attribute, made)
        return made

    module = ModuleType(name)
    vars(module)["__getattr__"] = member
    return module


def lacking(error: BaseException) -> str | None:
    """What an import failed for, if that is something which no tool can have."""
    for cause in failures.causes(error):
        if isinstance(cause, NativeModuleError):
            return f"native code ({cause.subject})"
    if isinstance(error, ModuleNotFoundError) and (error.name or "").partition(".")[0] in sys.stdlib_module_names:
        return f"`{error.name}`, which Python lacks on WASI"
    return None


def _is_guarded(frame: FrameType) -> bool:
    entries: list[Any] = vars(dis)["_parse_exception_table"](frame.f_code)
    return any(entry.start <= frame.f_lasti < entry.end for entry in entries)


def install(folders: tuple[str, ...]) -> None:
    """The code in `folders` gets stand-ins."""

    def import_or_stand_in(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        try:
            return _native_import(name, globals, locals, fromlist, level)
        except ImportError as error:
            frame, top = sys._getframe(1), name.partition(".")[0]
            importer = frame.f_globals.get("__name__", "").partition(".")[0]
            # Within a package the error goes on, since a module further up may have a fallback.
            if level or importer == top or not frame.f_code.co_filename.startswith(folders) or _is_guarded(frame):
                raise
            if not (cause := lacking(error)):
                raise
        missing.setdefault(cause, set()).add(importer)
        return _module(name if fromlist else top, cause)

    vars(builtins)["__import__"] = import_or_stand_in
