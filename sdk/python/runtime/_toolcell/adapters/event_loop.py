"""An asyncio event loop that waits on WASI pollables where the usual one waits on sockets."""

import asyncio
import weakref
from collections.abc import Callable
from typing import Any, NoReturn

from .. import waiting


class Loop(asyncio.BaseEventLoop):
    before_waiting: "Callable[[Loop, float | None], float | None] | None" = None
    """A server's client has a say here. It gets the timeout, and returns the one to use."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        self._waiters: dict[Any, asyncio.Future[None]] = {}
        self._setters: weakref.WeakKeyDictionary[asyncio.TimerHandle, object] = weakref.WeakKeyDictionary()

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:  # type: ignore[override]
        timer = super().call_at(when, callback, *args, context=context)
        if Loop.before_waiting:
            self._setters[timer] = asyncio.current_task(self)
        return timer

    def timers(self) -> list[tuple[asyncio.TimerHandle, object]]:
        """Those of a server that have yet to fire, each with the task that set it."""
        return [(timer, self._setters.get(timer)) for timer in vars(self)["_scheduled"] if not timer.cancelled()]

    async def wait_for_pollable(self, pollable: Any, timeout: float | None) -> None:
        future = self._waiters[pollable] = self.create_future()
        try:
            async with asyncio.timeout(timeout):
                await future
        finally:
            del self._waiters[pollable]

    def select(self, timeout: float | None) -> list[Any]:
        if Loop.before_waiting and timeout != 0:
            timeout = Loop.before_waiting(self, timeout)
        if not self._waiters and timeout is None:
            raise RuntimeError("every task is waiting, and nothing is left that could wake one")
        return waiting.ready(list(self._waiters), timeout) if self._waiters or timeout else []

    def _process_events(self, ready: list[Any]) -> None:
        for pollable in ready:
            if not self._waiters[pollable].done():
                self._waiters[pollable].set_result(None)

    def add_signal_handler(self, sig: int, callback: object, *args: object) -> None:
        """No signal ever reaches an instance, so there is nothing to arrange."""

    def remove_signal_handler(self, sig: int) -> bool:
        return True

    def _write_to_self(self) -> None:
        """Would wake the loop from another thread, and there is none."""

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """Would start a thread to wait for the pool, whose work is already done."""

    async def _make_subprocess_transport(self, *_arguments: object, **_options: object) -> NoReturn:
        raise NotImplementedError("asyncio cannot start a command in a tool; use subprocess.run")


def adapt(module: Any) -> None:
    module.SelectorEventLoop = module.EventLoop = Loop
    module.unix_events._DefaultEventLoopPolicy._loop_factory = Loop
