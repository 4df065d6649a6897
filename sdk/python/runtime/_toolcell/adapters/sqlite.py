"""SQLite on the workspace's files. It has no locks here, and no write-ahead log.

The host keeps calls apart, and refuses to replace a database that another program has open.
"""

import contextlib
import os
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from .. import embedded, files, modes, paths
from . import sqlite_functions
from .sqlite_wal import WorkingCopy, uses_wal

_copies: dict[str, WorkingCopy] = {}


def adapt(sqlite: Any) -> None:
    native = sqlite.connect

    def connect(database: Any, *arguments: Any, **options: Any) -> Any:
        name, settings = os.fsdecode(database), {}
        if options.get("uri") and name.startswith("file:"):
            uri = urlsplit(name)
            name, settings = unquote(uri.path), dict(parse_qsl(uri.query))
        is_a_file = name not in ("", ":memory:") and settings.get("mode") != "memory"
        real = paths.translate(name) if is_a_file else None
        lacks_grant = real is not None and _lacks_grant(real) and settings.get("mode") != "ro"
        if real:
            name = _file_to_open(sqlite, real, creates=settings.get("mode", "rwc") == "rwc")
        if lacks_grant:
            settings["mode"] = "ro"
        # Otherwise it locks by making a folder beside the file.
        settings["vfs"] = "unix-none"
        connection = native(f"file:{quote(name)}?{urlencode(settings)}", *arguments, **{**options, "uri": True})
        if real and lacks_grant:
            _report_writes(sqlite, connection, real)
        else:
            _keep_journal_in_memory(sqlite, connection)
        sqlite_functions.install(connection, native)
        return connection

    sqlite.connect = connect


def _lacks_grant(real: str) -> bool:
    return embedded.holds(real) or (os.path.exists(real) and not modes.may_write(real))


def _file_to_open(sqlite: Any, real: str, creates: bool) -> str:
    if not os.path.exists(real):
        return paths.translate(real, writes=creates)
    real = files.on_disk(real)
    if _is_half_written(real):
        raise sqlite.OperationalError("database is locked: another program is writing to it, or stopped while it did")
    key = os.path.normpath(real)
    if key not in _copies and uses_wal(real):
        _copies[key] = WorkingCopy(real, sqlite.OperationalError)
        files.before_commit[:] = [_write_back]
    return _copies[key].path if key in _copies else real


def _is_half_written(real: str) -> bool:
    if not os.path.exists(f"{real}-journal"):
        return False
    with open(f"{real}-journal", "rb") as journal:
        return journal.read(1) not in (b"", b"\0")


def _report_writes(sqlite: Any, connection: Any, real: str) -> None:
    """SQLite itself only says that the database is read-only. This has the host tell the person."""

    def ask_to_write(action: int, _table: object, _column: object, database: object, _trigger: object) -> int:
        if action in (sqlite.SQLITE_INSERT, sqlite.SQLITE_UPDATE, sqlite.SQLITE_DELETE) and database == "main":
            with contextlib.suppress(OSError):
                os.close(os.open(real, os.O_WRONLY))
        return int(sqlite.SQLITE_OK)

    connection.set_authorizer(ask_to_write)


def _keep_journal_in_memory(sqlite: Any, connection: Any) -> None:
    """One on disk would need a grant of its own. Without one, no page may reach the file before its commit."""
    with contextlib.suppress(sqlite.DatabaseError):
        for setting in ("journal_mode = MEMORY", "cache_spill = OFF"):
            sqlite.Connection.execute(connection, f"PRAGMA {setting}").close()


def _write_back() -> None:
    """The copies are in scratch space, which ends with the call."""
    while _copies:
        _copies.popitem()[1].write_back()
