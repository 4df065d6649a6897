"""One life of a server's process: its start, and its event loop from call to call."""

import functools
import runpy
import time
from importlib import import_module
from typing import Any

import toolcell

from .. import ahead, embedded, environment, failures
from ..adapters import threads
from ..adapters.event_loop import Loop
from .client import Client, Script
from .pausing import pausable, pause
from .stdio import Stdio

START_SECONDS = 20
# A server may answer first, and save its data on a timer.
LINGER_SECONDS = 5


class Life:
    def __init__(self, entry: str, stdio: Stdio) -> None:
        """`entry` is `MODULE:FUNCTION`, or a module to run as `__main__`."""
        self._entry, self._stdio = entry, stdio
        self.client = Client(stdio)
        self.may_save = False
        self.has_ended = False
        self._loop: Any = None
        self._silence: toolcell.Failure | None = None
        self._deadline: float | None = None

    def talk(self, script: Script) -> Any:
        """Runs the server until the script has its answers."""
        Loop.before_waiting = self._before_waiting
        self._deadline = None if self._loop else time.monotonic() + START_SECONDS
        self.client.begin(self._once_started(script))
        try:
            with pausable():
                if self._loop:
                    self._resume()
                else:
                    self._start()
                raise SystemExit(0)
        except threads.WouldBlock:
            # It reads without an event loop, so the next call must start its function again.
            self.has_ended = True
            if not self.client.is_done:
                raise self._failure("server_silent", "the server waits for input, and has not answered") from None
        except SystemExit as exit:
            self.has_ended = True
            if not self.client.is_done:
                raise self._exited(exit.code) from None
        except BaseException as error:
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            failures.log(error)
            place = failures.place_in(embedded.TOOL, error) or failures.place_in(embedded.PACKAGES, error)
            raise toolcell.Failure("server_exited", f"the server ended with {failures.summary(error)}{place}") from None
        if self._silence:
            raise self._silence
        return self.client.outcome()

    def _start(self) -> None:
        self._stdio.log_early_lines()
        ahead.begin_call()
        module, _, function = self._entry.partition(":")
        if not function:
            runpy.run_module(module, run_name="__main__", alter_sys=True)
            return
        before = environment.given()
        loaded = import_module(module)
        # Loading may have set a variable, as from a `.env` file.
        if ahead.drop_readers_of({name for name, _ in before.items() ^ environment.given().items()}):
            ahead.forget({module.partition(".")[0]})
            loaded = import_module(module)
        main: Any = functools.reduce(getattr, function.split("."), loaded)
        raise SystemExit(main())

    def _resume(self) -> None:
        while not self._loop._stopping:
            self._loop._run_once()

    def _once_started(self, script: Script) -> Script:
        self._deadline = None
        self._stdio.input.marks_its_reader = self.may_save
        return (yield from script)

    def _before_waiting(self, loop: Loop, timeout: float | None) -> float | None:
        if threads.under_way:
            return timeout
        if self.client.is_done:
            self._deadline = self._deadline or time.monotonic() + LINGER_SECONDS
            if not self._has_work_left(loop, self._deadline):
                self._loop = loop
                pause(Life.talk.__code__)
        elif (self._deadline and time.monotonic() >= self._deadline) or (timeout is None and not loop._waiters):
            what = (
                "did not answer" if self._stdio.input.was_read else "did not read its standard input as a server does"
            )
            self._silence = self._failure("server_silent", f"the server {what}")
            pause(Life.talk.__code__)
        if self._deadline is None:
            return timeout
        left = max(self._deadline - time.monotonic(), 0)
        return left if timeout is None else min(timeout, left)

    def _has_work_left(self, loop: Loop, deadline: float) -> bool:
        """Whether something that this call started has yet to happen, and can before the deadline."""
        due = loop.caused_work()
        if due and max(min(due), time.monotonic()) < deadline:
            return True
        if due:
            self._stdio.log(f"The call ended before a timer that the server set for over {LINGER_SECONDS} s.")
        return False

    def _exited(self, status: object) -> toolcell.Failure:
        if not isinstance(status, int | None):
            self._stdio.log(str(status))
            status = 1
        return self._failure("server_exited", f"the server exited with status {status or 0}")

    def _failure(self, code: str, what: str) -> toolcell.Failure:
        said = self._stdio.last_words
        return toolcell.Failure(code, f"{what}. It said:{said}" if said else what)
