"""Replaces the SQL functions that this build of SQLite gets wrong."""

import functools
import os
import random
import time
from collections.abc import Callable
from typing import Any

DATE_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")


def install(connection: Any, connect: Callable[[str], Any]) -> None:
    # Its generator starts the same in every call.
    connection.create_function("random", 0, lambda: random.getrandbits(64) - (1 << 63))
    connection.create_function("randomblob", 1, lambda size: os.urandom(max(int(size or 0), 1)))
    # It answers NULL to the modifiers `localtime` and `utc`.
    for name in DATE_FUNCTIONS:
        connection.create_function(name, -1, functools.partial(_in_local_zone, connect, name), deterministic=True)


@functools.cache
def _unchanged(connect: Callable[[str], Any]) -> Any:
    return connect(":memory:")


def _in_local_zone(connect: Callable[[str], Any], name: str, *arguments: Any) -> Any:
    def ask(function: str, values: list[Any]) -> Any:
        return _unchanged(connect).execute(f"select {function}({','.join('?' * len(values))})", values).fetchone()[0]

    start = 1 if name == "strftime" else 0
    moment = list(arguments[start : start + 1])
    for modifier in arguments[start + 1 :]:
        word = str(modifier).lower()
        if word not in ("localtime", "utc"):
            moment.append(modifier)
        elif (seconds := ask("unixepoch", [*moment, "subsec"])) is None:
            return None
        elif word == "localtime":
            moment = [seconds + time.localtime(seconds).tm_gmtoff, "unixepoch"]
        else:
            moment = [time.mktime((*time.gmtime(seconds)[:8], -1)) + seconds % 1, "unixepoch"]
    return ask(name, [*arguments[:start], *moment])
