"""Leaves a server's `main` without letting it clean up, since its event loop goes on in a later call."""

import dis
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import NoReturn

# Any number that debuggers, profilers and coverage do not use.
TOOL = 4
# These only pass an exception on, and must not be interrupted.
PLUMBING = {dis.opmap[name] for name in ("PUSH_EXC_INFO", "COPY", "POP_EXCEPT", "RERAISE")}

# They hold the locals of `main`, which the loop's tasks may still use.
_left: list[FrameType] = []
_watched: set[CodeType] = set()


class _Paused(BaseException):
    pass


@contextmanager
def pausable() -> Iterator[None]:
    try:
        yield
    except _Paused:
        for code in _watched:
            sys.monitoring.set_local_events(TOOL, code, 0)
        _watched.clear()


def pause(outermost: CodeType) -> NoReturn:
    """Returns to `pausable`, in the frame that runs `outermost`. No `except`, `finally` or `with` on the way runs."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code is not outermost:
        if frame.f_code.co_exceptiontable:
            _left.append(frame)
            _watched.add(frame.f_code)
        frame = frame.f_back
    if _watched and not sys.monitoring.get_tool(TOOL):
        sys.monitoring.use_tool_id(TOOL, "toolcell")
        sys.monitoring.register_callback(TOOL, sys.monitoring.events.INSTRUCTION, _skip_handler)
    for code in _watched:
        sys.monitoring.set_local_events(TOOL, code, sys.monitoring.events.INSTRUCTION)
    raise _Paused


def _skip_handler(code: CodeType, offset: int) -> None:
    if code.co_code[offset] not in PLUMBING:
        raise _Paused
