"""Stands in for a module that a package imports, cannot have here, and may never use. Using it raises.

A package that imports it under `try` gets the `ImportError`, since it knows what to do without.
"""

import builtins
import dis
import sys
from types import FrameType, ModuleType
from typing import Any, NoReturn

from . import ahead, failures, freshness
from .importer import NativeModuleError

# What CPython has on Linux, and not on WASI. Code imports the modules of other systems to find out where it runs.
LACKING = {
    *("_bz2", "_ctypes", "_curses", "_dbm", "_gdbm", "_hashlib", "_interpreters", "_lzma", "_multiprocessing"),
    *("_posixshmem", "_posixsubprocess", "_ssl", "_tkinter", "_zstd", "curses", "fcntl", "grp", "mmap", "pwd"),
    *("readline", "resource", "syslog", "termios", "tkinter", "venv"),
}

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

    __iter__ = __index__ = __float__ = __contains__ = __setitem__ = _refuse
    __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _refuse
    __add__ = __radd__ = __and__ = __rand__ = __lt__ = __gt__ = __le__ = __ge__ = _refuse

    def __call__(cls, *_arguments: object, **_options: object) -> Any:
        """Modules make tables of such objects as they load, which count as unused. A call for its effect does not."""
        caller = sys._getframe(1)
        following = (each for each in dis.get_instructions(caller.f_code) if each.offset > caller.f_lasti)
        if not _is_loading(caller) or next(following).opname == "POP_TOP":
            cls._refuse()
        return _Made(cls.__name__, (Exception,), {"_complaint": cls._complaint})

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


class _Made(_StandIn):
    __bool__ = _StandIn._refuse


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
    if isinstance(error, ModuleNotFoundError) and error.name in LACKING:
        return f"`{error.name}`, which Python lacks on WASI"
    return None


def _is_loading(caller: FrameType) -> bool:
    """Whether an import is running this code. A program that is run as `__main__` does all its work there."""
    frame: FrameType | None = caller
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame is not None and _package_of(frame) != "__main__"


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def _is_guarded(importer: FrameType) -> bool:
    """Whether the import is under `try`, or one that led to it within the same package."""
    frame: FrameType | None = importer
    while frame:
        if _package_of(frame) not in ("importlib", "_toolcell"):
            is_loading = frame.f_code.co_name == "<module>"
            if frame is not importer and not (is_loading and _package_of(frame) == _package_of(importer)):
                return False
            entries: list[Any] = vars(dis)["_parse_exception_table"](frame.f_code)
            if any(entry.start <= frame.f_lasti < entry.end for entry in entries):
                return True
        frame = frame.f_back
    return False


def install(folders: tuple[str, ...]) -> None:
    """The code in `folders` gets stand-ins."""

    def import_or_stand_in(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if globals and not level:
            ahead.note_import(name, globals.get("__name__"))
            ahead.note_import(name, freshness.loading)
        try:
            return _native_import(name, globals, locals, fromlist, level)
        except ImportError as error:
            frame, top = sys._getframe(1), name.partition(".")[0]
            importer = _package_of(frame)
            # Within a package the error goes on, since a module further up may have a fallback.
            is_own = level or top == importer or top.startswith(f"_{importer}")
            if is_own or not frame.f_code.co_filename.startswith(folders) or _is_guarded(frame):
                raise
            if not (cause := lacking(error)):
                raise
        missing.setdefault(cause, set()).add(importer)
        return _module(name if fromlist else top, cause)

    vars(builtins)["__import__"] = import_or_stand_in
