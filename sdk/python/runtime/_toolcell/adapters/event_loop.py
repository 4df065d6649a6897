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
        waiting = (timer for timer in vars(self)["_scheduled"] if not timer.cancelled())
        return [(timer, self._setters[timer]) for timer in waiting if timer in self._setters]

    async def wait_for_pollable(self, pollable: Any, timeout: float | None) -> None:
        future = self._waiters[pollable] = self.create_future()
        try:
            async with asyncio.timeout(timeout):
                await future
        finally:
            del self._waiters[pollable]

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> asyncio.Future[Any]:
        """The work starts outside any task, so that `run_within` can be used in it."""
        future, submit = self.create_future(), super().run_in_executor

        def start() -> None:
            try:
                if not future.cancelled():
                    vars(asyncio.futures)["_chain_future"](submit(executor, func, *args), future)
            except RuntimeError as error:
                future.set_exception(error)

        self.call_soon(start)
        return future

    def run_within(self, is_over: Callable[[], bool], timeout: float | None) -> None:
        """Runs the loop from one of its own callbacks."""
        state = vars(self)
        expected = len(state["_ready"])
        timer = None if timeout is None else self.call_later(timeout, lambda: None)
        if timer:
            self._setters.pop(timer, None)
        asyncio._set_running_loop(self)
        while not is_over() and not (timer and timer.when() <= self.time()):
            self._run_once()  # type: ignore[attr-defined]
        asyncio._set_running_loop(None)
        if timer:
            timer.cancel()
        # The round that was interrupted has counted its callbacks.
        while len(state["_ready"]) < expected:
            self.call_soon(lambda: None)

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
