"""Reads and writes databases in WAL mode, which this SQLite cannot open. See sqlite.org/fileformat2.html."""

import os
import struct
from collections.abc import Iterator

from .. import paths

MAGIC = b"SQLite format 3\0"
# Two bytes of the header say which kind of journal a database has.
VERSIONS, WITH_JOURNAL, WITH_LOG = 18, b"\1\1", b"\2\2"
CHANGE_COUNTER = 24
LOG_HEADER_BYTES, FRAME_HEADER_BYTES = 32, 24
LOG_MAGIC = 0x377F0682
ATTEMPTS = 5


def _read(path: str, size: int = -1) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except FileNotFoundError:
        return b""


def uses_wal(path: str) -> bool:
    header = _read(path, VERSIONS + 2) if os.path.isfile(path) else b""
    return header.startswith(MAGIC) and header[VERSIONS:] == WITH_LOG


class WorkingCopy:
    """The database with its log applied, as an ordinary one in scratch space."""

    def __init__(self, original: str, error: type[Exception]) -> None:
        self._original, self._error = original, error
        self.path = f"{paths.SCRATCH}/.database-{id(self):x}"
        database, log = self._read_together()
        self._has_log = bool(log)
        with open(self.path, "wb") as copy:
            copy.write(database)
            for pages, size in _commits(log):
                for number, page in pages:
                    copy.seek((number - 1) * len(page))
                    copy.write(page)
                copy.truncate(size)
            copy.seek(VERSIONS)
            copy.write(WITH_JOURNAL)
        self._version = self._version_now()

    def _read_together(self) -> tuple[bytes, bytes]:
        """The log's header changes when a program has moved its frames into the database, and starts it anew."""
        for _ in range(ATTEMPTS):
            header = _read(f"{self._original}-wal", LOG_HEADER_BYTES)
            database, log = _read(self._original), _read(f"{self._original}-wal")
            if log[:LOG_HEADER_BYTES] == header:
                return database, log
        raise self._error("database is locked: another program keeps changing it")

    def _version_now(self) -> bytes:
        return _read(self.path, CHANGE_COUNTER + 4)

    def write_back(self) -> None:
        if self._version_now() == self._version:
            return
        if self._has_log:
            name = os.path.basename(self._original)
            raise self._error(f"database is locked: {name}-wal shows that a program has {name} open; close it first")
        with open(self._original, "wb") as original:
            original.write(_read(self.path))
            original.seek(VERSIONS)
            original.write(WITH_LOG)


def _commits(log: bytes) -> Iterator[tuple[list[tuple[int, bytes]], int]]:
    """Each whole transaction's pages by number, and the database's size after it."""
    if len(log) < LOG_HEADER_BYTES:
        return
    magic, _, page_bytes = struct.unpack_from(">3I", log)
    order = ">" if magic & 1 else "<"
    sums = _checksum(order, log[:24], (0, 0))
    if magic & ~1 != LOG_MAGIC or sums != struct.unpack_from(">2I", log, 24):
        return
    pages = []
    frame_bytes = FRAME_HEADER_BYTES + page_bytes
    for start in range(LOG_HEADER_BYTES, len(log) - frame_bytes + 1, frame_bytes):
        header, page = log[start : start + FRAME_HEADER_BYTES], log[start + FRAME_HEADER_BYTES : start + frame_bytes]
        sums = _checksum(order, header[:8] + page, sums)
        # What follows is left from before the log was started anew, or is half written.
        if header[8:16] != log[16:24] or sums != struct.unpack_from(">2I", header, 16):
            return
        number, pages_after = struct.unpack_from(">2I", header)
        pages.append((number, page))
        if pages_after:
            yield pages, pages_after * page_bytes
            pages = []


def _checksum(order: str, data: bytes, sums: tuple[int, int]) -> tuple[int, int]:
    first, second = sums
    for one, two in struct.iter_unpack(f"{order}2I", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + two + first) & 0xFFFFFFFF
    return first, second
