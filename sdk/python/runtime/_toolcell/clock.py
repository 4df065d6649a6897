"""What WASI's libc lacks of `time`: time zones, glibc's formats, and processor time."""

import os
import re
import time
from datetime import datetime
from typing import Any

from . import environment
from .patching import like_builtin

_native: dict[str, Any] = dict(vars(time))
_DIRECTIVE = r"%([-_0^#]*)(\d*)[EO]?(.?)"
# The width and the padding of each number.
_NUMBERS = {
    **dict.fromkeys("CdgHImMSUVWy", (2, "0")),
    **dict.fromkeys("ekl", (2, " ")),
    **dict.fromkeys("GuwY", (1, "0")),
    "j": (3, "0"),
}
_TEXTS = "aAbBcDFhnprRtTxX%"

# The zone of `TZ`, unless that is UTC.
zone: Any = None
# How long the instance has been waiting, in nanoseconds.
waited = 0


def install() -> None:
    functions: list[Any] = [tzset, localtime, mktime, strftime, asctime, ctime, sleep, process_time, process_time_ns]
    vars(time).update({function.__name__: like_builtin(function) for function in functions})
    vars(time).update(thread_time=time.process_time, thread_time_ns=time.process_time_ns)
    vars(os)["times"] = lambda: os.times_result((process_time(), 0.0, 0.0, 0.0, time.monotonic()))


def tzset() -> None:
    global zone
    name = (environment.peek("TZ") or "").removeprefix(":")
    if zone is None and name in ("", "UTC", "UTC0", "Etc/UTC"):
        return
    from . import local_time

    zone = local_time.use(name or "UTC")


def localtime(seconds: float | None = None, /) -> Any:
    seconds = time.time() if seconds is None else seconds
    if zone is None:
        return _native["localtime"](seconds)
    local = datetime.fromtimestamp(seconds // 1, zone)
    offset: Any = local.utcoffset()
    return time.struct_time((*local.timetuple(), local.tzname(), int(offset.total_seconds())))


def mktime(fields: Any, /) -> Any:
    if zone is None:
        return _native["mktime"](fields)
    as_if_utc = _native["mktime"]((*fields[:8], 0))
    wall = datetime(*time.gmtime(as_if_utc)[:6], tzinfo=zone)
    if fields[8] >= 0 and time.daylight:
        readings = [reading for reading in (wall, wall.replace(fold=1)) if bool(reading.dst()) == bool(fields[8])]
        return readings[0].timestamp() if readings else as_if_utc + (time.altzone if fields[8] else time.timezone)
    return wall.timestamp()


def asctime(fields: Any = None, /) -> Any:
    return _native["asctime"](localtime() if fields is None else fields)


def ctime(seconds: float | None = None, /) -> Any:
    return asctime(localtime(seconds))


def strftime(format: str, fields: Any = None, /) -> str:
    """libc gives an empty string for a format with anything that it does not know."""
    fields = localtime() if fields is None else fields

    def expand(directive: re.Match[str]) -> str:
        flags, width, letter = directive.groups()
        if letter in _NUMBERS:
            usual_width, padding = _NUMBERS[letter]
            text = str(int(_native["strftime"](f"%{letter}".replace("k", "H").replace("l", "I"), fields)))
        elif (found := _text(letter, fields)) is not None:
            usual_width, padding, text = 0, " ", found
        else:
            return directive[0]
        if "^" in flags or "#" in flags:
            text = text.lower() if letter == "P" or ("#" in flags and letter in "pZ") else text.upper()
        padding = "0" if "0" in flags else " " if "_" in flags or "-" in flags else padding
        return text.rjust(max(int(width or 0), 0 if "-" in flags else usual_width), padding)

    return re.sub(_DIRECTIVE, expand, format)


def _text(letter: str, fields: Any) -> str | None:
    match letter:
        case "P":
            return "pm" if fields[3] >= 12 else "am"
        case "s":
            return str(int(mktime(fields)))
        case "Z":
            return getattr(fields, "tm_zone", None) or ("" if fields[8] < 0 else time.tzname[fields[8] > 0])
        case "z":
            offset = getattr(fields, "tm_gmtoff", None) or 0
            hours, minutes = divmod(abs(offset) // 60, 60)
            return "" if fields[8] < 0 else f"{'-' if offset < 0 else '+'}{hours:02}{minutes:02}"
    return _native["strftime"](f"%{letter}", fields) if letter and letter in _TEXTS else None


def sleep(seconds: float, /) -> None:
    global waited
    _native["sleep"](seconds)
    waited += int(seconds * 1e9)


def process_time_ns() -> int:
    """The host's monotonic clock starts with the instance."""
    return max(time.monotonic_ns() - waited, 0)


def process_time() -> float:
    return process_time_ns() / 1e9
