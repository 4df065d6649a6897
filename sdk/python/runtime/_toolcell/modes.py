"""Permission bits. WASI has none, so they come from toolcell's own interface, if the component imports that."""

import errno
import os
import stat
from typing import Any

from componentize_py_types import Err

from . import embedded

try:
    from wit_world.imports import modes as _interface
except ImportError:
    _interface = None

# The user and the group of a tool, and of every file that it sees.
OWNER = 1000
USUAL_UMASK = 0o022
USUAL = {stat.S_IFDIR: 0o755, stat.S_IFLNK: 0o777}
NUMBERS = {"no-entry": errno.ENOENT, "access": errno.EACCES, "not-directory": errno.ENOTDIR, "quota": errno.EDQUOT}
RULE = "a tool cannot set special bits, keep the owner from reading, or open up what was there before"

_umask = USUAL_UMASK


def umask(mask: int, /) -> int:
    global _umask
    earlier, _umask = _umask, mask & 0o777
    return earlier


def with_bits(status: os.stat_result, real: str | None) -> os.stat_result:
    """`real` is the file's path as WASI gets it."""
    kind = stat.S_IFMT(status.st_mode)
    bits = USUAL.get(kind, 0o644)
    if _interface and real and kind != stat.S_IFLNK:
        bits = _bits_at(real) or bits
    reduced: Any = status.__reduce__()
    items, others = reduced[1]
    return os.stat_result((kind | bits, *items[1:4], OWNER, OWNER, *items[6:]), others)


def _bits_at(real: str) -> int | None:
    try:
        return int(_interface.get_mode(real[1:]))
    except Err:
        # An open file may have lost its name.
        return None


def change(real: str, bits: int, shown: object) -> None:
    if _interface is None:
        raise RuntimeError("the build saw no use of permission bits; write `chmod` out")
    # `shutil.copytree` sets the bits of a folder that it found there, mostly to what they are.
    if _bits_at(real) == bits & 0o7777:
        return
    try:
        _interface.set_mode(real[1:], bits & 0o7777)
    except Err as error:
        if error.value == "not-permitted":
            raise PermissionError(errno.EPERM, f"Operation not permitted: {RULE}", shown) from None
        raise embedded.error(NUMBERS.get(error.value, errno.EIO), shown) from None


def first_bits(asked: int, usual: int) -> int | None:
    """The bits for something that is being made, unless those are what it gets anyway."""
    bits = asked & ~_umask
    return None if bits == usual or _interface is None else bits


def may_write(real: str) -> bool:
    """Whether the grants allow it. Asking is no refusal."""
    return _interface is None or bool(_interface.may_write(real[1:]))
