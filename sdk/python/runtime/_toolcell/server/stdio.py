"""A server's standard streams."""

import io
import sys
from collections.abc import Callable
from typing import Any

from .. import ahead, causes
from ..adapters.threads import WouldBlock

LAST_WORDS_LENGTH = 1200

_logs: Any = sys.stderr


class _Stream(io.BufferedIOBase):
    def close(self) -> None:
        """The SDK wraps it once more, and that wrapper closes it when it is collected."""


class _Input(_Stream):
    name = "<stdin>"

    def __init__(self) -> None:
        self.was_read = False
        self.marks_its_reader = False
        self._unread = io.BytesIO()
        self._retries: list[Callable[[], None]] = []

    def readable(self) -> bool:
        return True

    def feed(self, data: bytes) -> None:
        self._unread = io.BytesIO(self._unread.read() + data)
        retries, self._retries = self._retries, []
        for retry in retries:
            retry()

    def _or_wait(self, data: bytes) -> bytes:
        self.was_read = True
        if not data:
            raise WouldBlock(self._retries)
        causes.is_caused = self.marks_its_reader
        return data

    def read(self, size: int | None = -1, /) -> bytes:
        return self._or_wait(self._unread.read(size))

    def readline(self, size: int | None = -1, /) -> bytes:
        return self._or_wait(self._unread.readline(size))

    read1 = read


class _Output(_Stream):
    def __init__(self, name: str, on_line: Callable[[bytes], None]) -> None:
        self.name, self._on_line = name, on_line
        self._unfinished: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        data = bytes(data)
        # mcp 2 keeps what a tool prints apart from its messages, even without a line end.
        if data.startswith(b'{"jsonrpc"'):
            self._end_line(b"")
        *whole, rest = data.split(b"\n")
        for line in whole:
            self._end_line(line)
        self._unfinished.append(rest)
        return len(data)

    def _end_line(self, end: bytes) -> None:
        line, self._unfinished = b"".join([*self._unfinished, end]), []
        if line:
            self._on_line(line)


class Stdio:
    def __init__(self) -> None:
        """Makes these the streams of `sys`."""
        self.on_output: Callable[[bytes], bool] = lambda _line: False
        """Gets each line of standard output, and returns whether it was a message."""
        self.last_words = ""
        self._early: list[str] = []
        self.renew_input()
        stdout = _Output("<stdout>", lambda line: None if self.on_output(line) else self._log_bytes(line))
        self._install("stdout", stdout, "strict")
        self._install("stderr", _Output("<stderr>", self._log_bytes), "backslashreplace")

    def renew_input(self) -> None:
        self.input = _Input()
        self._install("stdin", self.input, "strict")

    def _install(self, name: str, stream: Any, errors: str) -> None:
        text = io.TextIOWrapper(stream, "utf-8", errors, write_through=True)
        vars(sys).update({name: text, f"__{name}__": text})

    def _log_bytes(self, line: bytes) -> None:
        self.log(line.decode(errors="replace"))

    def log(self, line: str) -> None:
        self.last_words = f"{self.last_words}\n{line}"[-LAST_WORDS_LENGTH:]
        if ahead.is_building:
            self._early.append(line)
        else:
            _logs.write(f"{line}\n")

    def log_early_lines(self) -> None:
        """What it said while the snapshot was made belongs in the logs of every call."""
        while self._early:
            _logs.write(f"{self._early.pop(0)}\n")
