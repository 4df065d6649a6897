"""Makes `datetime` follow `TZ`. Its C code asks libc, which knows only UTC."""

import io
import struct
import time
from datetime import date, datetime, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from . import clock
from .patching import set_on_type

_native: dict[str, Any] = dict(vars(datetime))


def use(name: str) -> tzinfo:
    zone = _zone(name)
    year = time.gmtime().tm_year
    standard, summer = sorted((datetime(year, month, 1, tzinfo=zone) for month in (1, 7)), key=_offset)
    vars(time).update(
        timezone=-_offset(standard),
        altzone=-_offset(summer),
        daylight=int(_offset(standard) != _offset(summer)),
        tzname=(standard.tzname(), summer.tzname()),
    )
    set_on_type(date, "today", classmethod(lambda cls: cls.fromtimestamp(time.time())))
    set_on_type(date, "fromtimestamp", classmethod(lambda cls, timestamp: cls(*time.localtime(timestamp)[:3])))
    set_on_type(datetime, "now", classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz)))
    set_on_type(datetime, "fromtimestamp", classmethod(_from_timestamp))
    set_on_type(datetime, "timestamp", lambda self: _native["timestamp"](_aware(self)))
    set_on_type(datetime, "astimezone", _as_time_zone)
    return zone


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError):
        pass
    # A rule such as `EST5EDT,M3.2.0,M11.1.0`, as the footer of a zone file that has no transitions.
    part = b"TZif2" + bytes(15) + struct.pack(">6l", 0, 0, 0, 0, 1, 4) + struct.pack(">lbb", 0, 0, 0) + b"UTC\0"
    try:
        return ZoneInfo.from_file(io.BytesIO(part + part + f"\n{name}\n".encode()))
    except ValueError:
        raise ValueError(f"TZ is {name!r}, which is no time zone; give one such as Europe/Paris") from None


def _offset(moment: datetime) -> int:
    offset = moment.utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _aware(moment: datetime) -> datetime:
    return moment.replace(tzinfo=clock.zone) if moment.utcoffset() is None else moment


def _from_timestamp(cls: type, timestamp: float, tz: tzinfo | None = None) -> Any:
    moment = _native["fromtimestamp"](cls, timestamp, tz or clock.zone)
    return moment if tz else moment.replace(tzinfo=None)


def _as_time_zone(self: datetime, tz: tzinfo | None = None) -> Any:
    if tz is None:
        local = _native["fromtimestamp"](datetime, self.timestamp(), clock.zone)
        tz = timezone(local.utcoffset(), local.tzname())
    return _native["astimezone"](_aware(self), tz)
